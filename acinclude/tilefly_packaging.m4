# What packagers' builds need.

# TILEFLY_CHECK_MAN_PAGE
# The program writes the page, unless it cannot run here. Then only a release has one to install.
AC_DEFUN([TILEFLY_CHECK_MAN_PAGE], [
AM_CONDITIONAL([WRITE_MAN_PAGE], [test "$tilefly_program,$cross_compiling" = yes,no])
AM_CONDITIONAL([INSTALL_MAN_PAGE],
  [test "$tilefly_program" = yes && { test "$cross_compiling" = no || test -f "$srcdir/docs/tilefly.1"; }])
])

# TILEFLY_KEEP_PREFIX_MAPS
# With link-time optimisation the link writes debug information too, but Libtool drops -ffile-prefix-map from a
# library's link, and the build folder gets in. Sets PREFIX_MAP_LDFLAGS to such flags, marked so that they pass.
AC_DEFUN([TILEFLY_KEEP_PREFIX_MAPS], [
PREFIX_MAP_LDFLAGS=
for tilefly_flag in $CXXFLAGS; do
  AS_CASE([$tilefly_flag], [-f*-prefix-map=*], [PREFIX_MAP_LDFLAGS="$PREFIX_MAP_LDFLAGS -Xcompiler $tilefly_flag"])
done
AC_SUBST([PREFIX_MAP_LDFLAGS])
])
