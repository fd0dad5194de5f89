// The tensor cores as one warp drives them, on every architecture from compute capability 8.0. The tests
// supply a host model of each function.
#pragma once

#include "kernels/gemm/hopper.cuh"

namespace tilefly::kernels {

inline constexpr int fragment_lines = 16;

/// A thread's part of a 16 x 16 product, in the order of an Accumulator.
inline constexpr int fragment_sums = 8;

}  // namespace tilefly::kernels

#ifdef TILEFLY_HOST_MODEL
#include "standin/ampere_model.hpp"
#else
namespace tilefly::kernels {

/// A warp's registers for 16 lines of halves, 16 deep.
struct Fragment {
  unsigned words[4];
};

/// From shared memory, where the lines lie as in a SharedMatrix.
TILEFLY_DEVICE_INLINE Fragment load_fragment(const char* start, int depth_pitch) {
  const int lane = thread_index() % warp_threads;
  Fragment loaded{};
  asm volatile(
      "ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
      : "=r"(loaded.words[0]), "=r"(loaded.words[1]), "=r"(loaded.words[2]), "=r"(loaded.words[3])
      : "r"(shared_address(start) + lane % fragment_lines * 16 + lane / fragment_lines * depth_pitch));
  return loaded;
}

/// Adds the product of a's lines with b's to fragment_sums sums. Its additions round toward zero.
// NOLINTNEXTLINE(readability-non-const-parameter): the assembly writes it
TILEFLY_DEVICE_INLINE void mma_sync(float* sums, Fragment a, Fragment b) {
  TILEFLY_UNROLL
  for (int half = 0; half < 2; ++half) {
    asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, "
        "{%0, %1, %2, %3};"
        : "+f"(sums[4 * half]), "+f"(sums[4 * half + 1]), "+f"(sums[4 * half + 2]), "+f"(sums[4 * half + 3])
        : "r"(a.words[0]), "r"(a.words[1]), "r"(a.words[2]), "r"(a.words[3]), "r"(b.words[half]),
          "r"(b.words[half + 2]));
  }
}

}  // namespace tilefly::kernels
#endif
