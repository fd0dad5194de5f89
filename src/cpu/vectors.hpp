// The compiler's vector types, with loads, stores, shuffles and transposes.
//
// A file that includes this is compiled once for each instruction set, with TILEFLY_SIMD as the set's
// namespace and TILEFLY_SIMD_BYTES as its vectors' size. It may call nothing from outside that is not always
// inlined.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "kernels/common/complex.cuh"

#ifndef TILEFLY_SIMD
// Every 64-bit processor in common use has vectors of this size.
#define TILEFLY_SIMD baseline
#define TILEFLY_SIMD_BYTES 16
#endif

namespace tilefly::cpu::TILEFLY_SIMD {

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

/// Into L2, since L1 is busy with the current data.
TILEFLY_INLINE void prefetch(const std::byte* address) { __builtin_prefetch(address, 0, 2); }

/// Adds to an address unseen by the compiler, which would otherwise keep, and spill, a pointer for each
/// iteration of an unrolled loop.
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

}  // namespace tilefly::cpu::TILEFLY_SIMD
