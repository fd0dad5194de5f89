# What the host compiler and linker can do.

# _TILEFLY_IF_FLAGS_WORK(CACHE-VARIABLE, FLAGS, [IF-YES], [IF-NO])
AC_DEFUN([_TILEFLY_IF_FLAGS_WORK], [
AC_CACHE_CHECK([whether $CXX accepts $2], [$1], [
  tilefly_saved_flags=$CXXFLAGS
  CXXFLAGS="$CXXFLAGS -Werror $2"
  AC_COMPILE_IFELSE([AC_LANG_SOURCE([[extern int probe;]])], [$1=yes], [$1=no])
  CXXFLAGS=$tilefly_saved_flags])
AS_IF([test "$$1" = yes], [$3], [$4])
])

# TILEFLY_CHECK_CXX20
# Sets STANDARD_CXXFLAGS, or stops. Libtool must not see the flag in CXX, which also names nvcc's host compiler.
AC_DEFUN([TILEFLY_CHECK_CXX20], [
AC_SUBST([STANDARD_CXXFLAGS], [-std=c++20])
AC_CACHE_CHECK([whether $CXX supports C++20], [tilefly_cv_cxx20], [
  tilefly_saved_flags=$CXXFLAGS
  CXXFLAGS="$STANDARD_CXXFLAGS $CXXFLAGS"
  AC_COMPILE_IFELSE([AC_LANG_SOURCE([[
#include <bit>
#include <span>
template <class Value> requires(sizeof(Value) == 4)
constexpr unsigned bits(Value value) { return std::bit_cast<unsigned>(value); }
static_assert(bits(0.0F) == std::span<int>().size());
]])], [tilefly_cv_cxx20=yes], [tilefly_cv_cxx20=no])
  CXXFLAGS=$tilefly_saved_flags])
AS_IF([test "$tilefly_cv_cxx20" = no],
  [AC_MSG_ERROR([$CXX does not compile C++20 (see config.log). Name a newer compiler, as in CXX=g++-12.])])
])

# TILEFLY_CHECK_WARNINGS
# Handles --enable-werror. Sets WARNING_FLAGS and NVCC_WARNING_FLAGS.
AC_DEFUN([TILEFLY_CHECK_WARNINGS], [
AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])])
AC_SUBST([WARNING_FLAGS], ['-Wall -Wextra -Wshadow -Wconversion -Wno-sign-conversion'])
AC_SUBST([NVCC_WARNING_FLAGS], [''])
_TILEFLY_IF_FLAGS_WORK([tilefly_cv_warnings], [$WARNING_FLAGS], [], [WARNING_FLAGS=])
AS_IF([test "x$enable_werror" = xyes], [
  WARNING_FLAGS="$WARNING_FLAGS -Werror"
  NVCC_WARNING_FLAGS='-Werror all-warnings'])
])

# TILEFLY_CHECK_INSTRUCTION_SET(NAME, FLAGS)
# Sets NAME_CXXFLAGS, the conditional HAVE_NAME and the macro TILEFLY_HAVE_NAME.
AC_DEFUN([TILEFLY_CHECK_INSTRUCTION_SET], [
_TILEFLY_IF_FLAGS_WORK([tilefly_cv_have_$1], [$2], [
  AC_SUBST([$1_CXXFLAGS], ['$2'])
  AC_DEFINE([TILEFLY_HAVE_$1], [1], [Defined if the CPU engine is also built for $1.])])
AM_CONDITIONAL([HAVE_$1], [test "$tilefly_cv_have_$1" = yes])
])

# TILEFLY_CHECK_VERSION_SCRIPT
# A shared library without symbol versions would have another ABI, so that is an error.
AC_DEFUN([TILEFLY_CHECK_VERSION_SCRIPT], [
AC_CACHE_CHECK([whether the linker takes a version script], [tilefly_cv_version_script], [
  tilefly_saved_flags=$LDFLAGS
  LDFLAGS="$LDFLAGS -Wl,--version-script=conftest.map"
  echo 'PROBE { global: *; };' >conftest.map
  AC_LINK_IFELSE([AC_LANG_PROGRAM()], [tilefly_cv_version_script=yes], [tilefly_cv_version_script=no])
  rm -f conftest.map
  LDFLAGS=$tilefly_saved_flags])
AS_IF([test "$enable_shared,$tilefly_cv_version_script" = yes,no],
  [AC_MSG_ERROR([the linker takes no version script. Use GNU ld, gold or lld, or --disable-shared.])])
])

# TILEFLY_CHECK_STATIC_CXX_LIBRARY
# Sets STATIC_CXX_LIBRARY to the path of libstdc++.a, and the conditional BUILD_PRELOAD if a shared library can hold it.
AC_DEFUN([TILEFLY_CHECK_STATIC_CXX_LIBRARY], [
AC_SUBST([STATIC_CXX_LIBRARY], [`$CXX $CXXFLAGS -print-file-name=libstdc++.a`])
AC_CACHE_CHECK([whether a shared library can hold libstdc++.a], [tilefly_cv_static_cxx_library], [
  tilefly_saved_libs=$LIBS
  LIBS="-fPIC -shared -static-libgcc $STATIC_CXX_LIBRARY $LIBS"
  AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <stdexcept>]], [[throw std::runtime_error("");]])],
    [tilefly_cv_static_cxx_library=yes], [tilefly_cv_static_cxx_library=no])
  LIBS=$tilefly_saved_libs])
AM_CONDITIONAL([BUILD_PRELOAD], [test "$enable_shared,$tilefly_cv_static_cxx_library" = yes,yes])
])

# TILEFLY_CHOOSE_CUDA_DROP_INS
# Sets the conditional BUILD_CUDA_DROP_INS. A sanitizer's runtime cannot live in an audit module's namespace.
AC_DEFUN([TILEFLY_CHOOSE_CUDA_DROP_INS], [
AM_CONDITIONAL([BUILD_CUDA_DROP_INS],
  [test -z "$BUILD_PRELOAD_TRUE" && test "$have_cuda" = yes && ! echo "$CXX $CXXFLAGS" | grep -q -e -fsanitize=])
])
