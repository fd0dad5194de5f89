// The instances of the FFT kernel that nvcc builds into the library: contiguous complex lines of 2^k values.
#pragma once

#include "kernels/fft/stage_shape.cuh"

// The real type, the lines in a tile, the threads, the blocks on a multiprocessor, and the radices.
#define TILEFLY_BUILT_IN_PASSES(PASS) \
  PASS(float, 16, 128, 8, 8, 8, 1)    \
  PASS(float, 16, 128, 8, 8, 16, 1)   \
  PASS(float, 8, 128, 8, 16, 16, 1)   \
  PASS(float, 8, 128, 4, 16, 32, 1)   \
  PASS(float, 4, 128, 4, 32, 32, 1)   \
  PASS(float, 1, 128, 8, 16, 8, 16)   \
  PASS(float, 1, 256, 4, 16, 16, 16)  \
  PASS(float, 1, 256, 2, 32, 16, 16)  \
  PASS(double, 16, 128, 6, 8, 8, 1)   \
  PASS(double, 16, 128, 4, 8, 16, 1)  \
  PASS(double, 8, 128, 4, 16, 16, 1)  \
  PASS(double, 2, 128, 6, 8, 8, 8)    \
  PASS(double, 1, 64, 8, 16, 8, 8)    \
  PASS(double, 1, 128, 4, 16, 16, 8)  \
  PASS(double, 1, 256, 2, 16, 16, 16)

namespace tilefly::kernels {

struct BuiltInPass {
  int value_bytes;
  int lines;
  int threads;
  int radices[3];  ///< The last is 1 if two do.
};

/// Its tables are its stages' twiddles, in order.
TILEFLY_INLINE constexpr FftShape built_in_shape(const BuiltInPass& pass) {
  const int length = pass.radices[0] * pass.radices[1] * pass.radices[2];
  const Access end{.outermost = true, .length = length};
  AxisTransform transform{.digit_count = pass.radices[2] > 1 ? 3 : 2, .source = end, .sink = end};
  for (int digit = 0; digit < transform.digit_count; ++digit)
    transform.digits[digit].radix = pass.radices[digit];
  int table = 0;
  for (int number = 0; number < transform.digit_count; ++number) {
    Digit& digit = transform.digits[number];
    const int columns = radix_product(transform, number + 1, transform.digit_count);
    // The last stage's threads step along the first digit, and an odd pitch puts them in different banks.
    digit.pitch = number == 0 ? columns + 1 : columns;
    if (columns == 1) break;
    digit.factored = digit.radix * columns * pass.value_bytes > most_twiddle_bytes;
    digit.table = table;
    table += ((digit.radix - 1) * columns * pass.value_bytes + table_alignment - 1) / table_alignment *
             table_alignment;
  }
  transform.line_pitch = transform.digits[0].radix * transform.digits[0].pitch;
  transform.lines = {.count = 1,
                     .at = {{.extent = pass.lines, .in = length, .out = length, .ragged = pass.lines > 1}}};

  const Int64 tile_bytes = Int64{pass.lines} * length * pass.value_bytes;
  const Dimension tile{.in = tile_bytes, .out = tile_bytes, .ragged = pass.lines};
  return {.threads = pass.threads,
          .pass_count = 1,
          .passes = {{.tiles = {.count = 1, .at = {tile}}, .transform_count = 1, .transforms = {transform}}}};
}

}  // namespace tilefly::kernels
