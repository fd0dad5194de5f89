// Butterflies between Radix real values and the Radix / 2 + 1 that fix their spectrum. Both have the sign -1.
// An even radix goes through a complex butterfly of half the size, on even and odd values as one.
#pragma once

#include "kernels/fft/butterfly.cuh"

namespace tilefly::kernels {

/// Reads the real parts of all values, and leaves the spectrum in the first Radix / 2 + 1.
template <int Radix, class Real>
TILEFLY_INLINE void butterfly_from_real(Complex<Real> (&values)[Radix]) {
  if constexpr (Radix % 2 == 1) {
    butterfly(values);
  } else {
    constexpr int half = Radix / 2;
    constexpr auto table = roots_of_order<Real, Radix>;
    Complex<Real> pairs[half];
    TILEFLY_UNROLL
    for (int j = 0; j < half; ++j) pairs[j] = {values[2 * j].re, values[2 * j + 1].re};
    butterfly(pairs);
    values[0] = {pairs[0].re + pairs[0].im, 0};
    values[half] = {pairs[0].re - pairs[0].im, 0};
    TILEFLY_UNROLL
    for (int k = 1; 2 * k < half; ++k) {
      const Complex<Real> even = scaled(pairs[k] + conjugate(pairs[half - k]), Real{0.5});
      const Complex<Real> odd =
          (pairs[k] - conjugate(pairs[half - k])) * scaled(times_minus_i(table.root[k]), Real{0.5});
      values[k] = even + odd;
      values[half - k] = conjugate(even - odd);
    }
    if constexpr (half % 2 == 0) values[half / 2] = conjugate(pairs[half / 2]);
  }
}

/// Reads the first Radix / 2 + 1 values, and leaves the result in the real parts of all.
template <int Radix, class Real>
TILEFLY_INLINE void butterfly_to_real(Complex<Real> (&values)[Radix]) {
  constexpr int half = Radix / 2;
  if constexpr (Radix % 2 == 1) {
    TILEFLY_UNROLL
    for (int k = 1; k <= half; ++k) values[Radix - k] = conjugate(values[k]);
    butterfly(values);
  } else {
    constexpr auto table = roots_of_order<Real, Radix>;
    Complex<Real> pairs[half];
    pairs[0] = {values[0].re + values[half].re, values[0].re - values[half].re};
    TILEFLY_UNROLL
    for (int k = 1; 2 * k < half; ++k) {
      const Complex<Real> even = values[k] + conjugate(values[half - k]);
      const Complex<Real> odd = (values[k] - conjugate(values[half - k])) * times_i(table.root[k]);
      pairs[k] = even + odd;
      pairs[half - k] = conjugate(even - odd);
    }
    if constexpr (half % 2 == 0) pairs[half / 2] = scaled(values[half / 2], Real{2});
    butterfly(pairs);
    TILEFLY_UNROLL
    for (int j = 0; j < half; ++j) {
      values[2 * j] = {pairs[j].re, 0};
      values[2 * j + 1] = {pairs[j].im, 0};
    }
  }
}

}  // namespace tilefly::kernels
