// The load and store steps: all that lies between a line in memory and a complex transform of length n.
#pragma once

#include "kernels/common/modulus.cuh"
#include "kernels/fft/index.cuh"
#include "kernels/fft/tile.cuh"

namespace tilefly::kernels {

/// The index arithmetic that loads and stores share.
template <class Real, Access End>
struct LineEnd {
  using Element = ElementOf<Real, End>;
  using Integer = OffsetFor<2 * End.length*(magnitude(End.stride) + 1)>;
  using Value = Complex<Real>;

  static constexpr auto n = static_cast<Integer>(End.length);
  static constexpr auto stride = static_cast<Integer>(End.stride);
  static constexpr auto origin = static_cast<Integer>(End.origin);
  static constexpr auto root_two = static_cast<Real>(1.4142135623730951);

  TILEFLY_DEVICE_INLINE static Index<Integer> rotate(Index<Integer> index) {
    if constexpr (origin == 0) return index;
    return index.choose(n - 1 - origin, index.plus(origin), index.plus(origin - n));
  }

  TILEFLY_DEVICE_INLINE static bool is_in_gap(Index<Integer> index) {
    if constexpr (End.gap.length == 0) return false;
    return !index.at_most(End.gap.head - 1) &&
           (End.gap.tail == 0 || index.at_most(End.gap.head + End.gap.length - 1));
  }

  /// Where the line holds an element that is not in its gap.
  TILEFLY_DEVICE_INLINE static Index<Integer> past_gap(Index<Integer> index) {
    if constexpr (End.gap.tail == 0) return index;
    return index.choose(End.gap.head - 1, index, index.plus(-End.gap.length));
  }

  /// The lesser of index and n - index.
  TILEFLY_DEVICE_INLINE static Index<Integer> in_lower_half(Index<Integer> index) {
    return index.choose(n / 2, index, index.taken_from(n));
  }

  /// Whether index and n - index are the same, modulo n.
  TILEFLY_DEVICE_INLINE static bool is_own_mirror(Index<Integer> index) {
    return index.is(0) || (n % 2 == 0 && index.is(n / 2));
  }

  /// Makhoul's order for cosine transforms: the even places rising, then the odd ones falling.
  TILEFLY_DEVICE_INLINE static Index<Integer> fold(Index<Integer> index) {
    return index.choose((n - 1) / 2, index.doubled(), index.doubled().taken_from(2 * n - 1));
  }

  /// A sine transform is a cosine transform with alternating signs on one side and reversed on the other.
  TILEFLY_DEVICE_INLINE static Real fold_sign(Index<Integer> index, Real value) {
    return End.sine && !index.at_most((n - 1) / 2) ? -value : value;
  }

  TILEFLY_DEVICE_INLINE static Index<Integer> reverse_if_sine(Index<Integer> index) {
    return End.sine ? index.taken_from(n - 1) : index;
  }

  TILEFLY_DEVICE_INLINE static Value step_factor(const Tile<Real>& tile, Index<Integer> index) {
    return load_constant(index.in(tile.table(End.step_table)));
  }
};

template <class Real, Access End, bool Aligned>
class LineReader : LineEnd<Real, End> {
  using Base = LineEnd<Real, End>;
  using Base::n;
  using typename Base::Element;
  using typename Base::Integer;
  using typename Base::Value;

 public:
  TILEFLY_DEVICE_INLINE LineReader(const Tile<Real>& tile, Int64 offset, const SegmentPosition& line)
      : tile_(tile),
        bounds_(*tile.source_box, tile.segment, line),
        data_(tile.template source_start<Element, End.space>() + offset) {}

  /// The complex transform's input, but for what `finish` does to it.
  [[nodiscard]] TILEFLY_DEVICE_INLINE Value fetch(Index<Integer> index) const {
    const bool lower = index.at_most(n / 2);
    const Index<Integer> mirrored = Base::in_lower_half(index);
    const bool lone = Base::is_own_mirror(index);
    if constexpr (End.step == StepKind::complex) {
      return sample(index);
    } else if constexpr (End.step == StepKind::real) {
      return {sample(index), 0};
    } else if constexpr (End.step == StepKind::hermitian) {
      return get(mirrored, bounds_.find(0, 0));
    } else if constexpr (End.step == StepKind::halfcomplex) {
      // Conjugated, since this kind is defined with the inverse sign.
      return {get(mirrored), lone ? 0 : signed_by(!lower, get(mirrored.taken_from(n)))};
    } else if constexpr (End.step == StepKind::folded) {
      return {Base::fold_sign(index, get(Base::fold(index))), 0};
    } else if constexpr (End.step == StepKind::cosine) {
      // V[k] = exp(-i pi k / 2n) (x[k] + i x[n - k]), with x[n] = 0.
      const Real partner = index.is(0) ? 0 : get(Base::reverse_if_sine(index.taken_from(n)));
      return {get(Base::reverse_if_sine(index)), partner};
    } else if constexpr (End.step == StepKind::even_extension) {
      return {End.orthogonal && lone ? get(mirrored) * Base::root_two : get(mirrored), 0};
    } else if constexpr (End.step == StepKind::odd_extension) {
      return {lone ? 0 : signed_by(lower, get(mirrored.plus(-1))), 0};
    } else if constexpr (End.step == StepKind::odd_quarter_wave) {
      return {get(Base::reverse_if_sine(Base::fold(index))), 0};
    } else {
      static_assert(End.step == StepKind::quarter_wave, "this step exists only as a store");
      const Real even = get(index.doubled());
      const Real odd = get(index.doubled().taken_from(2 * n - 1));
      return End.sine ? Value{odd, even} : Value{even, odd};
    }
  }

  /// The step's arithmetic. Within `fetch` it would wait for one butterfly's loads before the next's start.
  TILEFLY_DEVICE_INLINE static Value finish(const Tile<Real>& tile, Index<Integer> index, Value value) {
    if constexpr (End.outermost && holds_complex(End)) value.im *= tile.input_sign;
    if constexpr (End.windowed) {
      const Real weight = load_constant(index.in(tile.template table<Real>(End.window_table)));
      return holds_complex(End) ? scaled(value, weight) : Value{value.re * weight, 0};
    } else if constexpr (End.step == StepKind::hermitian) {
      return {value.re, Base::is_own_mirror(index) ? 0 : signed_by(index.at_most(n / 2), value.im)};
    } else if constexpr (End.step == StepKind::odd_quarter_wave) {
      return scaled(Base::step_factor(tile, index), value.re);
    } else if constexpr (has_factors(End.step)) {
      return value * Base::step_factor(tile, index);
    } else {
      return value;
    }
  }

 private:
  TILEFLY_DEVICE_INLINE static Real signed_by(bool positive, Real value) { return positive ? value : -value; }

  [[nodiscard]] TILEFLY_DEVICE_INLINE Element get(Index<Integer> index, Wrapped place = {true, 0}) const {
    if (!place.exists || Base::is_in_gap(index)) return {};
    return load_from<End.space, Aligned>(tile_,
                                         Base::past_gap(index).in(data_ + place.wrap_offset, Base::stride));
  }

  /// Only the two plain steps have windows, and edges along the line.
  [[nodiscard]] TILEFLY_DEVICE_INLINE Element sample(Index<Integer> index) const {
    return get(Base::rotate(index),
               bounds_.find(static_cast<int>(index.base), static_cast<int>(index.offset)));
  }

  const Tile<Real>& tile_;
  BoundsOf<End> bounds_;
  Address<const Element, End.space> data_;
};

template <class Real, Access End, bool Aligned>
class LineWriter : LineEnd<Real, End> {
  using Base = LineEnd<Real, End>;
  using Base::n;
  using typename Base::Element;
  using typename Base::Integer;
  using typename Base::Value;

 public:
  TILEFLY_DEVICE_INLINE LineWriter(const Tile<Real>& tile, Int64 offset, const SegmentPosition& line)
      : tile_(tile),
        bounds_(*tile.sink_box, tile.segment, line),
        data_(tile.template sink_start<Element, End.space>() + offset) {}

  /// Takes the complex transform's output, on the line at `position` if it is a factor of the axis.
  TILEFLY_DEVICE_INLINE void output(Index<Integer> index, Integer position, Value value) const {
    if constexpr (End.step == StepKind::complex) {
      put(Base::rotate(index), reduced(value), exists(index));
    } else if constexpr (End.step == StepKind::real) {
      put(Base::rotate(index), value.re, exists(index));
    } else if constexpr (End.step == StepKind::folded) {
      put(Base::fold(index), Base::fold_sign(index, value.re));
    } else if constexpr (End.step == StepKind::quarter_wave) {
      value = value * Base::step_factor(tile_, index);
      put(index.doubled(), value.re);
      put(index.doubled().taken_from(2 * n - 1), End.sine ? value.im : -value.im);
    } else if constexpr (End.step == StepKind::odd_quarter_wave) {
      put(index, (value * Base::step_factor(tile_, index)).re);
    } else {
      // A real line's spectrum. An upper index stands in for its mirror, unless that is computed as well.
      constexpr auto period = static_cast<Integer>(End.period);
      const bool lower = index.at_most(n / 2);
      const Integer residue = (End.index_step > 1 ? position : index.offset) % period;
      const bool has_mirror = residue == 0 || 2 * residue == period;
      put_spectrum(Base::in_lower_half(index), {value.re, lower ? value.im : -value.im},
                   Base::is_own_mirror(index), lower || !has_mirror);
    }
  }

 private:
  TILEFLY_DEVICE_INLINE void put_spectrum(Index<Integer> k, Value value, bool lone, bool is_wanted) const {
    if constexpr (End.step == StepKind::hermitian) {
      put(k, reduced({value.re, lone ? 0 : value.im}), is_wanted);
    } else if (!is_wanted) {
      return;
    } else if constexpr (End.step == StepKind::halfcomplex) {
      put(k, value.re);
      if (!lone) put(k.taken_from(n), value.im);
    } else if constexpr (End.step == StepKind::hartley) {
      put(k, value.re - value.im);
      if (!lone) put(k.taken_from(n), value.re + value.im);
    } else if constexpr (End.step == StepKind::cosine) {
      // y[k] - i y[n - k] = 2 exp(-i pi k / 2n) V[k].
      value = value * Base::step_factor(tile_, k);
      put(Base::reverse_if_sine(k), value.re);
      if (!lone) put(Base::reverse_if_sine(k.taken_from(n)), -value.im);
    } else if constexpr (End.step == StepKind::even_extension) {
      put(k, End.orthogonal && lone ? value.re * (Base::root_two / 2) : value.re);
    } else {
      static_assert(End.step == StepKind::odd_extension, "every store step needs a case here or in output");
      if (!lone) put(k.plus(-1), -value.im);
    }
  }

  TILEFLY_DEVICE_INLINE static Element reduced(Value value) {
    if constexpr (End.modulus == Modulus::power) {
      return power_of(value);
    } else if constexpr (End.modulus == Modulus::magnitude) {
      return modulus_of(value, [](Real power) { return square_root(power); });
    } else {
      return value;
    }
  }

  [[nodiscard]] TILEFLY_DEVICE_INLINE bool exists(Index<Integer> index) const {
    return bounds_.find(static_cast<int>(index.base), static_cast<int>(index.offset)).exists;
  }

  TILEFLY_DEVICE_INLINE void put(Index<Integer> element, Element value, bool is_wanted = true) const {
    if (Base::is_in_gap(element)) return;
    const Index<Integer> index = Base::past_gap(element);
    if constexpr (End.only_conjugates) {
      if constexpr (holds_complex(End)) value = conjugate(value);
    } else if constexpr (End.outermost && holds_complex(End)) {
      value = {value.re * tile_.scale.re, value.im * tile_.scale.im};
    } else if constexpr (End.outermost && End.modulus == Modulus::none) {
      value *= tile_.scale.re;
    }
    if (!is_wanted) return;
    if constexpr (End.space == Space::cluster) {
      constexpr unsigned width = End.cluster_width;
      const auto place = static_cast<unsigned>(index.value());
      Element* address = data_ + static_cast<Integer>(small_remainder<width>(place)) * Base::stride;
      send_to_block(static_cast<int>(small_quotient<width>(place)), address, value, cluster_barrier<End>());
    } else {
      store_to<End.space, Aligned>(tile_, index.in(data_, Base::stride), value);
    }
  }

  const Tile<Real>& tile_;
  BoundsOf<End> bounds_;
  Address<Element, End.space> data_;
};

}  // namespace tilefly::kernels
