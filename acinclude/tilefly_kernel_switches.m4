# TILEFLY_CHECK_KERNEL_SWITCHES
# Handles --with-kernel-switches, whose words src/gpu/switches.cpp reads again for the run-time kernels. Sets
#   KERNEL_SWITCH_FLAGS   nvcc's flags for every kernel
#   KERNEL_TUNING_FLAGS   those that the split product goes without
#   KERNEL_KEEP_FOLDER    where intermediate files are kept, if anywhere
AC_DEFUN([TILEFLY_CHECK_KERNEL_SWITCHES], [
AC_REQUIRE([TILEFLY_CHECK_WARNINGS])
AC_ARG_WITH([kernel-switches], [AS_HELP_STRING([--with-kernel-switches=LIST],
  [how kernels are compiled, now and at run time: any of debug, line-info, max-registers=N, fast-math, report
   and keep=DIR, joined by commas @<:@default: none@:>@])])
AS_IF([test "x$with_kernel_switches" = xno], [with_kernel_switches=])

# The list goes into a makefile and a C string.
AS_CASE([$with_kernel_switches], [*[[!A-Za-z0-9_./+=,-]]*],
  [AC_MSG_ERROR([--with-kernel-switches='$with_kernel_switches' may hold only letters, digits and _ . / + = , -])])

for tilefly_switch in none `AS_ECHO(["$with_kernel_switches"]) | tr , ' '`; do
  AS_CASE([$tilefly_switch],
    [none], [tilefly_debug= tilefly_lines= tilefly_cap= tilefly_fast= tilefly_report= KERNEL_KEEP_FOLDER=],
    [debug], [tilefly_debug=--device-debug],
    [line-info], [tilefly_lines=--generate-line-info],
    [max-registers=*], [
      tilefly_count=${tilefly_switch@%:@*=}
      AS_CASE([$tilefly_count], [[2[4-9] | [3-9][0-9] | 1[0-9][0-9] | 2[0-4][0-9] | 25[0-5]]], [],
        [AC_MSG_ERROR([--with-kernel-switches has "$tilefly_switch"; give a whole number from 24 to 255])])
      tilefly_cap="-DTILEFLY_MAX_REGISTERS=$tilefly_count -include kernels/common/register_cap.cuh"],
    [fast-math], [tilefly_fast=--use_fast_math],
    [report], [tilefly_report=--ptxas-options=--verbose],
    [keep=/*], [KERNEL_KEEP_FOLDER=${tilefly_switch@%:@*=}],
    [keep=*], [AC_MSG_ERROR([--with-kernel-switches has "$tilefly_switch"; give an absolute path, since programs
will write there from any folder])],
    [AC_MSG_ERROR([--with-kernel-switches has "$tilefly_switch", which is no switch; join with commas any of
debug, line-info, max-registers=N, fast-math, report, keep=DIR and none])])
done

# Under debug nvcc warns that the kernels are large, which --enable-werror would make fatal.
test -z "$tilefly_debug" || NVCC_WARNING_FLAGS=
AC_SUBST([KERNEL_SWITCH_FLAGS], ["${tilefly_debug:-$tilefly_lines} $tilefly_report"])
AC_SUBST([KERNEL_TUNING_FLAGS], ["$tilefly_cap $tilefly_fast"])
AC_SUBST([KERNEL_KEEP_FOLDER])
AC_DEFINE_UNQUOTED([TILEFLY_CONFIGURED_SWITCHES], ["$with_kernel_switches"], [What --with-kernel-switches said.])
])
