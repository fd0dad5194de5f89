/* The functions of NVIDIA's that toy_client.c calls, without CUDA's headers. */
#ifndef TOY_CLIENT_H
#define TOY_CLIENT_H

#define GEMM_PARAMETERS                                                                           \
  void *handle, int ta, int tb, int m, int n, int k, const float *alpha, const float *a, int lda, \
      const float *b, int ldb, const float *beta, float *c, int ldc

typedef int Gemm(GEMM_PARAMETERS);
typedef int Planner(int* plan, int length, int type, int batch);
typedef int Runner(int plan, void* in, void* out, int direction);
typedef int Setter(int plan, void** callback, int kind, void** data);

#endif
