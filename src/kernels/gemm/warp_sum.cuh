// Sums across a warp, always in the same order.
#pragma once

#include "kernels/common/primitives.cuh"
#include "kernels/gemm/arguments.cuh"
#include "kernels/gemm/elements.cuh"

namespace tilefly::kernels {

/// The sum over each run of `lanes` neighbours, a power of two, in all of them. The whole warp takes part.
template <class Value>
TILEFLY_DEVICE_INLINE Value sum_over_lanes(Value value, int lanes = warp_threads) {
  if constexpr (parts_of<Value> == 2) {
    return {sum_over_lanes(value.re, lanes), sum_over_lanes(value.im, lanes)};
  } else {
    // The compiler unrolls only a loop that counts; of one that halves the distance it makes a jump table.
    constexpr int rounds = 5;
    TILEFLY_UNROLL
    for (int round = 0; round < rounds; ++round) {
      const int distance = warp_threads / 2 >> round;
      if (distance < lanes) value += shuffle_xor(value, distance);
    }
    return value;
  }
}

}  // namespace tilefly::kernels
