// The constants that make an instance of the direct convolution.
#pragma once

#include "kernels/fft/shape.cuh"

namespace tilefly::kernels {

struct DirectAxis {
  int taps = 1;
  Int64 signal = 0;  ///< Strides, in elements.
  Int64 filter = 0;
  Int64 out = 0;
};

/// A thread makes `results` outputs, `spacing` apart along the axis `slide`. With a spacing of 1 they share
/// their samples, which it loads once.
struct DirectShape {
  int threads = 0;
  int results = 1;
  int slide = 0;
  int spacing = 1;
  bool wraps = false;
  bool conjugate_signal = false;
  bool conjugate_filter = false;
  DirectAxis axes[max_bounded_axes]{};
  GridDimensions places{};  ///< From a thread's number to its first output, in elements.
};

struct DirectArguments {
  const char* signal;
  const char* filter;
  char* out;
  ArrayLimits signal_box;  ///< Its shift is the index of the first sample that output 0 needs.
  Int64 lengths[max_bounded_axes];
  unsigned place_count;
};

/// Along `slide`, how many taps a thread takes at once.
TILEFLY_INLINE constexpr int sliding_taps(const DirectShape& shape) {
  return shape.spacing == 1 ? shape.axes[shape.slide].taps : 1;
}

/// How many such groups the filter has.
TILEFLY_INLINE constexpr int rounds_of(const DirectShape& shape) {
  return shape.axes[0].taps * shape.axes[1].taps * shape.axes[2].taps / sliding_taps(shape);
}

}  // namespace tilefly::kernels
