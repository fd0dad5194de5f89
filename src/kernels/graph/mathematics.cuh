// The C library's real functions, overloaded for float and double: CUDA's own on a GPU, and the compiler's on
// the host, where they need no header either.
#pragma once

#include "kernels/common/language.cuh"

#if defined(__CUDACC__) && defined(__CUDA_ARCH__)
#define TILEFLY_DEVICE_MATHEMATICS
#define TILEFLY_BUILT_IN(name) ::name
#else
#define TILEFLY_BUILT_IN(name) __builtin_##name
#endif

namespace tilefly::kernels::mathematics {

#define TILEFLY_OF_ONE(name)                                                  \
  TILEFLY_INLINE float name(float x) { return TILEFLY_BUILT_IN(name##f)(x); } \
  TILEFLY_INLINE double name(double x) { return TILEFLY_BUILT_IN(name)(x); }
#define TILEFLY_OF_TWO(name)                                                              \
  TILEFLY_INLINE float name(float x, float y) { return TILEFLY_BUILT_IN(name##f)(x, y); } \
  TILEFLY_INLINE double name(double x, double y) { return TILEFLY_BUILT_IN(name)(x, y); }

TILEFLY_OF_ONE(acos)
TILEFLY_OF_ONE(asin)
TILEFLY_OF_ONE(atan)
TILEFLY_OF_ONE(ceil)
TILEFLY_OF_ONE(cos)
TILEFLY_OF_ONE(cosh)
TILEFLY_OF_ONE(erf)
TILEFLY_OF_ONE(exp)
TILEFLY_OF_ONE(expm1)
TILEFLY_OF_ONE(fabs)
TILEFLY_OF_ONE(floor)
TILEFLY_OF_ONE(log)
TILEFLY_OF_ONE(log10)
TILEFLY_OF_ONE(log1p)
TILEFLY_OF_ONE(log2)
TILEFLY_OF_ONE(rint)
TILEFLY_OF_ONE(sin)
TILEFLY_OF_ONE(sinh)
TILEFLY_OF_ONE(sqrt)
TILEFLY_OF_ONE(tan)
TILEFLY_OF_ONE(tanh)
TILEFLY_OF_TWO(atan2)
TILEFLY_OF_TWO(copysign)
TILEFLY_OF_TWO(fmod)
TILEFLY_OF_TWO(hypot)
TILEFLY_OF_TWO(pow)

#undef TILEFLY_OF_ONE
#undef TILEFLY_OF_TWO
#undef TILEFLY_BUILT_IN

template <class Real>
TILEFLY_INLINE bool is_nan(Real x) {
  return x != x;  // NOLINT(misc-redundant-expression)
}

template <class Real>
TILEFLY_INLINE Real infinity() {
#ifdef TILEFLY_DEVICE_MATHEMATICS
  if constexpr (sizeof(Real) == sizeof(float)) {
    return __int_as_float(0x7f800000);
  } else {
    return __longlong_as_double(0x7ff0000000000000);
  }
#else
  return __builtin_inff();
#endif
}

/// A GPU reduces the angle once for both. A host compiler sees to that itself.
template <class Real>
TILEFLY_INLINE void sin_and_cos(Real angle, Real& sine, Real& cosine) {
#ifdef TILEFLY_DEVICE_MATHEMATICS
  if constexpr (sizeof(Real) == sizeof(float)) {
    ::sincosf(angle, &sine, &cosine);
  } else {
    ::sincos(angle, &sine, &cosine);
  }
#else
  sine = sin(angle);
  cosine = cos(angle);
#endif
}

/// IEEE 754's maximum or minimum: a NaN wins, and 0 is above -0. So the operands' order never matters.
template <bool IsMaximum, class Real>
TILEFLY_INLINE Real extreme(Real x, Real y) {
#ifdef TILEFLY_DEVICE_MATHEMATICS
  if constexpr (sizeof(Real) == sizeof(float) && __CUDA_ARCH__ >= 800) {
    Real result = 0;
    if constexpr (IsMaximum) {  // NOLINT(bugprone-branch-clone): it does not read the instructions
      asm("max.NaN.f32 %0, %1, %2;" : "=f"(result) : "f"(x), "f"(y));
    } else {
      asm("min.NaN.f32 %0, %1, %2;" : "=f"(result) : "f"(x), "f"(y));
    }
    return result;
  } else {
    const Real of_numbers = IsMaximum ? ::max(x, y) : ::min(x, y);
    return is_nan(x) || is_nan(y) ? x + y : of_numbers;
  }
#else
  if (is_nan(x)) return x;
  if (x == y) return (__builtin_signbit(x) != 0) == IsMaximum ? y : x;
  return (IsMaximum ? x > y : x < y) ? x : y;
#endif
}

}  // namespace tilefly::kernels::mathematics

#undef TILEFLY_DEVICE_MATHEMATICS
