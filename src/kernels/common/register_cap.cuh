// Comes before a kernel's source under the switch max-registers, which defines TILEFLY_MAX_REGISTERS.
//
// Launch bounds override --maxrregcount. If ptxas is told to let the option win, a generous cap gives a large
// block more registers than a multiprocessor has. So here each kernel takes the lesser of the cap and what
// its launch bounds would have allowed.
#pragma once

#include "kernels/common/language.cuh"

#if __CUDACC_VER_MAJOR__ == 12 && __CUDACC_VER_MINOR__ < 4
#error "the kernel switch max-registers needs CUDA 12.4 or later"
#endif

namespace tilefly::kernels {

TILEFLY_INLINE constexpr int capped_registers(int threads, int least_blocks) {
  // A multiprocessor spreads its warps over four sub-partitions, each with its own registers, which it
  // allocates in eights.
  constexpr int partitions = 4;
  constexpr int registers_per_lane = 16384 / 32;
  constexpr int granule = 8;
  const int warps = (threads + 31) / 32 * least_blocks;
  const int allowed = registers_per_lane / ((warps + partitions - 1) / partitions) / granule * granule;
  return allowed < TILEFLY_MAX_REGISTERS ? allowed : TILEFLY_MAX_REGISTERS;
}

}  // namespace tilefly::kernels

// The tests' model of a GPU has no registers.
#ifdef __CUDACC__
#undef TILEFLY_KERNEL
#define TILEFLY_KERNEL(name, Arguments, threads, least_blocks)                                        \
  extern "C" __global__ void __maxnreg__(::tilefly::kernels::capped_registers(threads, least_blocks)) \
      name(const Arguments arguments)
#endif
