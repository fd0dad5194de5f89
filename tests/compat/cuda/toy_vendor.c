/* A few functions of cuFFT, cuBLAS or cuBLASLt, which only print NAME and their own name. With TRACER, it
 * stands in front of another library instead, as a profiler does. */
#define _GNU_SOURCE /* NOLINT(readability-identifier-naming) */
#include <dlfcn.h>
#include <stdio.h>

/* NOLINTBEGIN(readability-identifier-naming) */
#ifndef NAME
#define NAME "toy"
#endif

#define SAYS(function) \
  int function(void) { return printf("%s %s\n", NAME, #function) < 0; }

#if defined TRACER
#include "toy_client.h"

int cublasSgemm_v2(GEMM_PARAMETERS) {
  Gemm* next = NULL;
  *(void**)&next = dlsym(RTLD_NEXT, "cublasSgemm_v2");
  puts("traced");
  return next(handle, ta, tb, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc);
}
#elif defined CUFFT
SAYS(cufftXtSetCallback)
SAYS(cufftExecC2C)
#ifdef NEWER
SAYS(cufftSetScale)
#endif

int cufftPlan1d(int* plan) {
  *plan = 1;
  return 0;
}

int cufftGetSize(int plan, size_t* bytes) {
  *bytes = 0;
  return plan != 1;
}
#elif defined LT
SAYS(cublasLtMatmul)
#else
SAYS(cublasSgemm_v2)
SAYS(cublasGetMathMode)
SAYS(cublasGetSmCountTarget)
SAYS(cublasGetPointerMode_v2)
SAYS(cublasGetStream_v2)

int cublasLtMatmul(void);

int cublasStrsm_v2(void) {
  const int status = cublasLtMatmul();
  return printf("%s cublasStrsm_v2 %d\n", NAME, status) < 0;
}
#endif
/* NOLINTEND(readability-identifier-naming) */
