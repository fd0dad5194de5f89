// The host's version of kernels/gemm/packed_words.cuh.
#pragma once

#include "kernels/gemm/elements.cuh"

namespace tilefly::kernels {

inline int count_bits(Uint64 bits) { return __builtin_popcountll(bits); }
inline int lowest_bit(Uint64 bits) { return __builtin_ctzll(bits); }

template <class Narrow>
unsigned narrowed_pair(float first, float second) {
  Narrow low{};
  Narrow high{};
  narrow(first, low);
  narrow(second, high);
  return low.bits | unsigned{high.bits} << 16;
}

inline unsigned to_halves(float first, float second) { return narrowed_pair<Float16>(first, second); }
inline unsigned to_bfloats(float first, float second) { return narrowed_pair<BFloat16>(first, second); }

inline void from_halves(unsigned halves, float& first, float& second) {
  first = widen(Float16{static_cast<unsigned short>(halves)});
  second = widen(Float16{static_cast<unsigned short>(halves >> 16)});
}

inline unsigned larger_bfloats(unsigned left, unsigned right) {
  const auto larger = [&](int shift) {
    const auto magnitude = [&](unsigned word) {
      return __builtin_fabsf(widen(BFloat16{static_cast<unsigned short>(word >> shift)}));
    };
    return __builtin_fmaxf(magnitude(left), magnitude(right));
  };
  return to_bfloats(larger(0), larger(16)) | ((left ^ right) & 0x80008000);
}

inline unsigned bits_of_result(float value) {
  return __builtin_isnan(value) != 0 ? float_magnitude_mask : same_bits<unsigned>(value);
}

inline unsigned pick_bytes(unsigned low, unsigned high, unsigned choice) {
  const Uint64 both = Uint64{high} << 32 | low;
  unsigned picked = 0;
  for (int byte = 0; byte < 4; ++byte)
    picked |= static_cast<unsigned>(both >> 8 * (choice >> 4 * byte & 7) & 0xff) << 8 * byte;
  return picked;
}

inline unsigned add_byte_products(unsigned left, unsigned right, unsigned sum) {
  for (int shift = 0; shift < 32; shift += 8) sum += (left >> shift & 0xff) * (right >> shift & 0xff);
  return sum;
}

inline unsigned multiply_high(unsigned left, unsigned right) {
  return static_cast<unsigned>(Uint64{left} * right >> 32);
}

}  // namespace tilefly::kernels
