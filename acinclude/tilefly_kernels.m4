# TILEFLY_CONFIGURE_KERNELS
# Turns what TILEFLY_CHECK_CUDA found into what Tilefly's own build needs.
AC_DEFUN([TILEFLY_CONFIGURE_KERNELS], [
AS_IF([test "$have_cuda" = yes], [
  AC_DEFINE([TILEFLY_HAVE_CUDA], [1], [Defined if the library is built with CUDA.])
  AC_DEFINE_UNQUOTED([TILEFLY_CUDA_LIBRARY_PATH], ["$CUDA_LIBRARY_PATH"],
    [The folders of the CUDA libraries that configure found, joined by colons.])])
AM_CONDITIONAL([HAVE_CUDA], [test "$have_cuda" = yes])

# As system headers, CUDA's draw no warnings.
AC_SUBST([CUDA_SYSTEM_CPPFLAGS], [`AS_ECHO([" $NVCC_CPPFLAGS"]) | sed 's/ -I/ -isystem /g'`])

AS_CASE([" $CUDA_ARCH_LIST "], [*' sm_90 '* | *' sm_90a '*], [tilefly_hopper=yes], [tilefly_hopper=no])
AM_CONDITIONAL([HAVE_HOPPER], [test "$tilefly_hopper" = yes])
])
