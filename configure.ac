AC_PREREQ([2.69])
AC_INIT([Tilefly], [0.1.0], [], [tilefly])
AC_CONFIG_SRCDIR([src/base/error.hpp])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4 acinclude])
AC_CONFIG_HEADERS([src/base/config.h])
AM_INIT_AUTOMAKE([1.15 -Wall -Werror foreign nostdinc subdir-objects tar-ustar])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_PROG_CXX
AM_PROG_AS
AM_PROG_AR
LT_INIT([pic-only])
AM_CONDITIONAL([BUILD_SHARED], [test "$enable_shared" = yes])
AC_LANG([C++])

TILEFLY_CHECK_CXX20
TILEFLY_CHECK_WARNINGS
TILEFLY_CHECK_VERSION_SCRIPT
TILEFLY_CHECK_STATIC_CXX_LIBRARY
TILEFLY_KEEP_PREFIX_MAPS
TILEFLY_CHECK_INSTRUCTION_SET([AVX2], [-mavx2 -mfma])
TILEFLY_CHECK_INSTRUCTION_SET([AVX512], [-mavx512f -mavx512dq -mavx512vl -mfma])

AC_SEARCH_LIBS([dlopen], [dl])
AC_SEARCH_LIBS([pthread_create], [pthread])
TILEFLY_REQUIRE_PACKAGE([FMT], [fmt/format.h], [libfmt-dev])
TILEFLY_REQUIRE_PACKAGE([XXHASH], [xxhash.h], [libxxhash-dev])
TILEFLY_CHECK_PROGRAM
TILEFLY_CHECK_PACKAGE([GTEST], [gmock/gmock.h], [-lgtest_main -lgmock -lgtest])
TILEFLY_CHECK_PACKAGE([BOOST_CONTEXT], [boost/context/fiber.hpp], [-lboost_context])
TILEFLY_CHECK_PACKAGE([FFTW], [fftw3.h], [-lfftw3f -lfftw3])
TILEFLY_CHECK_PACKAGE([FFTW_THREADS], [fftw3.h], [-lfftw3f_threads -lfftw3_threads -lfftw3f -lfftw3])
TILEFLY_CHECK_BLAS
TILEFLY_CHECK_MPI
TILEFLY_CHECK_PYTHON
TILEFLY_CHECK_MAN_PAGE
AC_CHECK_SIZEOF([void *])
AC_SUBST([POINTER_BYTES], [$ac_cv_sizeof_void_p])

TILEFLY_CHECK_KERNEL_SWITCHES
TILEFLY_CHECK_CUDA([], [], [nvrtc.h])
TILEFLY_CONFIGURE_KERNELS
TILEFLY_CHOOSE_CUDA_DROP_INS

AC_CONFIG_FILES([Makefile tilefly.pc tilefly-blas.pc tilefly-fftw3.pc tilefly-mpi.pc])
AC_OUTPUT
TILEFLY_SUMMARY
