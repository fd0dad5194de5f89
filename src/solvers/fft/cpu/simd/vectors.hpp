// Between the FFT kernels' vectors, which hold real and imaginary parts apart, and interleaved complex
// values.
#pragma once

#include "cpu/vectors.hpp"
#include "solvers/fft/cpu/kernels.hpp"

namespace tilefly::cpu_fft::TILEFLY_SIMD {

using namespace cpu::TILEFLY_SIMD;

/// The order in which one shuffle within blocks leaves the real parts of two vectors of complex values.
template <class Real>
constexpr int line_in_lane(int lane) {
  constexpr int half_block = block_of<Real> / 2;
  const int place = lane % block_of<Real>;
  return place / half_block * (lanes_of<Real> / 2) + lane / block_of<Real> * half_block + place % half_block;
}

template <class Real>
struct ToLanes {
  static consteval int source(int lane, int /*lanes*/) { return line_in_lane<Real>(lane); }
};

template <class Real>
struct FromLanes {
  static consteval int source(int line, int /*lanes*/) {
    int lane = 0;
    while (line_in_lane<Real>(lane) != line) ++lane;
    return lane;
  }
};

/// Complex values that lie side by side, one for each lane.
template <class Real>
TILEFLY_INLINE Complex<Vector<Real>> load_adjacent(const std::byte* from) {
  const auto [lower, upper] = load_complex<Vector<Real>>(from);
  return {shuffle<Unzip<block_of<Real>, 0>>(lower, upper), shuffle<Unzip<block_of<Real>, 1>>(lower, upper)};
}

/// The way back: the lower half of the values, and the upper.
template <class Real>
TILEFLY_INLINE Complex<Vector<Real>> interleave(Complex<Vector<Real>> value) {
  return {shuffle<Zip<1, block_of<Real>, 0>>(value.re, value.im),
          shuffle<Zip<1, block_of<Real>, 1>>(value.re, value.im)};
}

template <class Real>
TILEFLY_INLINE void store_adjacent(std::byte* to, Complex<Vector<Real>> value) {
  store_complex(to, interleave<Real>(value));
}

/// A scale and a conjugation, as a factor for each part.
template <class Real>
struct Factors {
  Real re;
  Real im;

  TILEFLY_INLINE static Factors of(double scale, bool conjugate) {
    return {static_cast<Real>(scale), static_cast<Real>(conjugate ? -scale : scale)};
  }

  template <class Part>
  TILEFLY_INLINE Complex<Part> operator()(Complex<Part> value) const {
    return {value.re * re, value.im * im};
  }
};

}  // namespace tilefly::cpu_fft::TILEFLY_SIMD
