// The elementwise operations on complex values. Their branch cuts and signed zeros are C's.
#pragma once

#include "kernels/graph/real_operations.cuh"

namespace tilefly::kernels::operations {
namespace detail {

/// Values from here up may overflow when two are added, and values under its inverse may be subnormal.
template <class Real>
inline constexpr Real edge_of_range = static_cast<Real>(sizeof(Real) == sizeof(float) ? 0x1p120 : 0x1p1016);

/// A value near an end of the range is moved by the square of this, which makes any subnormal normal.
inline constexpr float root_of_leap = 0x1p32F;
inline constexpr double log_of_leap = 44.361419555836500;

template <class Real>
TILEFLY_INLINE Real larger_part(Complex<Real> z) {
  return maximum(absolute(z.re), absolute(z.im));
}

/// 1 near the top of the range, -1 near its bottom, and 0 between.
template <class Real>
TILEFLY_INLINE int end_of_range(Complex<Real> z) {
  const Real size = larger_part(z);
  return size > edge_of_range<Real> ? 1 : size < 1 / edge_of_range<Real> ? -1 : 0;
}

template <class Real>
TILEFLY_INLINE Real root_of_leaps(int leaps) {
  return leaps > 0 ? root_of_leap : leaps < 0 ? 1 / root_of_leap : 1;
}

template <class Real>
TILEFLY_INLINE Complex<Real> away_from(int end, Complex<Real> z) {
  return scaled(z, norm(root_of_leaps<Real>(-end)));
}

/// A product in which 0 beats infinity and NaN, so that a function keeps a value that is on an axis there.
template <class Real>
TILEFLY_INLINE Real times(Real x, Real y) {
  const bool is_zero = x == 0 || y == 0;
  return is_zero ? mathematics::copysign(Real{0}, x) * mathematics::copysign(Real{0}, y) : x * y;
}

template <class Real>
TILEFLY_INLINE Complex<Real> on_unit_circle(Real angle) {
  Complex<Real> point{};
  mathematics::sin_and_cos(angle, point.im, point.re);
  return point;
}

}  // namespace detail

template <class Real>
TILEFLY_INLINE Complex<Real> complex(Real re, Real im) {
  return {re, im};
}

template <class Real>
TILEFLY_INLINE Real real(Complex<Real> z) {
  return z.re;
}

template <class Real>
TILEFLY_INLINE Real imaginary(Complex<Real> z) {
  return z.im;
}

template <class Real>
TILEFLY_INLINE Complex<Real> negative(Complex<Real> z) {
  return {-z.re, -z.im};
}

using kernels::conjugate;

template <class Real>
TILEFLY_INLINE Real absolute(Complex<Real> z) {
  return hypot(z.re, z.im);
}

template <class Real>
TILEFLY_INLINE Real norm(Complex<Real> z) {
  return z.re * z.re + z.im * z.im;
}

template <class Real>
TILEFLY_INLINE Real angle(Complex<Real> z) {
  return atan2(z.im, z.re);
}

template <class Real>
TILEFLY_INLINE bool is_nan(Complex<Real> z) {
  return is_nan(z.re) || is_nan(z.im);
}

template <class Real>
TILEFLY_INLINE bool is_finite(Complex<Real> z) {
  return is_finite(z.re) && is_finite(z.im);
}

template <class Real>
TILEFLY_INLINE bool equal(Complex<Real> z, Complex<Real> w) {
  return z.re == w.re && z.im == w.im;
}

template <class Real>
TILEFLY_INLINE Complex<Real> multiply_by_real(Complex<Real> z, Real x) {
  return scaled(z, x);
}

template <class Real>
TILEFLY_INLINE Complex<Real> divide_by_real(Complex<Real> z, Real x) {
  return {z.re / x, z.im / x};
}

/// Smith's method, which squares nothing.
template <class Real>
TILEFLY_INLINE Complex<Real> divide(Complex<Real> z, Complex<Real> w) {
  const bool may_overflow =
      maximum(detail::larger_part(z), detail::larger_part(w)) > detail::edge_of_range<Real>;
  const Real scale = may_overflow ? Real{0.5} : Real{1};
  const bool turns = absolute(w.re) < absolute(w.im);
  const Complex<Real> top = scaled(turns ? times_minus_i(z) : z, scale);
  const Complex<Real> bottom = turns ? times_minus_i(w) : w;
  const bool is_zero = bottom.re == 0;
  const Real ratio = is_zero ? bottom.im : bottom.im / bottom.re;
  const Real divisor = is_zero ? Real{0} : bottom.re * scale + bottom.im * scale * ratio;
  return {(top.re + top.im * ratio) / divisor, (top.im - top.re * ratio) / divisor};
}

template <class Real>
TILEFLY_INLINE Complex<Real> sqrt(Complex<Real> z) {
  if (absolute(z.im) == highest_value<Real>()) return {absolute(z.im), z.im};
  if (z.re == 0 && z.im == 0) return {0, z.im};
  const int end = detail::end_of_range(z);
  const Complex<Real> moved = detail::away_from(end, z);
  const Real larger = sqrt((absolute(moved.re) + absolute(moved)) / 2) * detail::root_of_leaps<Real>(end);
  const Real smaller = absolute(z.im) / (2 * larger);
  return {z.re < 0 ? smaller : larger, mathematics::copysign(z.re < 0 ? larger : smaller, z.im)};
}

template <class Real>
TILEFLY_INLINE Complex<Real> exp(Complex<Real> z) {
  const Real radius = exp(z.re);
  const Complex<Real> point = detail::on_unit_circle(z.im);
  if (is_finite(z.re) && is_finite(radius)) return scaled(point, radius);
  return {detail::times(point.re, radius), detail::times(point.im, radius)};
}

template <class Real>
TILEFLY_INLINE Complex<Real> log(Complex<Real> z) {
  const int end = detail::end_of_range(z);
  const Real radius = absolute(detail::away_from(end, z));
  if (radius > Real{0.75} &&
      radius < Real{1.5}) {  // Here the radius's rounding would be most of its logarithm.
    const Real larger = detail::larger_part(z);
    const Real smaller = minimum(absolute(z.re), absolute(z.im));
    return {log1p((larger - 1) * (larger + 1) + smaller * smaller) / 2, angle(z)};
  }
  return {log(radius) + static_cast<Real>(end) * static_cast<Real>(detail::log_of_leap), angle(z)};
}

template <class Real>
TILEFLY_INLINE Complex<Real> sin(Complex<Real> z) {
  const Complex<Real> point = detail::on_unit_circle(z.re);
  return {detail::times(point.im, cosh(z.im)), detail::times(point.re, sinh(z.im))};
}

template <class Real>
TILEFLY_INLINE Complex<Real> cos(Complex<Real> z) {
  const Complex<Real> point = detail::on_unit_circle(z.re);
  return {detail::times(point.re, cosh(z.im)), -detail::times(point.im, sinh(z.im))};
}

template <class Real>
TILEFLY_INLINE Complex<Real> power(Complex<Real> z, Complex<Real> w) {
  constexpr Real most_multiplied =
      99;  // Whole powers up to here are products, as in NumPy, and so i^2 is -1.
  if (w.re == 0 && w.im == 0) return {1, 0};
  if (z.re == 0 && z.im == 0) {
    const Real part = w.re > 0 ? Real{0} : highest_value<Real>() * 0;
    return {part, part};
  }
  if (w.im != 0 || w.re != floor(w.re) || absolute(w.re) > most_multiplied) return exp(w * log(z));
  int count = static_cast<int>(absolute(w.re));
  for (; count % 2 == 0; count /= 2) z = z * z;
  Complex<Real> product = z;
  while ((count /= 2) != 0) {
    z = z * z;
    if (count % 2 != 0) product = product * z;
  }
  return w.re < 0 ? divide(Complex<Real>{1, 0}, product) : product;
}

}  // namespace tilefly::kernels::operations
