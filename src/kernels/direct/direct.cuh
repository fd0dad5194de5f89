// Convolution by its definition, for short filters. Neighbouring threads make neighbouring outputs, so they
// share their samples through L1 and need no barrier.
#pragma once

#include "kernels/direct/shape.cuh"
#include "kernels/fft/tile.cuh"

namespace tilefly::kernels {

template <class Signal, class Filter, DirectShape Shape>
class Direct {
  using Result = Conditional<is_pair<Filter>, Filter, Signal>;

  static constexpr int window = sliding_taps(Shape);
  static constexpr int loaded = Shape.results + window - 1;
  static constexpr DirectAxis slide = Shape.axes[Shape.slide];

  /// The taps that a thread applies at once, and the samples that they meet.
  struct TapGroup {
    const Signal* samples;
    const Filter* taps;
    Int64 first;  ///< The first sample's index along `slide`.
    bool exists;
  };

 public:
  TILEFLY_DEVICE_INLINE static void run(const DirectArguments& arguments) {
    const unsigned number = block_index() * Shape.threads + thread_index();
    if (number >= arguments.place_count) return;
    const Location<Int64> place = locate<Shape.places, Int64>(number);
    const SegmentPosition segment = position_of<Shape.places>(number);
    const TapGroup start{reinterpret_cast<const Signal*>(arguments.signal) + place.in,
                         reinterpret_cast<const Filter*>(arguments.filter) + segment.filter, 0, true};

    Result sums[Shape.results]{};
    by_alignment<Signal, Space::device>(arguments.signal, [&](auto aligned) {
      const auto take = [&](int group) {
        add_group<decltype(aligned)::value>(sums, moved(start, group, segment, arguments.signal_box),
                                            arguments.signal_box.along[Shape.slide]);
      };
      constexpr int groups = rounds_of(Shape);
      constexpr int most_unrolled_products = 512;
      if constexpr (decltype(aligned)::value && groups * window * Shape.results <= most_unrolled_products) {
        TILEFLY_UNROLL
        for (int group = 0; group < groups; ++group) take(group);
      } else {
        TILEFLY_KEEP_LOOP
        for (int group = 0; group < groups; ++group) take(group);
      }
    });

    Result* out = reinterpret_cast<Result*>(arguments.out) + place.out;
    const int left = clamped_index(arguments.lengths[Shape.slide] - segment.along[Shape.slide]);
    by_alignment<Result, Space::device>(arguments.out, [&](auto aligned) {
      TILEFLY_UNROLL
      for (int result = 0; result < Shape.results; ++result) {
        if (result * Shape.spacing < left) {
          store_element<Space::device, decltype(aligned)::value>(out + result * Shape.spacing * slide.out,
                                                                 sums[result]);
        }
      }
    });
  }

 private:
  /// The digits of a group's number are its first tap along each axis, counted from the filter's end.
  template <int Axis = max_bounded_axes - 1>
  TILEFLY_DEVICE_INLINE static TapGroup moved(TapGroup group, int number, const SegmentPosition& segment,
                                              const ArrayLimits& box) {
    constexpr DirectAxis axis = Shape.axes[Axis];
    constexpr int steps = Axis == Shape.slide ? axis.taps / window : axis.taps;
    const int step = number % steps;
    const Int64 index = box.along[Axis].shift + segment.along[Axis] + step;
    group.samples += (box.along[Axis].shift + step) * axis.signal;
    group.taps += (axis.taps - 1 - step) * axis.filter;
    if constexpr (Axis == Shape.slide) {
      group.first = index;
    } else if constexpr (Shape.wraps && axis.taps > 1) {
      group.samples += wrap_round(index, box.along[Axis]).wrap_offset;
    } else if constexpr (axis.taps > 1) {
      group.exists = group.exists && static_cast<Uint64>(index) < static_cast<Uint64>(box.along[Axis].length);
    }
    if constexpr (Axis > 0) return moved<Axis - 1>(group, number / steps, segment, box);
    return group;
  }

  template <bool Aligned>
  TILEFLY_DEVICE_INLINE static void add_group(Result (&sums)[Shape.results], const TapGroup& group,
                                              const Limits& limits) {
    const int low = clamped_index(-group.first);
    const int high = clamped_index(limits.length - group.first);
    const unsigned span = group.exists && high > low ? static_cast<unsigned>(high - low) : 0;
    Signal samples[loaded]{};
    TILEFLY_UNROLL
    for (int slot = 0; slot < loaded; ++slot) {
      const int step = slot * Shape.spacing;
      const Wrapped place = Shape.wraps ? wrap_round(group.first + step, limits)
                                        : Wrapped{static_cast<unsigned>(step - low) < span, 0};
      if (place.exists)
        samples[slot] =
            load_element<Space::device, Aligned>(group.samples + place.wrap_offset + step * slide.signal);
    }
    TILEFLY_UNROLL
    for (int step = 0; step < window; ++step) {
      const Filter tap = conjugate_if<Shape.conjugate_filter>(*(group.taps - step * slide.filter));
      TILEFLY_UNROLL
      for (int result = 0; result < Shape.results; ++result) {
        add_product(sums[result], conjugate_if<Shape.conjugate_signal>(samples[result + step]), tap);
      }
    }
  }

  template <bool Conjugate, class Value>
  TILEFLY_DEVICE_INLINE static Value conjugate_if(Value value) {
    if constexpr (Conjugate) return conjugate(value);
    return value;
  }

  /// In an order that makes every product a fused one.
  TILEFLY_DEVICE_INLINE static void add_product(Result& sum, Signal sample, Filter tap) {
    if constexpr (is_pair<Signal> && is_pair<Filter>) {
      sum = sum + scaled(sample, tap.re) + scaled(times_i(sample), tap.im);
    } else if constexpr (is_pair<Signal>) {
      sum = sum + scaled(sample, tap);
    } else if constexpr (is_pair<Filter>) {
      sum = sum + scaled(tap, sample);
    } else {
      sum += sample * tap;
    }
  }
};

}  // namespace tilefly::kernels
