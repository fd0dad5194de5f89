# shellcheck shell=sh
# Enters a project that has Tilefly's rules for kernels and nothing else. Source it after cases.sh, then write
# Makefile.am and the kernels, and run autoreconf.
: "${scratch:?}" "${test_source_dir:?}"
[ -n "${NVCC-}" ] || skip "built without CUDA"
need_programs autoreconf
project=$scratch/project
mkdir -p "$project/src/kernels" "$project/build-aux" "$project/out"
cd "$project" || exit
cp "$test_source_dir"/build-aux/kernels.mk "$test_source_dir"/build-aux/embed-kernels \
  "$test_source_dir"/build-aux/update-stamp build-aux
sed '/^#serial/d' "$test_source_dir"/acinclude/*.m4 >acinclude.m4
cat >configure.ac <<'END'
AC_INIT([kernels], [1])
AC_CONFIG_AUX_DIR([build-aux])
AM_INIT_AUTOMAKE([foreign])
AM_SILENT_RULES([yes])
AC_PROG_CC
AC_PROG_CXX
AC_LANG([C++])
TILEFLY_CHECK_KERNEL_SWITCHES
TILEFLY_CHECK_CUDA
TILEFLY_CONFIGURE_KERNELS
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
END
