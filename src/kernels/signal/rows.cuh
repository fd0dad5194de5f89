// What each step does to one row. A Walk, of the GPU or the CPU, visits its own share of the indices:
//
//   each(begin, end, load, store)          store(i, load(i))
//   sums(begin, end, load, terms, store)   the same, with terms(add) in between: add(until, term) adds
//                                          term(i) at the indices before `until`
//   screened(screen, begin, end, load, store)   `each`, which on the GPU also screens the values for outliers
//   root(value)                            the square root
#pragma once

#include "kernels/common/indices.cuh"
#include "kernels/common/modulus.cuh"
#include "kernels/signal/arguments.cuh"

namespace tilefly::kernels::signal {

/// In a buffer, unlike a user's array, a complex value is aligned as a whole.
template <class Value>
struct alignas(sizeof(Value)) Slot {
  Value value;
};

template <class Value>
TILEFLY_INLINE Value least(Value left, Value right) {
  return left < right ? left : right;
}

template <class Value>
TILEFLY_INLINE Value most(Value left, Value right) {
  return left < right ? right : left;
}

struct UnitStride {};
TILEFLY_INLINE Int64 operator*(Int64 index, UnitStride /*stride*/) { return index; }

/// Lets the compiler know of a stride of 1.
template <class Body>
TILEFLY_INLINE void with_stride(Int64 stride, Body body) {
  stride == 1 ? body(UnitStride{}) : body(stride);
}

struct Origin {
  Int64 offset = 0;
  Int64 shifts[max_axes] = {};
};

TILEFLY_INLINE Int64 item_at(const Items& items, Int64 place) {
  return least(items.first + place, items.last);
}

TILEFLY_INLINE Origin origin_of(const Items& items, Int64 item) {
  Origin origin;
  for (int position = 0; position < items.loop_count; ++position) {
    const Int64 index = take_index(item, items.loops[position].length);
    origin.offset += index * items.loops[position].stride;
    TILEFLY_UNROLL
    for (int axis = 0; axis < max_axes; ++axis)
      origin.shifts[axis] += index * items.loops[position].shifts[axis];
  }
  return origin;
}

/// The part of a row that the array has. Index i is `start + i` strides from `offset`.
struct Line {
  Int64 offset = 0;
  Int64 start = 0;
  Int64 begin = 0;
  Int64 end = 0;
};

TILEFLY_INLINE Line line_of(const CutArguments& arguments, Int64 row) {
  Int64 indices[max_axes] = {};
  TILEFLY_UNROLL
  for (int axis = 1; axis < max_axes; ++axis) {
    if (axis < arguments.span_count) indices[axis] = take_index(row, arguments.spans[axis].size);
  }
  Origin origin = origin_of(arguments.items, item_at(arguments.items, row));
  TILEFLY_UNROLL
  for (int axis = 1; axis < max_axes; ++axis) {
    const Span span = arguments.spans[axis];
    Int64 index = span.start + origin.shifts[axis] + indices[axis];
    if (arguments.wraps) index = wrapped(index, span.length);
    if (indices[axis] < span.begin || indices[axis] >= span.end || index < 0 || index >= span.length)
      return {};
    origin.offset += index * span.stride;
  }
  const Span span = arguments.spans[0];
  const Int64 start = span.start + origin.shifts[0];
  if (arguments.wraps || arguments.reflects) return {origin.offset, start, span.begin, span.end};
  const Line line{origin.offset, start, most(span.begin, -start), least(span.end, span.length - start)};
  return line.begin < line.end ? line : Line{};
}

// Arithmetic that reads the same for real and complex values. `sign` is that of the imaginary part.
template <class Real>
TILEFLY_INLINE Real weighted(Real value, Real weight, Real /*sign*/ = 1) {
  return value * weight;
}

template <class Real>
TILEFLY_INLINE Complex<Real> weighted(Complex<Real> value, Real weight, Real sign = 1) {
  return {value.re * weight, value.im * (weight * sign)};
}

template <class Real>
TILEFLY_INLINE Real finished(Real sum, double factor) {
  return static_cast<Real>(sum * factor);
}

template <class Real>
TILEFLY_INLINE Complex<Real> finished(Complex<Real> sum, double factor) {
  return {finished(sum.re, factor), finished(sum.im, factor)};
}

template <class Value>
TILEFLY_INLINE void put(Value& place, Value value) {
  place = value;
}

/// Part by part, which the CPU's compiler can vectorise.
template <class Real>
TILEFLY_INLINE void put(Complex<Real>& place, Complex<Real> value) {
  place.re = value.re;
  place.im = value.im;
}

template <class Real>
TILEFLY_INLINE void put(Complex<Real>& place, Real value) {
  put(place, Complex<Real>{value, 0});
}

/// The index within an array that is mirrored about its first and its last value, again and again.
TILEFLY_INLINE Int64 reflected(Int64 index, Int64 length) {
  const Int64 period = most(2 * length - 2, Int64{1});
  index = most(index, -index);
  if (index >= period) index %= period;
  return index < length ? index : period - index;
}

template <class Real, class Input, class Value, class Walk>
TILEFLY_INLINE void gather(const CutArguments& arguments, Int64 row, Walk walk) {
  const Line line = line_of(arguments, row);
  const Span span = arguments.spans[0];
  auto* const to = static_cast<Slot<Value>*>(arguments.out) + row * arguments.pitch;
  const auto store = [to](Int64 index, auto value) { put(to[index].value, value); };
  const auto zero = [](Int64 /*index*/) { return Real{0}; };
  walk.each(0, line.begin, zero, store);
  walk.each(line.end, arguments.rows.length, zero, store);

  const auto* const from = static_cast<const Input*>(arguments.in) + line.offset;
  const auto* const window = static_cast<const Real*>(arguments.window);
  const auto scale = static_cast<Real>(arguments.scale);
  const Real sign = arguments.conjugate ? -1 : 1;
  if (arguments.reflects && (line.start + line.begin < 0 || line.start + line.end > span.length)) {
    const auto read = [=](Int64 index) {
      return weighted(from[reflected(line.start + index, span.length) * span.stride], window[index], sign);
    };
    walk.each(line.begin, line.end, read, store);
    return;
  }
  for (Int64 begin = line.begin, end = 0; begin < line.end; begin = end) {
    const Int64 start = wrapped(line.start + begin, span.length) - begin;
    end = least(line.end, span.length - start);
    with_stride(span.stride, [&](auto stride) {
      const auto read = [=](Int64 index, Real weight) {
        return weighted(from[(start + index) * stride], weight, sign);
      };
      if (window != nullptr) {
        walk.each(begin, end, [=](Int64 index) { return read(index, window[index]); }, store);
      } else {
        walk.template screened<Real>(
            arguments.screen, begin, end, [=](Int64 index) { return read(index, scale); }, store);
      }
    });
  }
}

struct Same {
  template <class Walk, class Value>
  TILEFLY_INLINE static Value of(Value value) {
    return value;
  }
};

struct Power {
  template <class Walk, class Real>
  TILEFLY_INLINE static Real of(Complex<Real> value) {
    return power_of(value);
  }
};

struct Magnitude {
  template <class Walk, class Real>
  TILEFLY_INLINE static Real of(Complex<Real> value) {
    return modulus_of(value, [](Real power) { return Walk::root(power); });
  }
};

template <class Value, class Output, class Result, class Walk>
TILEFLY_INLINE void scatter(const CutArguments& arguments, Int64 row, Walk walk) {
  const Line line = line_of(arguments, row);
  const auto* const from = static_cast<const Slot<Value>*>(arguments.in) + row * arguments.pitch;
  auto* const to = static_cast<Output*>(arguments.out) + line.offset;
  with_stride(arguments.spans[0].stride, [&](auto stride) {
    walk.each(
        line.begin, line.end, [=](Int64 index) { return Result::template of<Walk>(from[index].value); },
        [=](Int64 index, Output value) { put(to[(line.start + index) * stride], value); });
  });
}

template <class Value>
struct Operands {
  const Slot<Value>* segment;
  const Slot<Value>* filter;
  Slot<Value>* out;
};

/// Of the item at a place in the buffer, where each has `size` values.
template <class Value>
TILEFLY_INLINE Operands<Value> operands_of(const FilterArguments& arguments, Int64 place, Int64 size) {
  const Int64 item = item_at(arguments.items, place);
  const Int64 segment = (arguments.bank == 1 ? item : item / arguments.bank) - arguments.first_segment;
  return {static_cast<const Slot<Value>*>(arguments.in) + segment * size,
          static_cast<const Slot<Value>*>(arguments.filters) + origin_of(arguments.items, item).offset,
          static_cast<Slot<Value>*>(arguments.out) + place * size};
}

/// A row is a whole spectrum.
template <class Value, class Walk>
TILEFLY_INLINE void multiply(const FilterArguments& arguments, Int64 row, Walk walk) {
  const Operands<Value> at = operands_of<Value>(arguments, row, arguments.rows.length);
  walk.each(
      0, arguments.rows.length, [=](Int64 index) { return at.segment[index].value * at.filter[index].value; },
      [=](Int64 index, Value value) { put(at.out[index].value, value); });
}

/// The operands of a row of sums, at its first result.
template <class Value>
TILEFLY_INLINE Operands<Value> operands_of_sums(const FilterArguments& arguments, Int64 row) {
  Int64 offset = arguments.taps[0] - 1;
  Int64 size = arguments.sizes[0];
  TILEFLY_UNROLL
  for (int axis = 1; axis < max_axes; ++axis) {
    const Int64 skipped = arguments.taps[axis] - 1;
    offset += (skipped + take_index(row, arguments.sizes[axis] - skipped)) * size;
    size *= arguments.sizes[axis];
  }
  const Operands<Value> item = operands_of<Value>(arguments, row, size);
  return {item.segment + offset, item.filter, item.out + offset};
}

/// Calls `visit(tap, distance)` for each tap, which meets the value that lies `distance` before the result.
template <class Value, class Visit>
TILEFLY_INLINE void for_each_tap(const FilterArguments& arguments, const Slot<Value>* filter, Visit visit) {
  for (Int64 plane = 0; plane < arguments.taps[2]; ++plane) {
    for (Int64 row = 0; row < arguments.taps[1]; ++row, filter += arguments.taps[0]) {
      const Int64 distance = (plane * arguments.sizes[1] + row) * arguments.sizes[0];
      for (Int64 tap = 0; tap < arguments.taps[0]; ++tap) visit(filter[tap].value, distance + tap);
    }
  }
}

template <class Real, class Value, class Walk>
TILEFLY_INLINE void overlap_add(const OverlapArguments& arguments, Int64 row, Walk walk) {
  const Int64 block = arguments.first_block + take_index(row, arguments.blocks);
  const Int64 item = arguments.items.first + row;
  const Int64 start = block * arguments.hop - arguments.padding;
  const Int64 oldest = most(block - arguments.depth + 1, Int64{0});
  const Int64 newest = least(block, arguments.frames - 1);
  const bool is_begun = oldest < arguments.first_frame;
  const bool is_finished = newest < arguments.end_frame;

  const auto terms = [&](auto add) {
    for (Int64 frame = most(oldest, arguments.first_frame); frame <= least(newest, arguments.end_frame - 1);
         ++frame) {
      const Int64 skipped = (block - frame) * arguments.hop;
      const Int64 place = item * arguments.held_frames + frame - arguments.first_held;
      const auto* const from =
          static_cast<const Slot<Value>*>(arguments.in) + place * arguments.pitch + skipped;
      const auto* const window = static_cast<const Real*>(arguments.window) + skipped;
      add(arguments.width - skipped, [=](Int64 index) { return weighted(from[index].value, window[index]); });
    }
  };
  const Int64 repeats = least(oldest, most(arguments.frames - arguments.depth, Int64{0}));
  const double* const factors = arguments.factors + (block - repeats) * arguments.hop;
  auto* const to = static_cast<Value*>(arguments.out) + origin_of(arguments.items, item).offset;
  with_stride(arguments.stride, [&](auto stride) {
    walk.sums(
        most(-start, Int64{0}), least(arguments.rows.length, arguments.samples - start),
        [=](Int64 index) { return is_begun ? to[(start + index) * stride] : Value{}; }, terms,
        [=](Int64 index, Value sum) {
          put(to[(start + index) * stride], is_finished ? finished(sum, factors[index]) : sum);
        });
  });
}

}  // namespace tilefly::kernels::signal

// STEP(name, Real, Arguments, function) for every step. The GPU and the CPU each have their own `sum_taps`.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and types.
#define TILEFLY_SIGNAL_STEPS_OF(STEP, real, complex, Real)                                           \
  STEP(gather_##real##_##real, Real, CutArguments, gather<Real, Real, Real>)                         \
  STEP(gather_##real##_##complex, Real, CutArguments, gather<Real, Real, Complex<Real>>)             \
  STEP(gather_##complex##_##complex, Real, CutArguments, gather<Real, Complex<Real>, Complex<Real>>) \
  STEP(scatter_##real, Real, CutArguments, scatter<Real, Real, Same>)                                \
  STEP(scatter_##complex, Real, CutArguments, scatter<Complex<Real>, Complex<Real>, Same>)           \
  STEP(magnitude_##complex, Real, CutArguments, scatter<Complex<Real>, Real, Magnitude>)             \
  STEP(power_##complex, Real, CutArguments, scatter<Complex<Real>, Real, Power>)                     \
  STEP(multiply_##complex, Real, FilterArguments, multiply<Complex<Real>>)                           \
  STEP(sum_taps_##real, Real, FilterArguments, sum_taps<Real, Real>)                                 \
  STEP(sum_taps_##complex, Real, FilterArguments, sum_taps<Real, Complex<Real>>)                     \
  STEP(overlap_add_##real, Real, OverlapArguments, overlap_add<Real, Real>)                          \
  STEP(overlap_add_##complex, Real, OverlapArguments, overlap_add<Real, Complex<Real>>)
// NOLINTEND(bugprone-macro-parentheses)

#define TILEFLY_SIGNAL_STEPS(STEP)               \
  TILEFLY_SIGNAL_STEPS_OF(STEP, f32, c64, float) \
  TILEFLY_SIGNAL_STEPS_OF(STEP, f64, c128, double)
