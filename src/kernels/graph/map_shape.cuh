// The constants and arguments of the elementwise kernel.
#pragma once

#include "kernels/graph/bindings.cuh"

namespace tilefly::kernels {

inline constexpr int map_threads = 256;
inline constexpr int map_digits = 3;

/// An element's index has three digits (groups of axes), slowest first, and a block takes a box of them.
struct MapShape {
  Int64 lengths[map_digits]{};  ///< The first is an argument, so that one kernel serves many sizes.
  int threads[map_digits]{};
  int unrolled_digit = 0;
  int unrolled = 1;          ///< Elements for each thread.
  bool interleaved = false;  ///< They lie a row of threads apart, and not side by side.
};

TILEFLY_INLINE constexpr int box_length(const MapShape& shape, int digit) {
  return shape.threads[digit] * (digit == shape.unrolled_digit ? shape.unrolled : 1);
}

struct MapArguments {
  Int64 first_length;
  Bindings bindings;
};

}  // namespace tilefly::kernels
