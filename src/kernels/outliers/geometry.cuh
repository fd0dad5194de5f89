// A convolution as the code that repairs its outliers sees it, with all sizes at run time.
#pragma once

#include "kernels/common/indices.cuh"
#include "kernels/outliers/arguments.cuh"

namespace tilefly::kernels::outliers {

inline constexpr int axis_count = 3;
inline constexpr int most_channel_axes = 8;

/// Output k is the sum over t of filter[t] signal[k + offset - t].
struct Axis {
  Int64 length = 1;  ///< The output's.
  Int64 signal_length = 1;
  Int64 taps = 1;
  Int64 offset = 0;
  Int64 signal_stride = 0;
  Int64 filter_stride = 0;
  Int64 out_stride = 0;
};

/// The transform that gives the outputs from s hop on holds `size` samples from start + s hop on.
struct Segments {
  Int64 start = 0;
  Int64 hop = 1;
  Int64 size = 1;
};

struct Geometry {
  Axis axes[axis_count] = {};  ///< The fastest first. Unused ones have lengths of 1.
  Segments segments[axis_count] = {};
  Axis channel_axes[most_channel_axes] =
      {};  ///< The batch, the fastest first. Only lengths and strides count.
  int channel_axis_count = 0;

  /// The signal repeats, so indices of samples go on past both its ends.
  bool wraps = false;
  bool signal_is_complex = false;
  bool filter_is_complex = false;
  bool conjugate_signal = false;
  bool conjugate_filter = false;

  Key ceiling = 0;
  int group = 1;  ///< Neighbours that are judged together: a power of two, up to largest_group and the taps.
  double products = 1;  ///< In one output's sum.
  /// False if sums are long and each has every sample, so that none is out of an outlier's reach.
  bool can_swamp = true;
};

/// Indices from `begin` to just under `end`.
struct Range {
  Int64 begin;
  Int64 end;

  [[nodiscard]] TILEFLY_INLINE Int64 size() const { return end > begin ? end - begin : 0; }
  [[nodiscard]] TILEFLY_INLINE Range within(Range other) const {
    return {begin > other.begin ? begin : other.begin, end < other.end ? end : other.end};
  }
};

TILEFLY_INLINE Range existing(const Geometry& geometry, int axis, Range samples) {
  return geometry.wraps ? samples : samples.within({0, geometry.axes[axis].signal_length});
}

/// The samples in the sums of some outputs.
TILEFLY_INLINE Range samples_of(const Geometry& geometry, int axis, Range outputs) {
  const Axis& along = geometry.axes[axis];
  return existing(geometry, axis,
                  {outputs.begin + along.offset - (along.taps - 1), outputs.end + along.offset});
}

/// Whether each sum holds exactly one period of a signal that repeats.
TILEFLY_INLINE bool sums_a_period(const Geometry& geometry, int axis) {
  return geometry.wraps && geometry.axes[axis].taps == geometry.axes[axis].signal_length;
}

/// As samples_of, but a whole period only once.
TILEFLY_INLINE Range distinct_samples_of(const Geometry& geometry, int axis, Range outputs) {
  return sums_a_period(geometry, axis) ? Range{0, geometry.axes[axis].signal_length}
                                       : samples_of(geometry, axis, outputs);
}

/// The samples that share a transform with some outputs.
TILEFLY_INLINE Range segments_of(const Geometry& geometry, int axis, Range outputs) {
  if (sums_a_period(geometry, axis)) return {0, geometry.axes[axis].signal_length};
  const auto [start, hop, size] = geometry.segments[axis];
  return existing(geometry, axis,
                  {start + outputs.begin / hop * hop, start + (outputs.end - 1) / hop * hop + size});
}

/// Where a channel starts in each array, in elements.
struct ChannelOffsets {
  Int64 signal = 0;
  Int64 filter = 0;
  Int64 out = 0;

  TILEFLY_INLINE void add(const Axis& axis, Int64 index) {
    signal += index * axis.signal_stride;
    filter += index * axis.filter_stride;
    out += index * axis.out_stride;
  }
};

/// One channel's arrays. `Value` is the output's type, to which a real input is promoted.
template <class Real, class Value>
struct Channel {
  static constexpr bool is_complex = sizeof(Value) > sizeof(Real);

  const Geometry& geometry;
  const Real* signal;
  const Real* filter;
  Value* out;

  TILEFLY_INLINE static Channel at(const Geometry& geometry, const void* signal, const void* filter,
                                   void* out, ChannelOffsets offsets) {
    return {geometry,
            static_cast<const Real*>(signal) + offsets.signal * (geometry.signal_is_complex ? 2 : 1),
            static_cast<const Real*>(filter) + offsets.filter * (geometry.filter_is_complex ? 2 : 1),
            static_cast<Value*>(out) + offsets.out};
  }

  [[nodiscard]] TILEFLY_INLINE Value sample(Int64 offset) const {
    return read(signal, offset, geometry.signal_is_complex, geometry.conjugate_signal);
  }

  [[nodiscard]] TILEFLY_INLINE Value tap(Int64 offset) const {
    return read(filter, offset, geometry.filter_is_complex, geometry.conjugate_filter);
  }

  /// What a sample's index along one axis adds to its offset.
  [[nodiscard]] TILEFLY_INLINE Int64 sample_offset(int axis, Int64 index) const {
    const Axis& along = geometry.axes[axis];
    return (geometry.wraps ? wrapped(index, along.signal_length) : index) * along.signal_stride;
  }

  TILEFLY_INLINE static Value not_a_number() {
    if constexpr (is_complex) {
      return {Channel<Real, Real>::not_a_number(), Channel<Real, Real>::not_a_number()};
    } else {
      return static_cast<Real>(same_bits<float>(0x7FC00000U));
    }
  }

  TILEFLY_INLINE static Value read(const Real* array, Int64 offset, bool has_two_parts, bool conjugated) {
    if constexpr (is_complex) {
      if (!has_two_parts) return {array[offset], 0};
      return {array[2 * offset], conjugated ? -array[2 * offset + 1] : array[2 * offset + 1]};
    } else {
      return array[offset];
    }
  }
};

}  // namespace tilefly::kernels::outliers
