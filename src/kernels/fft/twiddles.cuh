// Multiplying a butterfly's values by the powers of a root of unity, from tables.
#pragma once

#include "kernels/common/primitives.cuh"
#include "kernels/fft/shape.cuh"

namespace tilefly::kernels {

/// Power p of `count` is made from powers p % group and p - p % group.
TILEFLY_INLINE constexpr int power_group(int count) {
  int group = 1;
  while (group * group < count) ++group;
  return group;
}

/// values[p] *= power(p) for p under Count, asking for few powers. With Shifted, all get `shift` as well.
template <int Count, bool Shifted, class Real, class Power>
TILEFLY_DEVICE_INLINE void multiply_by_powers(Complex<Real>* values, Complex<Real> shift, Power power) {
  constexpr int group = power_group(Count);
  Complex<Real> fine[group];
  fine[0] = shift;
  TILEFLY_UNROLL
  for (int p = 1; p < group; ++p) fine[p] = Shifted ? power(p) * shift : power(p);
  TILEFLY_UNROLL
  for (int p = Shifted ? 0 : 1; p < group; ++p) values[p] = values[p] * fine[p];
  TILEFLY_UNROLL
  for (int start = group; start < Count; start += group) {
    const Complex<Real> coarse = power(start);
    TILEFLY_UNROLL
    for (int p = 0; p < group; ++p) {
      if (start + p < Count) {
        values[start + p] = values[start + p] * (Shifted || p > 0 ? coarse * fine[p] : coarse);
      }
    }
  }
}

/// The twiddles between two stages. Row p - 1 of the table holds power p of each column's root.
template <int Count, int Columns, bool Factored, class Real>
TILEFLY_DEVICE_INLINE void twiddle_stage(Complex<Real>* values, const Complex<Real>* column) {
  const auto power = [&](int p) { return load_constant(column + (p - 1) * Columns); };
  if constexpr (Factored) {
    multiply_by_powers<Count, false>(values, {1, 0}, power);
  } else {
    TILEFLY_UNROLL
    for (int p = 1; p < Count; ++p) values[p] = values[p] * power(p);
  }
}

/// The twiddles between two passes: value p gets root number first + p * step. The table has the fine roots,
/// less 1 so that their product with a coarse root is rounded only once, and then the coarse roots.
template <int Count, Int64 Order, class Real, class Integer>
TILEFLY_DEVICE_INLINE void twiddle_pass(Complex<Real>* values, const Complex<Real>* table, Integer first,
                                        Integer step) {
  constexpr int bits = fine_bits_of(Order);
  const auto root = [&](Integer number) {
    const Complex<Real> fine = load_constant(table + (number & ((1 << bits) - 1)));
    const Complex<Real> coarse = load_constant(table + (1 << bits) + (number >> bits));
    return Complex<Real>{coarse.re + coarse.re * fine.re - coarse.im * fine.im,
                         coarse.im + coarse.re * fine.im + coarse.im * fine.re};
  };
  multiply_by_powers<Count, true>(values, root(first), [&](int p) { return root(p * step); });
}

}  // namespace tilefly::kernels
