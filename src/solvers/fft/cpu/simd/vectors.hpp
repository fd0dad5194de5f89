// The compiler's vectors, and the shuffles between packed bundles and the layouts of users' arrays.
//
// This folder is compiled once for each instruction set, with TILEFLY_SIMD as the set's namespace and
// TILEFLY_SIMD_BYTES as its vectors' size. It calls nothing from outside that is not always inlined.
#pragma once

#include <utility>

#include "kernels/common/complex.cuh"
#include "solvers/fft/cpu/kernels.hpp"

#ifndef TILEFLY_SIMD
// Every 64-bit processor in common use has vectors of this size.
#define TILEFLY_SIMD baseline
#define TILEFLY_SIMD_BYTES 16
#endif

namespace tilefly::cpu_fft::TILEFLY_SIMD {

using kernels::Complex;

using FloatVector [[gnu::vector_size(TILEFLY_SIMD_BYTES)]] = float;
using DoubleVector [[gnu::vector_size(TILEFLY_SIMD_BYTES)]] = double;

template <class Real>
using Vector = kernels::Conditional<sizeof(Real) == sizeof(float), FloatVector, DoubleVector>;

template <class Real>
inline constexpr int lanes_of = TILEFLY_SIMD_BYTES / sizeof(Real);

/// Shuffles are cheap only within blocks of 16 bytes.
template <class Real>
inline constexpr int block_of = 16 / sizeof(Real);

template <class Value>
inline constexpr std::int64_t bytes_of = sizeof(Value);

/// The order in which one shuffle within blocks leaves the real parts of two vectors of complex values.
template <class Real>
constexpr int line_in_lane(int lane) {
  constexpr int half_block = block_of<Real> / 2;
  const int place = lane % block_of<Real>;
  return place / half_block * (lanes_of<Real> / 2) + lane / block_of<Real> * half_block + place % half_block;
}

template <class Value>
TILEFLY_INLINE Value load(const std::byte* from) {
  Value value;
  __builtin_memcpy(&value, from, sizeof value);
  return value;
}

template <class Value>
TILEFLY_INLINE void store(std::byte* to, Value value) {
  __builtin_memcpy(to, &value, sizeof value);
}

template <class Part>
TILEFLY_INLINE Complex<Part> load_complex(const std::byte* from) {
  return {load<Part>(from), load<Part>(from + sizeof(Part))};
}

template <class Part>
TILEFLY_INLINE void store_complex(std::byte* to, Complex<Part> value) {
  store(to, value.re);
  store(to + sizeof(Part), value.im);
}

/// Into the second cache, since the first is busy with the current bundle.
TILEFLY_INLINE void prefetch(const std::byte* address) { __builtin_prefetch(address, 0, 2); }

/// Adds to an address unseen by the compiler, which would otherwise keep, and spill, a pointer for each value
/// of a butterfly.
template <class Byte>
TILEFLY_INLINE void advance(Byte*& address, std::int64_t bytes) {
  address += bytes;
  asm("" : "+r"(address));
}

template <class Pattern, class Value, int... Lanes>
TILEFLY_INLINE Value shuffle(Value left, Value right, std::integer_sequence<int, Lanes...> /*lanes*/) {
#ifdef __clang__
  return __builtin_shufflevector(left, right, Pattern::source(Lanes, sizeof...(Lanes))...);
#else
  return __builtin_shuffle(left, right, decltype(left < right){Pattern::source(Lanes, sizeof...(Lanes))...});
#endif
}

/// Lane i is lane Pattern::source(i, lanes) of left and right, put end to end.
template <class Pattern, class Value>
TILEFLY_INLINE Value shuffle(Value left, Value right) {
  return shuffle<Pattern>(left, right, std::make_integer_sequence<int, sizeof(Value) / sizeof(left[0])>{});
}

/// Within each Span lanes: units from the lower (0) or upper (1) half of left and right, in turn.
template <int Unit, int Span, int Half>
struct Zip {
  static consteval int source(int lane, int lanes) {
    const int unit = lane % Span / Unit;
    return unit % 2 * lanes + lane / Span * Span + Half * Span / 2 + unit / 2 * Unit + lane % Unit;
  }
};

/// Within each Span lanes: the even (0) or odd (1) lanes of left, then those of right.
template <int Span, int Parity>
struct Unzip {
  static consteval int source(int lane, int lanes) {
    const int place = lane % Span * 2 + Parity;
    return place / Span * lanes + lane / Span * Span + place % Span;
  }
};

struct Reverse {
  static consteval int source(int lane, int lanes) { return lanes - 1 - lane; }
};

/// Complex values that lie side by side, one for each lane.
template <class Real>
TILEFLY_INLINE Complex<Vector<Real>> load_adjacent(const std::byte* from) {
  const auto [lower, upper] = load_complex<Vector<Real>>(from);
  return {shuffle<Unzip<block_of<Real>, 0>>(lower, upper), shuffle<Unzip<block_of<Real>, 1>>(lower, upper)};
}

template <class Real>
TILEFLY_INLINE void store_adjacent(std::byte* to, Complex<Vector<Real>> value) {
  store(to, shuffle<Zip<1, block_of<Real>, 0>>(value.re, value.im));
  store(to + TILEFLY_SIMD_BYTES, shuffle<Zip<1, block_of<Real>, 1>>(value.re, value.im));
}

/// Transposes the squares of Span lanes and Span rows, as matrices of Unit by Unit elements.
template <int Unit, int Span, class Value, int Lanes>
TILEFLY_INLINE void transpose_squares(Value (&rows)[Lanes]) {
  TILEFLY_UNROLL
  for (int done = Unit; done < Span; done *= 2) {
    Value zipped[Lanes];
    TILEFLY_UNROLL
    for (int row = 0; row < Lanes; ++row) {
      const int unit = row % Span / Unit;
      const int source = row / Span * Span + unit / 2 * Unit + row % Unit;
      zipped[row] = unit % 2 == 0 ? shuffle<Zip<Unit, Span, 0>>(rows[source], rows[source + Span / 2])
                                  : shuffle<Zip<Unit, Span, 1>>(rows[source], rows[source + Span / 2]);
    }
    TILEFLY_UNROLL
    for (int row = 0; row < Lanes; ++row) rows[row] = zipped[row];
  }
}

template <class Real>
TILEFLY_INLINE void transpose(Vector<Real> (&rows)[lanes_of<Real>]) {
  transpose_squares<1, block_of<Real>>(rows);
  transpose_squares<block_of<Real>, lanes_of<Real>>(rows);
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
