# Packages that are found by one header. CPPFLAGS and LDFLAGS name other places to look.

# TILEFLY_CHECK_PACKAGE(NAME, HEADER, [LIBRARIES])
# Sets NAME_LIBS, the conditional HAVE_NAME, and tilefly_cv_have_NAME to yes or no.
AC_DEFUN([TILEFLY_CHECK_PACKAGE], [
AC_CACHE_CHECK([for $2[]m4_ifval([$3], [ and $3])], [tilefly_cv_have_$1], [
  tilefly_saved_libs=$LIBS
  LIBS="$3 $LIBS"
  AC_LINK_IFELSE([AC_LANG_PROGRAM([[
#if !__has_include(<$2>)
#error $2 is missing
#endif
]])], [tilefly_cv_have_$1=yes], [tilefly_cv_have_$1=no])
  LIBS=$tilefly_saved_libs])
m4_ifval([$3], [AS_IF([test "$tilefly_cv_have_$1" = yes], [AC_SUBST([$1_LIBS], ['$3'])])])
AM_CONDITIONAL([HAVE_$1], [test "$tilefly_cv_have_$1" = yes])
])

# TILEFLY_REQUIRE_PACKAGE(NAME, HEADER, DEBIAN-PACKAGE)
AC_DEFUN([TILEFLY_REQUIRE_PACKAGE], [
TILEFLY_CHECK_PACKAGE([$1], [$2])
AS_IF([test "$tilefly_cv_have_$1" = no],
  [AC_MSG_ERROR([$2 is missing. Install it (Debian and Ubuntu: $3), or add its folder with CPPFLAGS=-IDIR.])])
])

# TILEFLY_CHECK_PROGRAM
# Only the tilefly program needs these. Sets the conditional BUILD_PROGRAM, and tilefly_program to yes or no.
AC_DEFUN([TILEFLY_CHECK_PROGRAM], [
TILEFLY_CHECK_PACKAGE([CLI11], [CLI/CLI.hpp])
TILEFLY_CHECK_PACKAGE([PNG], [png.h], [-lpng])
AS_IF([test "$tilefly_cv_have_CLI11,$tilefly_cv_have_PNG" = yes,yes], [tilefly_program=yes], [tilefly_program=no])
AM_CONDITIONAL([BUILD_PROGRAM], [test "$tilefly_program" = yes])
])

# TILEFLY_CHECK_PYTHON
# Sets PYTHON to an interpreter that has NumPy, or to nothing. Only tests use it.
AC_DEFUN([TILEFLY_CHECK_PYTHON], [
AC_ARG_VAR([PYTHON], [Python 3 with NumPy, for the tests of the program])
AC_CACHE_CHECK([for Python with NumPy], [tilefly_cv_python], [
  tilefly_cv_python=no
  for tilefly_python in ${PYTHON:-/usr/bin/python3 python3}; do
    AS_IF(["$tilefly_python" -c 'import numpy' >&AS_MESSAGE_LOG_FD 2>&1], [tilefly_cv_python=$tilefly_python; break])
  done])
AS_IF([test "$tilefly_cv_python" = no], [PYTHON=], [PYTHON=$tilefly_cv_python])
])
