# _TILEFLY_SUMMARY_LINE(TOPIC, CONDITION, IF-YES, IF-NO)
AC_DEFUN([_TILEFLY_SUMMARY_LINE], [
AS_IF([$2], [tilefly_text="$3"], [tilefly_text="$4"])
printf '  %-18s %s\n' '$1' "$tilefly_text" >&AS_MESSAGE_FD
])

# TILEFLY_SUMMARY
# Says what will be built, and for each part that will not, what it lacks.
AC_DEFUN([TILEFLY_SUMMARY], [
printf '\n%s\n' "$PACKAGE_STRING will be installed in $prefix" >&AS_MESSAGE_FD
AS_IF([test "x$with_cuda" = xno], [tilefly_why=--without-cuda], [tilefly_why='no usable toolkit; see --with-cuda=DIR'])
_TILEFLY_SUMMARY_LINE([CUDA:], [test "$have_cuda" = yes],
  [$CUDA_VERSION in $CUDA_PREFIX], [no, building for the CPU only ($tilefly_why)])
AS_IF([test "$have_cuda" = yes], [
  _TILEFLY_SUMMARY_LINE([nvcc:], [test -n "$NVCCFLAGS"], [$NVCC $NVCCFLAGS], [$NVCC])
  _TILEFLY_SUMMARY_LINE([Kernel switches:], [test -n "$with_kernel_switches"], [$with_kernel_switches], [none])
  _TILEFLY_SUMMARY_LINE([Architectures:], [test "$tilefly_hopper" = yes],
    [$CUDA_ARCH_LIST, and the Hopper-only kernels as sm_90a], [$CUDA_ARCH_LIST])])
_TILEFLY_SUMMARY_LINE([Shared library:], [test "$enable_shared" = yes], [yes], [no])
_TILEFLY_SUMMARY_LINE([Static library:], [test "$enable_static" = yes], [yes], [no])
_TILEFLY_SUMMARY_LINE([CPU FFT:], [test "$tilefly_cv_have_AVX2" = yes],
  [baseline, AVX2${AVX512_CXXFLAGS:+, AVX-512}], [baseline])
_TILEFLY_SUMMARY_LINE([BLAS:], [test -n "$tilefly_blas"],
  [$tilefly_blas], [no, products on the CPU use a plain kernel (see --with-blas)])
_TILEFLY_SUMMARY_LINE([MPI library:], [test "$with_mpi" = yes], [yes${MPI_LIBS:+, with $MPI_LIBS}], [no (see --with-mpi)])
_TILEFLY_SUMMARY_LINE([Program:], [test "$tilefly_program" = yes], [yes], [no, it needs CLI11 and libpng])
_TILEFLY_SUMMARY_LINE([tilefly exec:], [test -z "$BUILD_PRELOAD_TRUE"],
  [`test -z "$BUILD_CUDA_DROP_INS_TRUE" && echo yes || echo for FFTW and the BLAS only`],
  [no, it needs a shared build and libstdc++.a (Fedora: libstdc++-static)])
_TILEFLY_SUMMARY_LINE([Library tests:], [test "$tilefly_cv_have_GTEST" = yes],
  [yes], [no, they need GoogleTest and GoogleMock])
_TILEFLY_SUMMARY_LINE([Stand-in GPU:], [test "$have_cuda,$tilefly_cv_have_BOOST_CONTEXT,$enable_shared" = yes,yes,yes],
  [yes], [no, it needs CUDA, Boost.Context and a shared build])
_TILEFLY_SUMMARY_LINE([Python tests:], [test -n "$PYTHON"], [$PYTHON], [no, they need NumPy])
_TILEFLY_SUMMARY_LINE([FFTW benchmark:], [test "$tilefly_cv_have_FFTW" = yes], [yes], [no, it needs FFTW])
])
