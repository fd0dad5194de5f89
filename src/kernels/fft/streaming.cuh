// Accesses to data that passes through once. They tell L2 to drop it first, which keeps room for the data
// between two passes, and to fetch whole lines, whose other half a neighbouring tile is about to want.
#pragma once

#include "kernels/common/primitives.cuh"

namespace tilefly::kernels {

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800 && !defined(TILEFLY_HOST_MODEL)
TILEFLY_DEVICE_INLINE Uint64 evict_first() {
  Uint64 policy = 0;
  asm("createpolicy.fractional.L2::evict_first.b64 %0;" : "=l"(policy));
  return policy;
}

// An instruction for a real value and one for a complex value, with operands in registers of kind `kind`.
// NOLINTBEGIN(bugprone-macro-parentheses, readability-non-const-parameter): a type; the assembly writes
#define TILEFLY_STREAMING(Real, type, kind)                                                     \
  TILEFLY_DEVICE_INLINE Real load_streaming(const Real* address) {                              \
    Real value = 0;                                                                             \
    asm volatile("ld.global.L2::cache_hint.L2::128B." type " %0, [%1], %2;"                     \
                 : "=" kind(value)                                                              \
                 : "l"(address), "l"(evict_first()));                                           \
    return value;                                                                               \
  }                                                                                             \
  TILEFLY_DEVICE_INLINE Complex<Real> load_streaming(const Complex<Real>* address) {            \
    Complex<Real> value{};                                                                      \
    asm volatile("ld.global.L2::cache_hint.L2::128B.v2." type " {%0, %1}, [%2], %3;"            \
                 : "=" kind(value.re), "=" kind(value.im)                                       \
                 : "l"(address), "l"(evict_first()));                                           \
    return value;                                                                               \
  }                                                                                             \
  TILEFLY_DEVICE_INLINE void store_streaming(Real* address, Real value) {                       \
    asm volatile("st.global.L2::cache_hint." type " [%1], %0, %2;" ::kind(value), "l"(address), \
                 "l"(evict_first()));                                                           \
  }                                                                                             \
  TILEFLY_DEVICE_INLINE void store_streaming(Complex<Real>* address, Complex<Real> value) {     \
    asm volatile("st.global.L2::cache_hint.v2." type " [%2], {%0, %1}, %3;" ::kind(value.re),   \
                 kind(value.im), "l"(address), "l"(evict_first()));                             \
  }

TILEFLY_STREAMING(float, "f32", "f")
TILEFLY_STREAMING(double, "f64", "d")
#undef TILEFLY_STREAMING
// NOLINTEND(bugprone-macro-parentheses, readability-non-const-parameter)
#else
// Older GPUs, and the host's model, take no hints.
template <class Real>
TILEFLY_DEVICE_INLINE Real load_streaming(const Real* address) {
  return *address;
}

template <class Real>
TILEFLY_DEVICE_INLINE Complex<Real> load_streaming(const Complex<Real>* address) {
  return load_aligned(address);
}

template <class Real>
TILEFLY_DEVICE_INLINE void store_streaming(Real* address, Real value) {
  *address = value;
}

template <class Real>
TILEFLY_DEVICE_INLINE void store_streaming(Complex<Real>* address, Complex<Real> value) {
  store_aligned(address, value);
}
#endif

}  // namespace tilefly::kernels
