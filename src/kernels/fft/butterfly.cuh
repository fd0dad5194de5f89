// Small transforms in registers, shared by the GPU's kernels and the CPU's engine. Every index is a constant
// once the loops are unrolled, so the reorderings cost nothing.
#pragma once

#include "kernels/fft/constant_roots.cuh"

namespace tilefly::kernels {

/// The type of one lane: Real itself, unless it is a compiler's vector.
template <class Real>
struct LaneOf {
  using Type = Real;
};

template <class Real>
  requires requires(Real vector) { vector[0]; }
struct LaneOf<Real> {
  using Type = Conditional<sizeof(Real{}[0]) == sizeof(float), float, double>;
};

TILEFLY_INLINE constexpr int least_prime_factor(int value) {
  int factor = 2;
  while (value % factor != 0) ++factor;
  return factor;
}

/// How a composite radix splits: into coprime parts if it can, since those need no twiddles between them.
TILEFLY_INLINE constexpr int first_part_of(int radix) {
  const int prime = least_prime_factor(radix);
  int power = prime;
  while (radix % (power * prime) == 0) power *= prime;
  if (power < radix) return power;
  if (prime == 2 && radix >= 64) return 8;
  return prime == 2 && radix >= 8 ? 4 : prime;
}

/// value * root, where root is exp(-2 pi i index / order). Multiples of an eighth turn take less work.
template <class Real, class Scalar>
TILEFLY_INLINE Complex<Real> rotated(Complex<Real> value, int index, int order, Complex<Scalar> root) {
  if (8 * index % order != 0) return value * root;
  const int eighths = 8 * index / order;
  if (eighths % 2 == 1) {
    value = scaled(value + times_minus_i(value), root.re < 0 ? -root.re : root.re);
  }
  if (eighths % 4 >= 2) value = times_minus_i(value);
  return eighths >= 4 ? Complex<Real>{-value.re, -value.im} : value;
}

template <int Radix, class Real>
TILEFLY_INLINE void butterfly(Complex<Real> (&values)[Radix]);

/// An odd prime: values j and Radix - j enter only as their sum and difference, which halves the products.
template <int Radix, class Real>
TILEFLY_INLINE void prime_butterfly(Complex<Real> (&values)[Radix]) {
  constexpr auto table = roots_of_order<typename LaneOf<Real>::Type, Radix>;
  constexpr int half = Radix / 2;
  const Complex<Real> first = values[0];
  Complex<Real> sums[half];
  Complex<Real> differences[half];
  TILEFLY_UNROLL
  for (int j = 1; j <= half; ++j) {
    sums[j - 1] = values[j] + values[Radix - j];
    differences[j - 1] = values[j] - values[Radix - j];
    values[0] = values[0] + sums[j - 1];
  }
  TILEFLY_UNROLL
  for (int k = 1; k <= half; ++k) {
    Complex<Real> even = first + scaled(sums[0], table.root[k].re);
    Complex<Real> odd = scaled(differences[0], table.root[k].im);
    TILEFLY_UNROLL
    for (int j = 2; j <= half; ++j) {
      even = even + scaled(sums[j - 1], table.root[j * k % Radix].re);
      odd = odd + scaled(differences[j - 1], table.root[j * k % Radix].im);
    }
    values[k] = even + times_i(odd);
    values[Radix - k] = even - times_i(odd);
  }
}

/// Columns of First values, then rows of Second. Coprime parts use Good and Thomas's index maps.
template <int First, int Second, class Real>
TILEFLY_INLINE void composite_butterfly(Complex<Real> (&values)[First * Second]) {
  constexpr int radix = First * Second;
  constexpr bool coprime = Second % least_prime_factor(First) != 0;
  Complex<Real> rows[First][Second];
  TILEFLY_UNROLL
  for (int j = 0; j < Second; ++j) {
    Complex<Real> column[First];
    TILEFLY_UNROLL
    for (int i = 0; i < First; ++i) column[i] = values[(i * Second + j * (coprime ? First : 1)) % radix];
    butterfly(column);
    TILEFLY_UNROLL
    for (int i = 0; i < First; ++i) rows[i][j] = column[i];
    if constexpr (!coprime) {
      constexpr auto table = roots_of_order<typename LaneOf<Real>::Type, radix>;
      TILEFLY_UNROLL
      for (int i = 1; i < First; ++i) rows[i][j] = rotated(column[i], i * j, radix, table.root[i * j]);
    }
  }
  TILEFLY_UNROLL
  for (int i = 0; i < First; ++i) butterfly(rows[i]);
  TILEFLY_UNROLL
  for (int k = 0; k < radix; ++k) values[k] = rows[k % First][coprime ? k % Second : k / First];
}

/// The forward transform of Radix values, in place and in order.
template <int Radix, class Real>
TILEFLY_INLINE void butterfly(Complex<Real> (&values)[Radix]) {
  if constexpr (Radix == 2) {
    const Complex<Real> first = values[0];
    values[0] = first + values[1];
    values[1] = first - values[1];
  } else if constexpr (Radix > 2) {
    if constexpr (least_prime_factor(Radix) == Radix) {
      prime_butterfly(values);
    } else {
      composite_butterfly<first_part_of(Radix), Radix / first_part_of(Radix)>(values);
    }
  }
}

}  // namespace tilefly::kernels
