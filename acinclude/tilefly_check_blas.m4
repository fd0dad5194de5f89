# TILEFLY_CHECK_BLAS
# Handles --with-blas[=LIB]. The library is opened at run time, so all that is kept is its soname, or its
# path where it was given as one: in tilefly_blas and the macro TILEFLY_BLAS_LIBRARY. BLAS_LIBS is what
# links it, for tilefly-blas.pc.
AC_DEFUN([TILEFLY_CHECK_BLAS], [
AC_REQUIRE([LT_INIT])
AC_ARG_WITH([blas],
  [AS_HELP_STRING([--with-blas@<:@=LIB@:>@],
    [use a BLAS for products on the CPU: a name such as openblas, or the path of a shared library
     @<:@default: the first of openblas, blis and blas, if any@:>@])],
  [], [with_blas=auto])
AS_CASE([$with_blas],
  [no], [tilefly_blas_candidates=],
  [yes | auto], [tilefly_blas_candidates='-lopenblas -lblis -lblas'],
  [/* | -l*], [tilefly_blas_candidates=$with_blas],
  [*/*], [tilefly_blas_candidates=`pwd`/$with_blas],
  [tilefly_blas_candidates=-l$with_blas])

AC_MSG_CHECKING([for a shared BLAS])
tilefly_blas=
tilefly_saved_libs=$LIBS
for tilefly_candidate in $tilefly_blas_candidates; do
  LIBS="$tilefly_candidate $tilefly_saved_libs"
  # The linker writes the library that supplied the symbol first among those needed, unless it is static.
  # Only a sanitizer's runtime comes before it.
  AC_LINK_IFELSE([AC_LANG_PROGRAM([[extern "C" void sgemm_();]], [[sgemm_();]])], [
    AS_IF([$NM -D conftest$EXEEXT | $GREP ' U sgemm_' >/dev/null], [
      tilefly_blas=`$OBJDUMP -p conftest$EXEEXT | $SED -n 's/^ *NEEDED  *//p' | $SED '/san@<:@.-@:>@/d' | $SED 1q`])])
  test -n "$tilefly_blas" && break
done
LIBS=$tilefly_saved_libs
AS_CASE([$tilefly_blas,$tilefly_candidate], [?*,/*], [tilefly_blas=$tilefly_candidate])
AC_MSG_RESULT([${tilefly_blas:-no}])
AC_SUBST([BLAS_LIBS], [${tilefly_blas:+$tilefly_candidate}])

AS_IF([test -n "$tilefly_blas"],
  [AC_DEFINE_UNQUOTED([TILEFLY_BLAS_LIBRARY], ["$tilefly_blas"], [What dlopen takes to open the BLAS.])],
  [test "$with_blas" != no && test "$with_blas" != auto],
  [AC_MSG_ERROR([no shared library with sgemm_ was found; tried: $tilefly_blas_candidates
Install one (Debian and Ubuntu: libopenblas-dev), name it with --with-blas=LIB, or use --without-blas.])])
])
