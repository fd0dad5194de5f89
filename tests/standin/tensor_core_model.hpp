// The arithmetic of Hopper's tensor cores on half-precision inputs. The 16 products and the old sum are
// exact, and are cut off 25 bits below the largest of them. Their total is cut off to single precision.
#pragma once

#include "kernels/gemm/elements.cuh"

namespace tilefly::standin {

/// 16 deep. A line has 8 values in 16 bytes, and the other 8 `depth_pitch` bytes further on.
struct HalfMatrix {
  const char* start;
  int depth_pitch;
};

inline const float* values_of_halves() {
  static float values[1 << 16];
  if (values[1] == 0) {
    for (unsigned bits = 0; bits < 1U << 16; ++bits) {
      values[bits] = kernels::widen(kernels::Float16{static_cast<unsigned short>(bits)});
    }
  }
  return values;
}

// Four sums at a time, and unchecked, since nearly all of a split product's test time is spent here.
using FourFloats [[gnu::vector_size(16)]] = float;
using FourInts [[gnu::vector_size(16)]] = int;
inline constexpr int tensor_depth = 16;

[[gnu::no_sanitize("address", "undefined")]] inline FourFloats truncated_total(
    const FourFloats (&terms)[tensor_depth + 1]) {
  constexpr int exponent_bits = 0x7f800000;
  FourFloats unit = {0x1p-100F, 0x1p-100F, 0x1p-100F, 0x1p-100F};
  for (const FourFloats& term : terms) {
    const auto power = reinterpret_cast<FourFloats>(reinterpret_cast<FourInts>(term) & exponent_bits);
    unit = power > unit ? power : unit;
  }
  unit *= 0x1p-25F;
  const FourFloats inverse = 1 / unit;
  FourInts total{};
  for (const FourFloats& term : terms) total += __builtin_convertvector(term * inverse, FourInts);
  const FourFloats nearest = __builtin_convertvector(total, FourFloats);
  const FourInts excess = __builtin_convertvector(nearest, FourInts) - total;
  // A true comparison is -1, and one less in a float's bits is one step toward zero.
  const FourInts step = total > 0 ? excess > 0 : excess < 0;
  return reinterpret_cast<FourFloats>(reinterpret_cast<FourInts>(nearest) + step) * unit;
}

/// Adds to the `count` sums of a thread its part of the product of a's lines, 16 for each warp, with twice
/// `count` of b's.
[[gnu::no_sanitize("address", "undefined")]] inline void add_tensor_product(float* sums, int count,
                                                                            HalfMatrix a, HalfMatrix b,
                                                                            int thread) {
  constexpr int line_halves = 8;
  const float* const values = values_of_halves();
  const auto* const rows =
      reinterpret_cast<const unsigned short*>(a.start) + (thread / 32 * 16 + thread % 32 / 4) * line_halves;
  const auto* columns = reinterpret_cast<const unsigned short*>(b.start) + thread % 4 * 2 * line_halves;
  FourFloats left[tensor_depth];
  for (int depth = 0; depth < tensor_depth; ++depth) {
    const auto* const at = rows + depth / line_halves * a.depth_pitch / 2 + depth % line_halves;
    left[depth] =
        FourFloats{values[at[0]], values[at[0]], values[at[8 * line_halves]], values[at[8 * line_halves]]};
  }
  for (int first = 0; first < count; first += 4, columns += 8 * line_halves) {
    FourFloats terms[tensor_depth + 1];
    for (int depth = 0; depth < tensor_depth; ++depth) {
      const auto* const at =
          columns + (depth < line_halves ? depth : b.depth_pitch / 2 + depth - line_halves);
      const float even = values[at[0]];
      const float odd = values[at[line_halves]];
      terms[depth] = left[depth] * FourFloats{even, odd, even, odd};
    }
    __builtin_memcpy(&terms[tensor_depth], sums + first, sizeof(FourFloats));
    const FourFloats total = truncated_total(terms);
    __builtin_memcpy(sums + first, &total, sizeof total);
  }
}

}  // namespace tilefly::standin
