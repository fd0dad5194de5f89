// Instructions on the halves, bytes and bits of words. The tests supply a host model of each function.
#pragma once

#include "kernels/common/primitives.cuh"
#include "kernels/gemm/elements.cuh"

#ifdef TILEFLY_HOST_MODEL
#include "standin/packed_words_model.hpp"
#else
namespace tilefly::kernels {

TILEFLY_DEVICE_INLINE int count_bits(Uint64 bits) { return __popcll(bits); }
TILEFLY_DEVICE_INLINE int lowest_bit(Uint64 bits) { return __ffsll(static_cast<Int64>(bits)) - 1; }

/// Two values rounded to half precision, the first in the low bits.
TILEFLY_DEVICE_INLINE unsigned to_halves(float first, float second) {
  unsigned halves = 0;
  asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(halves) : "f"(second), "f"(first));
  return halves;
}

TILEFLY_DEVICE_INLINE void from_halves(unsigned halves, float& first, float& second) {
  asm("{.reg .b16 low, high; mov.b32 {low, high}, %2; cvt.f32.f16 %0, low; cvt.f32.f16 %1, high;}"
      : "=f"(first), "=f"(second)
      : "r"(halves));
}

/// The same as to_halves for bf16.
TILEFLY_DEVICE_INLINE unsigned to_bfloats(float first, float second) {
  unsigned bfloats = 0;
  asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(bfloats) : "f"(second), "f"(first));
  return bfloats;
}

/// The larger magnitude in each half, with any sign. It passes over NaN.
TILEFLY_DEVICE_INLINE unsigned larger_bfloats(unsigned left, unsigned right) {
  unsigned larger = 0;
  asm("max.xorsign.abs.bf16x2 %0, %1, %2;" : "=r"(larger) : "r"(left), "r"(right));
  return larger;
}

/// Of a value that arithmetic gave. Every NaN that a GPU makes in single precision is 0x7fffffff.
TILEFLY_DEVICE_INLINE unsigned bits_of_result(float value) { return __float_as_uint(value); }

/// Each hexadecimal digit of `choice` names a byte of the result: from 0 to 3 of `low`, or from 4 to 7 of
/// `high`.
TILEFLY_DEVICE_INLINE unsigned pick_bytes(unsigned low, unsigned high, unsigned choice) {
  return __byte_perm(low, high, choice);
}

/// `sum` plus the four products of unsigned bytes.
TILEFLY_DEVICE_INLINE unsigned add_byte_products(unsigned left, unsigned right, unsigned sum) {
  return __dp4a(left, right, sum);
}

/// The high word of the product.
TILEFLY_DEVICE_INLINE unsigned multiply_high(unsigned left, unsigned right) { return __umulhi(left, right); }

}  // namespace tilefly::kernels
#endif
