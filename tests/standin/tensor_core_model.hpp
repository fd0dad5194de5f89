// The arithmetic of Hopper's tensor cores. On 16-bit floats, the 16 products and the old sum are
// exact, and are cut off 25 bits below the largest of them. Their total is cut off to single precision.
#pragma once

#include "kernels/gemm/elements.cuh"

namespace tilefly::standin {

/// 32 bytes deep. A line has 16 of them next to the following line's, and the others `depth_pitch` bytes
/// further on.
struct CoreMatrices {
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
  FourFloats plainly{};
  for (const FourFloats& term : terms) {
    plainly += term;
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
  const auto is_finite = (reinterpret_cast<FourInts>(plainly) & exponent_bits) != exponent_bits;
  return is_finite ? reinterpret_cast<FourFloats>(reinterpret_cast<FourInts>(nearest) + step) * unit
                   : plainly;
}

/// Adds to the `count` sums of a thread its part of the product of a's lines, 16 for each warp, with twice
/// `count` of b's.
[[gnu::no_sanitize("address", "undefined")]] inline void add_tensor_product(float* sums, int count,
                                                                            CoreMatrices a, CoreMatrices b,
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

/// The same for unsigned bytes.
[[gnu::no_sanitize("address", "undefined"), gnu::optimize("O3")]] inline void add_tensor_product(
    unsigned* sums, int count, CoreMatrices a, CoreMatrices b, int thread) {
  constexpr int line_bytes = 16;
  const auto* const rows =
      reinterpret_cast<const unsigned char*>(a.start) + (thread / 32 * 16 + thread % 32 / 4) * line_bytes;
  const auto* const columns = reinterpret_cast<const unsigned char*>(b.start) + thread % 4 * 2 * line_bytes;
  for (int index = 0; index < count; ++index) {
    const auto* const row = rows + index / 2 % 2 * 8 * line_bytes;
    const auto* const column = columns + (index / 4 * 8 + index % 2) * line_bytes;
    int sum = 0;
    for (int depth = 0; depth < line_bytes; ++depth)
      sum += row[depth] * column[depth] + row[a.depth_pitch + depth] * column[b.depth_pitch + depth];
    sums[index] += static_cast<unsigned>(sum);
  }
}

/// The same for bf16, given the thread's two lines of a, and its place among the four threads that share
/// them. The terms have more range than a float, so each sum's are scaled first.
[[gnu::no_sanitize("address", "undefined"), gnu::optimize("O2")]] inline void add_bfloat_product(
    float* sums, int count, const unsigned (&rows)[2][8], CoreMatrices b, int place) {
  const auto value = [](const void* line, int depth) -> double {
    return __builtin_bit_cast(float, unsigned{static_cast<const unsigned short*>(line)[depth]} << 16);
  };
  for (int first = 0; first < count; first += 4) {
    FourFloats terms[tensor_depth + 1];
    double scales[4];
    for (int index = 0; index < 4; ++index) {
      const char* const column = b.start + (2 * first + 2 * place + index % 2) * 16;
      double exact[tensor_depth + 1];
      double largest = 0x1p-300;
      for (int depth = 0; depth <= tensor_depth; ++depth) {
        exact[depth] = depth == tensor_depth ? sums[first + index]
                                             : value(rows[index / 2], depth) *
                                                   value(column + depth / 8 * b.depth_pitch, depth % 8);
        largest = __builtin_fabs(exact[depth]) > largest ? __builtin_fabs(exact[depth]) : largest;
      }
      scales[index] =
          largest > 0x1p300
              ? 0x1p300
              : __builtin_bit_cast(double, __builtin_bit_cast(unsigned long long, largest) >> 52 << 52);
      const double inverse = 1 / scales[index];
      for (int depth = 0; depth <= tensor_depth; ++depth)
        terms[depth][index] = static_cast<float>(exact[depth] * inverse);
    }
    const FourFloats total = truncated_total(terms);
    for (int index = 0; index < 4; ++index)
      sums[first + index] = static_cast<float>(total[index] * scales[index]);
  }
}

}  // namespace tilefly::standin
