// From the number of a tile, line or element to where it is.
#pragma once

#include "kernels/fft/shape.cuh"

namespace tilefly::kernels {

template <class Offset>
struct Location {
  Offset in;
  Offset out;
  Offset position;
  Offset ragged;
};

TILEFLY_INLINE constexpr Int64 magnitude(Int64 value) { return value < 0 ? -value : value; }

template <int Capacity>
TILEFLY_INLINE constexpr Int64 reach_of(const Dimensions<Capacity>& dimensions) {
  Int64 reach = 0;
  for (int digit = 0; digit < dimensions.count; ++digit) {
    const Dimension& dimension = dimensions.at[digit];
    reach += dimension.extent * (magnitude(dimension.in) + magnitude(dimension.out) + dimension.position);
  }
  return reach;
}

/// 32 bits wherever they do, with room to double an index.
template <Int64 Reach>
using OffsetFor = Conditional<(Reach < (Int64{1} << 30)), int, Int64>;

/// A division within a tile, where both numbers are under 2^16. Left to itself, a compiler that knows this
/// divides in 16 bits, which takes several times as many instructions.
template <unsigned Divisor>
TILEFLY_DEVICE_INLINE unsigned small_quotient(unsigned number) {
  static_assert(Divisor <= 1U << 16);
  if constexpr ((Divisor & (Divisor - 1)) == 0) return number / Divisor;
  constexpr auto reciprocal = static_cast<unsigned>((Uint64{1} << 32) / Divisor + 1);
  return static_cast<unsigned>(Uint64{number} * reciprocal >> 32);
}

template <unsigned Divisor>
TILEFLY_DEVICE_INLINE unsigned small_remainder(unsigned number) {
  return number - small_quotient<Divisor>(number) * Divisor;
}

/// Divides a number that has these digits, by the quicker way if they are a tile's.
template <auto Digits, unsigned Divisor>
TILEFLY_DEVICE_INLINE unsigned quotient_in(unsigned number) {
  if constexpr (sizeof(Digits) < sizeof(GridDimensions)) {
    return small_quotient<Divisor>(number);
  } else {
    return number / Divisor;
  }
}

/// Sums digit times weight without taking remainders: each quotient adds what its digit's weight differs by
/// from a plain carry, which for contiguous dimensions is nothing. Only the sum need fit, so the terms may
/// wrap.
template <auto Digits, class Offset = OffsetFor<reach_of(Digits)>, int Index = 0>
TILEFLY_DEVICE_INLINE Location<Offset> locate(unsigned number) {
  if constexpr (Index == Digits.count) {
    return {0, 0, 0, 0};
  } else {
    using Wrapping = Conditional<sizeof(Offset) == sizeof(int), unsigned, Uint64>;
    constexpr Dimension digit = Digits.at[Index];
    constexpr Dimension inner = Index > 0 ? Digits.at[Index > 0 ? Index - 1 : 0] : Dimension{};
    const auto add = [number](Offset sum, Int64 weight) {
      return static_cast<Offset>(static_cast<Wrapping>(sum) + number * static_cast<Wrapping>(weight));
    };
    constexpr auto extent = static_cast<unsigned>(digit.extent);
    const Location<Offset> rest = locate<Digits, Offset, Index + 1>(quotient_in<Digits, extent>(number));
    return {add(rest.in, digit.in - inner.extent * inner.in),
            add(rest.out, digit.out - inner.extent * inner.out),
            add(rest.position, digit.position - inner.extent * inner.position),
            add(rest.ragged, digit.ragged - inner.extent * inner.ragged)};
  }
}

}  // namespace tilefly::kernels
