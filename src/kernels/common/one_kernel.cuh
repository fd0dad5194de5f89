// Included before a file of built-in kernels, this leaves only one of them to be compiled. Choose it with
//   #define TILEFLY_WANTS_name TILEFLY_WANTED
#pragma once

#include "kernels/common/language.cuh"

// A cap on registers has its own definition of a kernel, so then all are compiled.
#if defined(__CUDACC__) && !defined(TILEFLY_MAX_REGISTERS)
#define TILEFLY_ENTRY(name, Arguments, threads, least_blocks) \
  extern "C" __global__ void __launch_bounds__(threads, least_blocks) name(const Arguments arguments)
#define TILEFLY_NEVER_CALLED(name, Arguments, threads, least_blocks) \
  __device__ inline void name(const Arguments arguments)

// The comma moves TILEFLY_ENTRY into second place.
#define TILEFLY_WANTED ~, TILEFLY_ENTRY
#define TILEFLY_SECOND(first, second, ...) second
#define TILEFLY_SECOND_OF_EXPANDED(...) TILEFLY_SECOND(__VA_ARGS__)

#undef TILEFLY_KERNEL
#define TILEFLY_KERNEL(name, ...) \
  TILEFLY_SECOND_OF_EXPANDED(TILEFLY_WANTS_##name, TILEFLY_NEVER_CALLED, ~)(name, __VA_ARGS__)
#endif
