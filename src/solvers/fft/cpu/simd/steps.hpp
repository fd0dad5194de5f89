// The steps between transforms that LineKernels describes. Part is a vector for a packed bundle, and the real
// type for a single line; where speed matters, a single line has its own version, with lanes along the line.
#pragma once

#include "solvers/fft/cpu/simd/interleaved.hpp"

namespace tilefly::cpu_fft::TILEFLY_SIMD {

template <class Part>
void add(const std::byte* in, std::byte* sum) {
  store_complex(sum, load_complex<Part>(sum) + load_complex<Part>(in));
}

template <class Part>
void permute(const std::byte* in, std::byte* out, const std::int64_t* sources, std::int64_t begin,
             std::int64_t end) {
  constexpr std::int64_t step = bytes_of<Complex<Part>>;
  for (std::int64_t index = begin; index < end; ++index) {
    store_complex(out + index * step, load_complex<Part>(in + sources[index] * step));
  }
}

template <class Real, class Part>
void mix(const std::byte* in, std::byte* out, const Sources* sources, const std::byte* weights,
         std::int64_t begin, std::int64_t end) {
  constexpr std::int64_t step = bytes_of<Part>;
  for (std::int64_t index = begin; index < end; ++index) {
    const auto [first, second] = load_complex<Real>(weights + index * bytes_of<Complex<Real>>);
    store(out + index * step, load<Part>(in + sources[index].first * step) * first +
                                  load<Part>(in + sources[index].second * step) * second);
  }
}

/// One index of a bundle at a time.
template <class Real>
struct ByIndex {
  using Value = Complex<Vector<Real>>;
  static constexpr std::int64_t indices = 1;
  static constexpr std::int64_t step = bytes_of<Value>;

  TILEFLY_INLINE static Value read(const std::byte* from) { return load_complex<Vector<Real>>(from); }
  TILEFLY_INLINE static Complex<Real> read_factor(const std::byte* from) { return load_complex<Real>(from); }
  TILEFLY_INLINE static void write(std::byte* to, Value value) { store_complex(to, value); }
  TILEFLY_INLINE static Value reversed(Value value) { return value; }
};

/// Count consecutive indices of a single line at a time, and half as many for what remains.
template <class Real, int Count = lanes_of<Real> / 2>
struct AlongLine {
  using Value = Values<Real, Count>;
  using Narrower = AlongLine<Real, Count / 2>;
  static constexpr std::int64_t indices = Count;
  static constexpr std::int64_t step = bytes_of<Complex<Real>>;

  TILEFLY_INLINE static Value read(const std::byte* from) { return load<Value>(from); }
  TILEFLY_INLINE static Value read_factor(const std::byte* from) { return read(from); }
  TILEFLY_INLINE static void write(std::byte* to, Value value) { store(to, value); }
  TILEFLY_INLINE static Value reversed(Value value) { return shuffled<ReverseValues>(value); }
};

/// Twice as many, as a packed value, which takes fewer shuffles for each.
template <class Real>
struct ByVector {
  using Value = Complex<Vector<Real>>;
  using Narrower = AlongLine<Real>;
  static constexpr std::int64_t indices = lanes_of<Real>;
  static constexpr std::int64_t step = bytes_of<Complex<Real>>;

  TILEFLY_INLINE static Value read(const std::byte* from) { return load_adjacent<Real>(from); }
  TILEFLY_INLINE static Value read_factor(const std::byte* from) { return read(from); }
  TILEFLY_INLINE static void write(std::byte* to, Value value) { store_adjacent<Real>(to, value); }
  TILEFLY_INLINE static Value reversed(Value value) {
    return {shuffle<Reverse>(value.re, value.re), shuffle<Reverse>(value.im, value.im)};
  }
};

template <class Real, class Part>
TILEFLY_INLINE Complex<Part> scaled(Complex<Part> value, Factors<Real> factors) {
  return factors(value);
}

template <class Real, class By>
void multiply(const Lines& in, const Lines& out, const std::byte* factors, std::int64_t begin,
              std::int64_t end) {
  const std::byte* const from = in.data;
  std::byte* const to = out.data;
  const auto before = Factors<Real>::of(1, in.conjugate);
  const auto after = Factors<Real>::of(in.scale * out.scale, out.conjugate);
  for (; begin + By::indices <= end; begin += By::indices) {
    const auto factor = By::read_factor(factors + begin * bytes_of<Complex<Real>>);
    By::write(to + begin * By::step,
              scaled(scaled(By::read(from + begin * By::step), before) * factor, after));
  }
  if constexpr (By::indices > 1) {
    if (begin < end) multiply<Real, typename By::Narrower>(in, out, factors, begin, end);
  }
}

/// The step of LineKernels::untangle, between two lines that may be the same.
template <class Real>
struct Untangling {
  const std::byte* factors;
  std::int64_t half;
  Factors<Real> before;
  Factors<Real> after;
  const std::byte* upcoming = nullptr;  ///< A line to prefetch, if any.

  template <class Value>
  struct Pair {
    Value first;
    Value mirrored;
  };

  template <class Value, class Factor>
  TILEFLY_INLINE Pair<Value> pair(Value left, Value right, Factor factor) const {
    left = scaled(left, before);
    right = scaled(right, Factors<Real>{before.re, -before.im});
    const Value sum = left + right;
    const Value turned = (left - right) * factor;
    return {scaled(sum + turned, after), scaled(sum - turned, Factors<Real>{after.re, -after.im})};
  }

  /// `for_rows(work)` calls `work(left, right, to_left, to_right)` for each pair of lines. What whole vectors
  /// leave over is one narrower vector at a time, whose factors are prepared once for all of them.
  template <class By, bool IsRest = false, class ForRows>
  TILEFLY_INLINE void range(const ForRows& for_rows, std::int64_t begin, std::int64_t end) const {
    if (const std::int64_t vectors = (end - begin) / By::indices; vectors > 0) {
      const auto first_factor = By::read_factor(factors + begin * bytes_of<Complex<Real>>);
      for_rows([&](const std::byte* left, const std::byte* right, std::byte* to_left, std::byte* to_right) {
        for (std::int64_t vector = 0; vector < (IsRest ? 1 : vectors); ++vector) {
          const std::int64_t index = begin + vector * By::indices;
          const std::int64_t mirror = half - index - (By::indices - 1);
          if (!IsRest && upcoming != nullptr) {
            prefetch(upcoming + index * By::step);
            prefetch(upcoming + mirror * By::step);
          }
          const auto [first, mirrored] =
              pair(By::read(left + index * By::step), By::reversed(By::read(right + mirror * By::step)),
                   IsRest ? first_factor : By::read_factor(factors + index * bytes_of<Complex<Real>>));
          By::write(to_left + index * By::step, first);
          By::write(to_right + mirror * By::step, By::reversed(mirrored));
        }
      });
      begin += vectors * By::indices;
    }
    if constexpr (By::indices > 1) {
      if (begin < end) range<typename By::Narrower, true>(for_rows, begin, end);
    }
  }
};

template <class Real, class By>
[[gnu::flatten]] void untangle(const Lines& in, const Lines& out, const std::byte* factors, std::int64_t half,
                               std::int64_t begin, std::int64_t end) {
  const std::byte* const upcoming = in.ahead != 0 ? in.data + in.ahead : out.data + out.ahead;
  const Untangling<Real> untangling{.factors = factors,
                                    .half = half,
                                    .before = Factors<Real>::of(1, in.conjugate),
                                    .after = Factors<Real>::of(in.scale * out.scale, out.conjugate),
                                    .upcoming = By::step == bytes_of<Complex<Real>> ? upcoming : nullptr};
  const auto for_line = [from = in.data, to = out.data](const auto& work) { work(from, from, to, to); };
  untangling.template range<By>(for_line, begin, end);
}

}  // namespace tilefly::cpu_fft::TILEFLY_SIMD
