// What follows from an AxisTransform for each of its stages. The host's cost model reads the same.
//
// With radices r0, r1, ..., the input's index has digit 0 as its slowest, and the output's as its fastest. A
// stage transforms one digit in place. So no stage reorders anything: the last only numbers its butterflies
// in the output's order.
#pragma once

#include "kernels/fft/shape.cuh"

namespace tilefly::kernels {

struct StageShape {
  int digit = 0;
  int radix = 1;
  int kept = 1;             ///< Values on the spectrum's side of the butterfly: radix, or radix / 2 + 1.
  bool forward = false;     ///< A butterfly, then twiddles.
  bool backward = false;    ///< Twiddles, then a butterfly. The middle of a convolution does both.
  bool first = false;       ///< Loads from the transform's source, not from the work area in shared memory.
  bool last = false;        ///< Stores to its sink.
  bool overwrites = false;  ///< Its stores may land on what other threads load.
  int columns = 1;          ///< Of its twiddle table; 1 if it needs none.
  int spacing = 1;          ///< Between its values' indices, if it is first or last.
  int interleave = 1;
  int per_line = 1;     ///< Butterflies.
  int butterflies = 1;  ///< In the whole tile.

  /// From a butterfly's number within its line to its place in the work area (in) and its index (position).
  Dimensions<max_stages> others{};
};

TILEFLY_INLINE constexpr int stage_count(const AxisTransform& transform) {
  return convolves(transform.core) ? 2 * transform.digit_count - 1 : transform.digit_count;
}

/// How many values of a digit the work area holds.
TILEFLY_INLINE constexpr int kept_of(const AxisTransform& transform, int digit) {
  return digit == 0 && is_halved(transform.core) ? transform.digits[0].radix / 2 + 1
                                                 : transform.digits[digit].radix;
}

TILEFLY_INLINE constexpr int radix_product(const AxisTransform& transform, int from, int to) {
  int product = 1;
  for (int digit = from; digit < to; ++digit) product *= transform.digits[digit].radix;
  return product;
}

TILEFLY_INLINE constexpr StageShape stage_shape(const AxisTransform& transform, int stage) {
  const int count = transform.digit_count;
  const int step = transform.core == Core::to_real ? stage + count - 1 : stage;
  StageShape shape;
  shape.digit = step < count ? step : 2 * count - 2 - step;
  shape.radix = transform.digits[shape.digit].radix;
  shape.kept = kept_of(transform, shape.digit);
  shape.forward = transform.core != Core::to_real && step < count;
  shape.backward = transform.core == Core::to_real || (convolves(transform.core) && step >= count - 1);
  shape.first = stage == 0;
  shape.last = stage == stage_count(transform) - 1;

  const bool loads_shared = !shape.first || !in_device_memory(transform.source.space);
  const bool stores_shared = !shape.last || !in_device_memory(transform.sink.space);
  // A cluster meets at its barrier only once, so the stores to it cannot come in several batches either.
  const bool to_cluster = shape.last && transform.sink.space == Space::cluster;
  shape.overwrites = to_cluster || ((shape.first || shape.last) && loads_shared && stores_shared);
  shape.interleave = shape.last ? transform.sink.interleave : transform.source.interleave;

  const bool in_output_order = shape.digit == count - 1;
  shape.columns = radix_product(transform, shape.digit + 1, count);
  shape.spacing = in_output_order ? radix_product(transform, 0, shape.digit) : shape.columns;
  for (int order = 0; order < count; ++order) {
    const int other = in_output_order ? order : count - 1 - order;
    if (other == shape.digit) continue;
    Dimension& dimension = shape.others.at[shape.others.count++];
    dimension.extent = kept_of(transform, other);
    dimension.in = transform.digits[other].pitch;
    dimension.position =
        in_output_order ? radix_product(transform, 0, other) : radix_product(transform, other + 1, count);
  }
  shape.per_line = static_cast<int>(total_extent(shape.others));
  shape.butterflies = shape.per_line * static_cast<int>(total_extent(transform.lines));
  return shape;
}

/// How many of its butterflies a thread holds in registers at once, when it has `rounds` of `bytes` each.
TILEFLY_INLINE constexpr int held_rounds(bool overwrites, int rounds, int bytes) {
  constexpr int ample_bytes = 160;  // Enough loads in flight to hide latency, at 40 registers.
  if (overwrites || rounds * bytes <= ample_bytes) return rounds;
  return bytes < ample_bytes ? ample_bytes / bytes : 1;
}

}  // namespace tilefly::kernels
