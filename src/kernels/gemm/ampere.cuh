// The tensor cores as one warp drives them, on every architecture from compute capability 8.0. The tests
// supply a host model of each function.
#pragma once

#include "kernels/gemm/async_copy.cuh"
#include "kernels/gemm/pipeline_shape.cuh"

namespace tilefly::kernels {

inline constexpr int fragment_lines = 16;

/// A thread's part of a 16 x 16 product, in the order of an Accumulator.
inline constexpr int fragment_sums = 8;

/// Lane l has word l % 4 of row l / 4 of each of four matrices, whose 8 rows have 16 bytes.
struct MatrixWords {
  unsigned words[4];
};

}  // namespace tilefly::kernels

#ifdef TILEFLY_HOST_MODEL
#include "standin/ampere_model.hpp"
#else
namespace tilefly::kernels {

/// A warp's registers for 16 lines, 32 bytes deep.
using Fragment = MatrixWords;

/// A whole warp calls it. `row_at(8 i + r)` is where matrix i has its row r in shared memory.
template <class RowAt>
TILEFLY_DEVICE_INLINE MatrixWords load_matrices(RowAt row_at) {
  MatrixWords loaded{};
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(loaded.words[0]), "=r"(loaded.words[1]), "=r"(loaded.words[2]), "=r"(loaded.words[3])
               : "r"(shared_address(row_at(thread_index() % warp_threads))));
  return loaded;
}

/// From shared memory, where the lines lie as in a SharedMatrix.
TILEFLY_DEVICE_INLINE Fragment load_fragment(const char* start, int depth_pitch) {
  return load_matrices([&](int row) {
    return start + (row % fragment_lines * slice_line_bytes + row / fragment_lines * depth_pitch);
  });
}

// These add the product of a's lines with b's to fragment_sums sums. On halves the additions round toward
// zero, and on unsigned bytes they are exact modulo 2^32.
// NOLINTBEGIN(bugprone-macro-parentheses, readability-non-const-parameter): a type; the assembly writes
#define TILEFLY_MMA_SYNC(Sum, kind, form)                                                             \
  TILEFLY_DEVICE_INLINE void mma_sync(Sum* sums, Fragment a, Fragment b) {                            \
    TILEFLY_UNROLL                                                                                    \
    for (int half = 0; half < 2; ++half) {                                                            \
      asm("mma.sync.aligned." form " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};" \
          : kind(sums[4 * half]), kind(sums[4 * half + 1]), kind(sums[4 * half + 2]),                 \
            kind(sums[4 * half + 3])                                                                  \
          : "r"(a.words[0]), "r"(a.words[1]), "r"(a.words[2]), "r"(a.words[3]), "r"(b.words[half]),   \
            "r"(b.words[half + 2]));                                                                  \
    }                                                                                                 \
  }

TILEFLY_MMA_SYNC(float, "+f", "m16n8k16.row.col.f32.f16.f16.f32")
TILEFLY_MMA_SYNC(unsigned, "+r", "m16n8k32.row.col.s32.u8.u8.s32")
#undef TILEFLY_MMA_SYNC
// NOLINTEND(bugprone-macro-parentheses, readability-non-const-parameter)

/// Adds the product of each of a's fragments, 16 lines by 8 depths, with each of b's, 8 by 8. Lane l has the
/// line l / 4 + 8 (i % 2) and the depth l % 4 + 4 (i / 2) of a at index i, and the line l / 4 and the depth l
/// % 4 + 4 i of b. Its sums are in the order of an Accumulator.
template <int Rows, int Columns>
TILEFLY_DEVICE_INLINE void mma_doubles(double (&sums)[Rows][Columns][4], const double (&a)[Rows][4],
                                       const double (&b)[Columns][2]) {
  TILEFLY_UNROLL
  for (int index = 0; index < Rows * Columns; ++index) {
    auto& sum = sums[index / Columns][index % Columns];
    const auto& left = a[index / Columns];
    const auto& right = b[index % Columns];
#if __CUDA_ARCH__ >= 900
    // Only the larger shapes reach Hopper's full rate.
    asm("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, "
        "%1, %2, %3};"
        : "+d"(sum[0]), "+d"(sum[1]), "+d"(sum[2]), "+d"(sum[3])
        : "d"(left[0]), "d"(left[1]), "d"(left[2]), "d"(left[3]), "d"(right[0]), "d"(right[1]));
#else
    TILEFLY_UNROLL
    for (int quarter = 0; quarter < 4; ++quarter) {
      asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
          : "+d"(sum[quarter % 2 * 2]), "+d"(sum[quarter % 2 * 2 + 1])
          : "d"(left[quarter]), "d"(right[quarter / 2]));
    }
#endif
  }
}

}  // namespace tilefly::kernels
#endif
