// Roots of unity as compile-time constants. Device code has no long double, so they are summed in pairs of
// doubles, which makes them correctly rounded in double precision.
#pragma once

#include "kernels/common/complex.cuh"

namespace tilefly::kernels {

/// The unevaluated sum high + low.
struct DoubleDouble {
  double high;
  double low;
};

TILEFLY_INLINE constexpr DoubleDouble exact_sum(double left, double right) {
  const double sum = left + right;
  const double part = sum - left;
  return {sum, (left - (sum - part)) + (right - part)};
}

TILEFLY_INLINE constexpr DoubleDouble exact_product(double left, double right) {
  constexpr double splitter = 134217729;  // 2^27 + 1 leaves 26 bits in the upper part.
  const double left_upper = left * splitter - (left * splitter - left);
  const double right_upper = right * splitter - (right * splitter - right);
  const double left_lower = left - left_upper;
  const double right_lower = right - right_upper;
  const double product = left * right;
  const double cross =
      left_upper * right_upper - product + left_upper * right_lower + left_lower * right_upper;
  return {product, cross + left_lower * right_lower};
}

TILEFLY_INLINE constexpr DoubleDouble operator+(DoubleDouble left, DoubleDouble right) {
  const DoubleDouble sum = exact_sum(left.high, right.high);
  return exact_sum(sum.high, sum.low + left.low + right.low);
}

TILEFLY_INLINE constexpr DoubleDouble operator*(DoubleDouble left, DoubleDouble right) {
  const DoubleDouble product = exact_product(left.high, right.high);
  return exact_sum(product.high, product.low + left.high * right.low + left.low * right.high);
}

TILEFLY_INLINE constexpr DoubleDouble ratio(double numerator, double denominator) {
  const double quotient = numerator / denominator;
  const DoubleDouble back = exact_product(quotient, denominator);
  return {quotient, (numerator - back.high - back.low) / denominator};
}

/// exp(-2 pi i index / order), for an index that is not negative.
TILEFLY_INLINE constexpr Complex<double> constant_root(int index, int order) {
  constexpr DoubleDouble half_pi{1.5707963267948966, 6.123233995736766e-17};
  constexpr int last_term = 26;  // (pi/2)^27 / 27! is under 2^-75.
  const int quarters = index % order * 4;
  const DoubleDouble angle = half_pi * ratio(quarters % order, order);
  DoubleDouble term{1, 0};
  DoubleDouble cosine = term;
  DoubleDouble sine{0, 0};
  for (int power = 1; power < last_term; power += 2) {
    term = term * angle * ratio(1, power);
    sine = sine + term;
    term = term * angle * ratio(-1, power + 1);
    cosine = cosine + term;
  }
  Complex<double> root{cosine.high, -sine.high};
  for (int turn = 0; turn < quarters / order; ++turn) root = times_minus_i(root);
  return root;
}

template <class Scalar, int Order>
struct RootTable {
  Complex<Scalar> root[Order];
};

template <class Scalar, int Order>
TILEFLY_INLINE constexpr RootTable<Scalar, Order> root_table() {
  RootTable<Scalar, Order> table{};
  for (int index = 0; 2 * index <= Order; ++index) {
    const Complex<double> root = constant_root(index, Order);
    table.root[index] = {static_cast<Scalar>(root.re), static_cast<Scalar>(root.im)};
    table.root[(Order - index) % Order] = conjugate(table.root[index]);
  }
  return table;
}

/// Evaluated once for each order. Copy it into a constexpr local to use it in device code.
template <class Scalar, int Order>
inline constexpr RootTable<Scalar, Order> roots_of_order = root_table<Scalar, Order>();

}  // namespace tilefly::kernels
