// The four types of value, and matrices of them as the BLAS stores them.
#pragma once

#include <complex>
#include <cstdint>
#include <type_traits>

#include "base/dtype.hpp"

namespace tilefly::blas {

using ComplexFloat = std::complex<float>;
using ComplexDouble = std::complex<double>;

template <class Value>
using RealOf = decltype(std::real(Value{}));

template <class Value>
inline constexpr DType dtype_of = [] {
  const DType real = std::is_same_v<RealOf<Value>, float> ? DType::f32 : DType::f64;
  return std::is_floating_point_v<Value> ? real : complex_of(real);
}();

template <class Value>
Value value_at(const void* address) {
  return *static_cast<const Value*>(address);
}

template <class Value>
Value conjugated_if(bool condition, Value value) {
  if constexpr (std::is_floating_point_v<Value>) {
    return value;
  } else {
    return condition ? std::conj(value) : value;
  }
}

/// As Fortran multiplies. The operator of std::complex looks for infinities, which keeps loops off vectors.
template <class Value>
Value times(Value x, Value y) {
  if constexpr (std::is_floating_point_v<Value>) {
    return x * y;
  } else {
    return {x.real() * y.real() - x.imag() * y.imag(), x.real() * y.imag() + x.imag() * y.real()};
  }
}

/// A factor of 0 does not read `value`, and a real one keeps its two parts apart.
template <class Value>
Value scaled(Value factor, const Value& value) {
  if (factor == Value{}) return {};
  return std::imag(factor) == 0 ? std::real(factor) * value : times(factor, value);
}

/// Column-major. Its sizes are those of the call that it is in.
template <class Value>
struct Matrix {
  Value& operator()(std::int64_t row, std::int64_t column) const { return data[row + column * leading]; }

  /// The block that starts at an element.
  [[nodiscard]] Matrix from(std::int64_t row, std::int64_t column) const {
    return {&(*this)(row, column), leading};
  }

  [[nodiscard]] Matrix<const Value> as_input() const { return {data, leading}; }

  Value* data = nullptr;
  int leading = 1;
};

template <class Value>
Matrix<const Value> input(const void* data, int leading) {
  return {static_cast<const Value*>(data), leading};
}

template <class Value>
Matrix<Value> output(void* data, int leading) {
  return {static_cast<Value*>(data), leading};
}

}  // namespace tilefly::blas
