# TILEFLY_CHECK_CUDA
# Finds nvcc, and turns --with-cuda-arch into its flags.
AC_DEFUN([TILEFLY_CHECK_CUDA], [
AC_ARG_WITH([cuda], [AS_HELP_STRING([--with-cuda@<:@=DIR@:>@], [use the CUDA toolkit])])
AC_ARG_WITH([cuda-arch], [AS_HELP_STRING([--with-cuda-arch=LIST], [GPU architectures])], [], [with_cuda_arch=80,90])
AC_ARG_VAR([NVCC], [CUDA compiler])
AC_ARG_VAR([NVCCFLAGS], [CUDA compiler flags])
AS_CASE([$with_cuda], [/*], [CUDA_PREFIX=$with_cuda], [no], [], [CUDA_PREFIX=${CUDA_HOME:-/usr/local/cuda}])
have_cuda=no
AS_IF([test -x "$CUDA_PREFIX/bin/nvcc"], [
  have_cuda=yes
  : "${NVCC:=$CUDA_PREFIX/bin/nvcc}"
  NVCC_CPPFLAGS=-I$CUDA_PREFIX/targets/$host_cpu-linux/include
  CUDA_LIBRARY_PATH=$CUDA_PREFIX/lib
  for tilefly_code in `echo "$with_cuda_arch" | tr , ' '`; do
    CUDA_ARCH="$CUDA_ARCH -gencode arch=compute_$tilefly_code,code=sm_$tilefly_code"
    CUDA_ARCH_LIST="$CUDA_ARCH_LIST${CUDA_ARCH_LIST:+ }sm_$tilefly_code"
  done
  CUDA_ARCH="$CUDA_ARCH -gencode arch=compute_$tilefly_code,code=compute_$tilefly_code"])
AC_SUBST([NVCC_CPPFLAGS])
AC_SUBST([CUDA_ARCH])
AC_SUBST([CUDA_ARCH_LIST])
])
