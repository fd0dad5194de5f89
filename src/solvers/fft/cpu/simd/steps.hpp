// The steps between transforms that LineKernels describes. Part is a vector for a packed bundle, and the real
// type for a single line; where speed matters, a single line has its own version, with lanes along the line.
#pragma once

#include "solvers/fft/cpu/simd/vectors.hpp"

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

/// One index of a line or of a bundle at a time.
template <class Real, class Part>
struct ByIndex {
  static constexpr std::int64_t indices = 1;
  static constexpr std::int64_t step = bytes_of<Complex<Part>>;

  TILEFLY_INLINE static Complex<Part> read(const std::byte* from) { return load_complex<Part>(from); }
  TILEFLY_INLINE static Complex<Real> read_factor(const std::byte* from) { return load_complex<Real>(from); }
  TILEFLY_INLINE static void write(std::byte* to, Complex<Part> value) { store_complex(to, value); }
  TILEFLY_INLINE static Complex<Part> reversed(Complex<Part> value) { return value; }
};

/// A vector of consecutive indices of a single line at a time.
template <class Real>
struct ByVector {
  using Value = Complex<Vector<Real>>;
  static constexpr std::int64_t indices = lanes_of<Real>;
  static constexpr std::int64_t step = bytes_of<Complex<Real>>;

  TILEFLY_INLINE static Value read(const std::byte* from) { return load_adjacent<Real>(from); }
  TILEFLY_INLINE static Value read_factor(const std::byte* from) { return read(from); }
  TILEFLY_INLINE static void write(std::byte* to, Value value) { store_adjacent<Real>(to, value); }
  TILEFLY_INLINE static Value reversed(Value value) {
    return {shuffle<Reverse>(value.re, value.re), shuffle<Reverse>(value.im, value.im)};
  }
};

template <class Real, class By>
void multiply(const Lines& in, const Lines& out, const std::byte* factors, std::int64_t begin,
              std::int64_t end) {
  const std::byte* const from = in.data;
  std::byte* const to = out.data;
  const auto before = Factors<Real>::of(1, in.conjugate);
  const auto after = Factors<Real>::of(in.scale * out.scale, out.conjugate);
  for (; begin + By::indices <= end; begin += By::indices) {
    const auto factor = By::read_factor(factors + begin * bytes_of<Complex<Real>>);
    By::write(to + begin * By::step, after(before(By::read(from + begin * By::step)) * factor));
  }
  if constexpr (By::indices > 1) multiply<Real, ByIndex<Real, Real>>(in, out, factors, begin, end);
}

template <class Real, class By>
void untangle(const Lines& in, const Lines& out, const std::byte* factors, std::int64_t half,
              std::int64_t begin, std::int64_t end) {
  const std::byte* const from = in.data;
  std::byte* const to = out.data;
  const std::byte* const upcoming = in.ahead != 0 ? from + in.ahead : to + out.ahead;
  const Real sign = in.conjugate ? -1 : 1;
  const auto after = Factors<Real>::of(in.scale * out.scale, out.conjugate);
  for (; begin + By::indices <= end; begin += By::indices) {
    const std::int64_t mirror = half - begin - (By::indices - 1);
    if constexpr (By::indices > 1) {
      prefetch(upcoming + begin * By::step);
      prefetch(upcoming + mirror * By::step);
    }
    const auto left = By::read(from + begin * By::step);
    const auto right = By::reversed(By::read(from + mirror * By::step));
    const decltype(left) sum{left.re + right.re, (left.im - right.im) * sign};
    const decltype(left) difference{left.re - right.re, (left.im + right.im) * sign};
    const auto rotated = difference * By::read_factor(factors + begin * bytes_of<Complex<Real>>);
    By::write(to + begin * By::step, after(sum + rotated));
    By::write(to + mirror * By::step, By::reversed(after(conjugate(sum - rotated))));
  }
  if constexpr (By::indices > 1) untangle<Real, ByIndex<Real, Real>>(in, out, factors, half, begin, end);
}

}  // namespace tilefly::cpu_fft::TILEFLY_SIMD
