/* A module that calls cuFFT and cuBLAS. It links them, unless UNLINKED. It looks up each function whose name
 * is in the variable LOOK_UP on a handle, or if that holds "globally", without one. */
#define _GNU_SOURCE /* NOLINT(readability-identifier-naming) */
#include "toy_client.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* NOLINTBEGIN(readability-identifier-naming) */
#ifdef UNLINKED
#define IS_LINKED(name) 0
#define LINKED(Type, name) ((Type*)NULL)
#else
Gemm cublasSgemm_v2;
Planner cufftPlan1d;
Runner cufftExecC2C;
Setter cufftXtSetCallback;
int cublasStrsm_v2(void);
#define IS_LINKED(name) (strstr(looked_up(), #name) == NULL)
#define LINKED(Type, name) name

void solve(void) { cublasStrsm_v2(); }
#endif
/* NOLINTEND(readability-identifier-naming) */

static const char* looked_up(void) { return getenv("LOOK_UP") != NULL ? getenv("LOOK_UP") : ""; }

static void (*look_up(const char* library, const char* name))(void) {
  void (*function)(void) = NULL;
  *(void**)&function =
      dlsym(strstr(looked_up(), "globally") != NULL ? RTLD_DEFAULT : dlopen(library, RTLD_NOW), name);
  if (function == NULL) exit(printf("no %s, since %s\n", name, dlerror()) < 0);
  return function;
}

#define CALL(library, Type, name, ...) \
  (IS_LINKED(name) ? LINKED(Type, name)(__VA_ARGS__) : ((Type*)look_up(library, #name))(__VA_ARGS__))

static float values[8];

void multiply(void) {
  printf("status %d\n", CALL("libcublas.so.13", Gemm, cublasSgemm_v2, NULL, 0, 0, 1, 2, 3, values, values, 1,
                             values, 3, values, values, 1));
}

static void run(int has_callback) {
  int plan = 0;
  CALL("libcufft.so.12", Planner, cufftPlan1d, &plan, 4, 0x29, 1);
  if (has_callback) CALL("libcufft.so.12", Setter, cufftXtSetCallback, plan, NULL, 0, NULL);
  printf("status %d\n", CALL("libcufft.so.12", Runner, cufftExecC2C, plan, values, values, -1));
}

void transform(void) { run(0); }
void transform_with_callback(void) { run(1); }
