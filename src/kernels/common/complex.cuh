// Complex numbers over any real type: float, double, or a compiler's vector of them.
#pragma once

#include "kernels/common/language.cuh"

namespace tilefly::kernels {

/// Aligned only as its parts are, like the arrays that users pass.
template <class Real>
struct Complex {
  Real re;
  Real im;
};

template <class Real>
TILEFLY_INLINE constexpr Complex<Real> operator+(Complex<Real> left, Complex<Real> right) {
  return {left.re + right.re, left.im + right.im};
}

template <class Real>
TILEFLY_INLINE constexpr Complex<Real> operator-(Complex<Real> left, Complex<Real> right) {
  return {left.re - right.re, left.im - right.im};
}

/// The right factor may be a scalar where the left is a vector.
template <class Real, class Factor>
TILEFLY_INLINE constexpr Complex<Real> operator*(Complex<Real> left, Complex<Factor> right) {
  return {left.re * right.re - left.im * right.im, left.re * right.im + left.im * right.re};
}

template <class Real, class Factor>
TILEFLY_INLINE constexpr Complex<Real> scaled(Complex<Real> value, Factor factor) {
  return {value.re * factor, value.im * factor};
}

TILEFLY_INLINE constexpr float scaled(float value, float factor) { return value * factor; }
TILEFLY_INLINE constexpr double scaled(double value, double factor) { return value * factor; }

template <class Real>
TILEFLY_INLINE constexpr Complex<Real> conjugate(Complex<Real> value) {
  return {value.re, -value.im};
}

template <class Real>
TILEFLY_INLINE constexpr Complex<Real> times_i(Complex<Real> value) {
  return {-value.im, value.re};
}

template <class Real>
TILEFLY_INLINE constexpr Complex<Real> times_minus_i(Complex<Real> value) {
  return {value.im, -value.re};
}

}  // namespace tilefly::kernels
