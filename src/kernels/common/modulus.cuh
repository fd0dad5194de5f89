// The size of a complex value.
#pragma once

#include "kernels/common/complex.cuh"

namespace tilefly::kernels {

template <class Real>
TILEFLY_INLINE Real power_of(Complex<Real> value) {
  return value.re * value.re + value.im * value.im;
}

/// Scales by a power of two where the squares would overflow or underflow. The CPU and the GPU each have
/// their own square `root`.
template <class Real, class Root>
TILEFLY_INLINE Real modulus_of(Complex<Real> value, Root root) {
  constexpr auto huge = static_cast<Real>(sizeof(Real) == sizeof(float) ? 0x1p90 : 0x1p700);
  const Real power = power_of(value);
  const Real there = power > huge ? 1 / huge : (power < 1 / huge ? huge : 1);
  const Real back = power > huge ? huge : (power < 1 / huge ? 1 / huge : 1);
  return root(power_of(scaled(value, there))) * back;
}

}  // namespace tilefly::kernels
