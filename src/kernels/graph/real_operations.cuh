// The elementwise operations on real values, as NumPy has them.
#pragma once

#include "kernels/graph/values.cuh"

namespace tilefly::kernels::operations {

using mathematics::acos;
using mathematics::asin;
using mathematics::atan;
using mathematics::atan2;
using mathematics::ceil;
using mathematics::cos;
using mathematics::cosh;
using mathematics::erf;
using mathematics::exp;
using mathematics::expm1;
using mathematics::floor;
using mathematics::is_nan;
using mathematics::log;
using mathematics::log10;
using mathematics::log1p;
using mathematics::log2;
using mathematics::sin;
using mathematics::sinh;
using mathematics::sqrt;
using mathematics::tan;
using mathematics::tanh;

template <RealValue Real>
TILEFLY_INLINE Real negative(Real x) {
  return -x;
}

template <RealValue Real>
TILEFLY_INLINE Real absolute(Real x) {
  return mathematics::fabs(x);
}

/// CUDA's may be one unit too high, which beside the highest double is infinity.
template <RealValue Real>
TILEFLY_INLINE Real hypot(Real x, Real y) {
  const Real length = mathematics::hypot(x, y);
  const Real bound = absolute(x) + absolute(y);
  return bound < length ? bound : length;
}

template <RealValue Real>
TILEFLY_INLINE Real norm(Real x) {
  return x * x;
}

template <RealValue Real>
TILEFLY_INLINE Real angle(Real x) {
  return atan2(Real{0}, x);
}

template <RealValue Real>
TILEFLY_INLINE bool is_finite(Real x) {
  return absolute(x) < highest_value<Real>();
}

template <RealValue Real>
TILEFLY_INLINE Real round(Real x) {
  return mathematics::rint(x);
}

template <RealValue Real>
TILEFLY_INLINE Real sign(Real x) {
  return x > 0 ? 1 : x < 0 ? -1 : absolute(x);
}

template <RealValue Real>
TILEFLY_INLINE Real divide(Real x, Real y) {
  return x / y;
}

template <RealValue Real>
TILEFLY_INLINE Real power(Real x, Real y) {
  return mathematics::pow(x, y);
}

template <RealValue Real>
TILEFLY_INLINE Real remainder(Real x, Real y) {
  const Real rest = mathematics::fmod(x, y);
  if (rest == 0) return mathematics::copysign(rest, y);
  return (rest < 0) != (y < 0) ? rest + y : rest;
}

/// The quotient that goes with `remainder`. The floor of x / y is one too high where that rounds up to a
/// whole.
template <RealValue Real>
TILEFLY_INLINE Real floor_divide(Real x, Real y) {
  if (y == 0) return x / y;
  const Real rest = mathematics::fmod(x, y);
  const Real nearly = (x - rest) / y - (rest != 0 && (rest < 0) != (y < 0) ? Real{1} : Real{0});
  if (nearly == 0) return mathematics::copysign(nearly, x / y);
  const Real whole = floor(nearly);
  return nearly - whole > Real{0.5} ? whole + 1 : whole;
}

template <RealValue Real>
TILEFLY_INLINE Real minimum(Real x, Real y) {
  return mathematics::extreme<false>(x, y);
}

template <RealValue Real>
TILEFLY_INLINE Real maximum(Real x, Real y) {
  return mathematics::extreme<true>(x, y);
}

}  // namespace tilefly::kernels::operations
