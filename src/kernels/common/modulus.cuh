// The modulus of a complex value, and its square.
#pragma once

#include "kernels/common/bits.cuh"
#include "kernels/common/complex.cuh"

namespace tilefly::kernels {

template <class Real>
TILEFLY_INLINE Real power_of(Complex<Real> value) {
  return value.re * value.re + value.im * value.im;
}

/// Scales the larger part to about 1 first, so that no square overflows or vanishes. The scale comes from the
/// exponent's bits: a vectorising compiler would compute both sides of a choice, and one of them overflows.
/// The CPU and the GPU each have their own square `root`.
template <class Real, class Root>
TILEFLY_INLINE Real modulus_of(Complex<Real> value, Root root) {
  using Bits = Conditional<sizeof(Real) == sizeof(float), int, Int64>;
  constexpr Bits unit = Bits{1} << (sizeof(Real) == sizeof(float) ? 23 : 52);
  constexpr Bits infinity = (sizeof(Real) == sizeof(float) ? 0xFF : 0x7FF) * unit;
  const Bits real = same_bits<Bits>(value.re) & infinity;
  const Bits imaginary = same_bits<Bits>(value.im) & infinity;
  // Both the scale and its inverse must be normal numbers.
  Bits exponent = real < imaginary ? imaginary : real;
  exponent = exponent < unit ? unit : exponent;
  exponent = exponent > infinity - 2 * unit ? infinity - 2 * unit : exponent;
  return root(power_of(scaled(value, same_bits<Real>(infinity - unit - exponent)))) *
         same_bits<Real>(exponent);
}

}  // namespace tilefly::kernels
