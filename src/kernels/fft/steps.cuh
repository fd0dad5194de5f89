// The load and store steps: all that lies between a line in memory and a complex transform of length n.
#pragma once

#include "kernels/common/modulus.cuh"
#include "kernels/fft/tile.cuh"

namespace tilefly::kernels {

/// The index base + offset, where 0 <= offset < span. Once a butterfly's loops are unrolled only the offset
/// is unknown, so most comparisons are settled by the compiler.
template <class Integer>
struct Index {
  Integer base;
  Integer offset;
  Integer span;

  [[nodiscard]] TILEFLY_DEVICE_INLINE Integer value() const { return base + offset; }

  [[nodiscard]] TILEFLY_DEVICE_INLINE bool at_most(Integer limit) const {
    return base + span - 1 <= limit || (base <= limit && offset <= limit - base);
  }

  [[nodiscard]] TILEFLY_DEVICE_INLINE bool is(Integer other) const {
    return base <= other && other < base + span && offset == other - base;
  }
};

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

  /// An element of which the compiler knows nothing. No step has more than two for each value.
  TILEFLY_DEVICE_INLINE static Index<Integer> anywhere(Integer index) { return {0, index, 2 * n}; }

  TILEFLY_DEVICE_INLINE static Index<Integer> rotate(Index<Integer> index) {
    if constexpr (origin == 0) return index;
    return anywhere(index.value() + (index.at_most(n - 1 - origin) ? origin : origin - n));
  }

  TILEFLY_DEVICE_INLINE static bool is_in_gap(Index<Integer> index) {
    if constexpr (End.gap.length == 0) return false;
    return !index.at_most(End.gap.head - 1) &&
           (End.gap.tail == 0 || index.at_most(End.gap.head + End.gap.length - 1));
  }

  /// Where the line holds an element that is not in its gap.
  TILEFLY_DEVICE_INLINE static Integer past_gap(Index<Integer> index) {
    if constexpr (End.gap.tail == 0) return index.value();
    return index.value() - (index.at_most(End.gap.head - 1) ? 0 : static_cast<Integer>(End.gap.length));
  }

  /// Whether index and n - index are the same, modulo n.
  TILEFLY_DEVICE_INLINE static bool is_own_mirror(Index<Integer> index) {
    return index.is(0) || (n % 2 == 0 && index.is(n / 2));
  }

  /// Makhoul's order for cosine transforms: the even places rising, then the odd ones falling.
  TILEFLY_DEVICE_INLINE static Integer fold(Index<Integer> index) {
    return index.at_most((n - 1) / 2) ? 2 * index.value() : 2 * n - 1 - 2 * index.value();
  }

  /// A sine transform is a cosine transform with alternating signs on one side and reversed on the other.
  TILEFLY_DEVICE_INLINE static Real fold_sign(Index<Integer> index, Real value) {
    return End.sine && !index.at_most((n - 1) / 2) ? -value : value;
  }

  TILEFLY_DEVICE_INLINE static Integer reverse_if_sine(Integer index) {
    return End.sine ? n - 1 - index : index;
  }
};

template <class Real, Access End, bool Aligned>
class LineReader : LineEnd<Real, End> {
  using Base = LineEnd<Real, End>;
  using Base::n;
  using typename Base::Element;
  using typename Base::Value;

 public:
  using typename Base::Integer;

  TILEFLY_DEVICE_INLINE LineReader(const Tile<Real>& tile, Int64 offset, const SegmentPosition& line)
      : tile_(tile),
        bounds_(*tile.source_box, tile.segment, line),
        data_(tile.template source_start<Element, End.space>() + offset) {}

  /// The first stage's input: the transform's, after any chirp or permutation.
  [[nodiscard]] TILEFLY_DEVICE_INLINE Value stage_input(Index<Integer> index) const {
    if constexpr (End.prime_method == PrimeMethod::chirp) {
      if (!index.at_most(n - 1)) return {0, 0};
      return input(index) * load_constant(tile_.table(End.prime_table) + index.value());
    } else if constexpr (End.prime_method == PrimeMethod::permutation) {
      return input({0, tile_.template table<unsigned short>(End.prime_table)[index.value()], n});
    } else {
      return input(index);
    }
  }

  /// The complex transform's input.
  [[nodiscard]] TILEFLY_DEVICE_INLINE Value input(Index<Integer> index) const {
    const Integer i = index.value();
    const bool lower = index.at_most(n / 2);
    const Integer mirrored = lower ? i : n - i;
    const bool lone = Base::is_own_mirror(index);
    if constexpr (End.step == StepKind::complex) {
      return sample(index);
    } else if constexpr (End.step == StepKind::real) {
      return {sample(index), 0};
    } else if constexpr (End.step == StepKind::hermitian) {
      const Value value = get(mirrored, bounds_.find(0, 0));
      return {value.re, lone ? 0 : signed_by(lower, value.im)};
    } else if constexpr (End.step == StepKind::halfcomplex) {
      // Conjugated, since this kind is defined with the inverse sign.
      return {get(mirrored), lone ? 0 : signed_by(!lower, get(n - mirrored))};
    } else if constexpr (End.step == StepKind::folded) {
      return {Base::fold_sign(index, get(Base::fold(index))), 0};
    } else if constexpr (End.step == StepKind::cosine) {
      // V[k] = exp(-i pi k / 2n) (x[k] + i x[n - k]), with x[n] = 0.
      const Real partner = index.is(0) ? 0 : get(Base::reverse_if_sine(n - i));
      return Value{get(Base::reverse_if_sine(i)), partner} * step_factor(i);
    } else if constexpr (End.step == StepKind::even_extension) {
      return {End.orthogonal && lone ? get(mirrored) * Base::root_two : get(mirrored), 0};
    } else if constexpr (End.step == StepKind::odd_extension) {
      return {lone ? 0 : signed_by(lower, get(mirrored - 1)), 0};
    } else if constexpr (End.step == StepKind::odd_quarter_wave) {
      return scaled(step_factor(i), get(Base::reverse_if_sine(Base::fold(index))));
    } else {
      static_assert(End.step == StepKind::quarter_wave, "this step exists only as a store");
      const Real even = get(2 * i);
      const Real odd = get(2 * n - 1 - 2 * i);
      return (End.sine ? Value{odd, even} : Value{even, odd}) * step_factor(i);
    }
  }

 private:
  TILEFLY_DEVICE_INLINE static Real signed_by(bool positive, Real value) { return positive ? value : -value; }

  [[nodiscard]] TILEFLY_DEVICE_INLINE Value step_factor(Integer index) const {
    return load_constant(tile_.table(End.step_table) + index);
  }

  [[nodiscard]] TILEFLY_DEVICE_INLINE Element get(Integer index, Wrapped place = {true, 0}) const {
    return get(Base::anywhere(index), place);
  }

  [[nodiscard]] TILEFLY_DEVICE_INLINE Element get(Index<Integer> index, Wrapped place) const {
    Element value{};
    if (place.exists && !Base::is_in_gap(index)) {
      value = load_from<End.space, Aligned>(tile_,
                                            data_ + place.wrap_offset + Base::past_gap(index) * Base::stride);
    }
    if constexpr (End.outermost && holds_complex(End)) value.im *= tile_.input_sign;
    return value;
  }

  /// Only the two plain steps have windows, and edges along the line.
  [[nodiscard]] TILEFLY_DEVICE_INLINE Element sample(Index<Integer> index) const {
    const Element value =
        get(Base::rotate(index), bounds_.find(static_cast<int>(index.base), static_cast<int>(index.offset)));
    if constexpr (End.windowed)
      return scaled(value, load_constant(tile_.template table<Real>(End.window_table) + index.value()));
    return value;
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
  using typename Base::Value;

 public:
  using typename Base::Integer;

  TILEFLY_DEVICE_INLINE LineWriter(const Tile<Real>& tile, Int64 offset, const SegmentPosition& line)
      : tile_(tile),
        bounds_(*tile.sink_box, tile.segment, line),
        data_(tile.template sink_start<Element, End.space>() + offset) {}

  /// Takes the last stage's output. After a convolution that is the conjugate of its result.
  TILEFLY_DEVICE_INLINE void stage_output(Index<Integer> index, Value value) const {
    if constexpr (End.prime_method == PrimeMethod::chirp) {
      if (!index.at_most(n - 1)) return;
      output(index, conjugate(value) * load_constant(tile_.table(End.prime_table) + index.value()));
    } else if constexpr (End.prime_method == PrimeMethod::permutation) {
      output({0, tile_.template table<unsigned short>(End.prime_table)[index.value()], n}, conjugate(value));
    } else {
      output(index, value);
    }
  }

  /// Takes the complex transform's output.
  TILEFLY_DEVICE_INLINE void output(Index<Integer> index, Value value) const {
    if constexpr (End.step == StepKind::complex) {
      put(Base::rotate(index), reduced(value), exists(index));
    } else if constexpr (End.step == StepKind::real) {
      put(Base::rotate(index), value.re, exists(index));
    } else if constexpr (End.step == StepKind::folded) {
      put(Base::fold(index), Base::fold_sign(index, value.re));
    } else if constexpr (End.step == StepKind::quarter_wave) {
      value = value * step_factor(index.value());
      put(2 * index.value(), value.re);
      put(2 * n - 1 - 2 * index.value(), End.sine ? value.im : -value.im);
    } else if constexpr (End.step == StepKind::odd_quarter_wave) {
      put(index.value(), (value * step_factor(index.value())).re);
    } else {
      // A real line's spectrum. An upper index stands in for its mirror, unless that is computed as well.
      constexpr auto period = static_cast<Integer>(End.period);
      const bool lower = index.at_most(n / 2);
      const Integer residue = index.offset % period;
      if (!lower && (residue == 0 || 2 * residue == period)) return;
      put_spectrum(lower ? index.value() : n - index.value(), {value.re, lower ? value.im : -value.im},
                   Base::is_own_mirror(index));
    }
  }

 private:
  TILEFLY_DEVICE_INLINE void put_spectrum(Integer k, Value value, bool lone) const {
    if constexpr (End.step == StepKind::hermitian) {
      put(k, reduced({value.re, lone ? 0 : value.im}));
    } else if constexpr (End.step == StepKind::halfcomplex) {
      put(k, value.re);
      if (!lone) put(n - k, value.im);
    } else if constexpr (End.step == StepKind::hartley) {
      put(k, value.re - value.im);
      if (!lone) put(n - k, value.re + value.im);
    } else if constexpr (End.step == StepKind::cosine) {
      // y[k] - i y[n - k] = 2 exp(-i pi k / 2n) V[k].
      value = value * step_factor(k);
      put(Base::reverse_if_sine(k), value.re);
      if (!lone) put(Base::reverse_if_sine(n - k), -value.im);
    } else if constexpr (End.step == StepKind::even_extension) {
      put(k, End.orthogonal && lone ? value.re * (Base::root_two / 2) : value.re);
    } else {
      static_assert(End.step == StepKind::odd_extension, "every store step needs a case here or in output");
      if (!lone) put(k - 1, -value.im);
    }
  }

  [[nodiscard]] TILEFLY_DEVICE_INLINE Value step_factor(Integer index) const {
    return load_constant(tile_.table(End.step_table) + index);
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

  TILEFLY_DEVICE_INLINE void put(Integer index, Element value) const {
    put(Base::anywhere(index), value, true);
  }

  TILEFLY_DEVICE_INLINE void put(Index<Integer> element, Element value, bool is_wanted) const {
    if (Base::is_in_gap(element)) return;
    const Integer index = Base::past_gap(element);
    if constexpr (End.only_conjugates) {
      if constexpr (holds_complex(End)) value = conjugate(value);
    } else if constexpr (End.outermost && holds_complex(End)) {
      value = {value.re * tile_.scale.re, value.im * tile_.scale.im};
    } else if constexpr (End.outermost && End.modulus == Modulus::none) {
      value *= tile_.scale.re;
    }
    if constexpr (End.space == Space::cluster) {
      constexpr unsigned width = End.cluster_width;
      const auto place = static_cast<unsigned>(index);
      Element* address = data_ + static_cast<Integer>(small_remainder<width>(place)) * Base::stride;
      store_element<End.space, true>(
          in_cluster_block(address, static_cast<int>(small_quotient<width>(place))), value);
    } else if (is_wanted) {
      store_to<End.space, Aligned>(tile_, data_ + index * Base::stride, value);
    }
  }

  const Tile<Real>& tile_;
  BoundsOf<End> bounds_;
  Address<Element, End.space> data_;
};

}  // namespace tilefly::kernels
