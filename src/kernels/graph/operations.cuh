// A function for each row of TILEFLY_OPERATIONS, and `cast`. The interpreter and the generated kernels both
// call these. Here are those that are alike for several kinds of value.
#pragma once

#include "kernels/graph/complex_operations.cuh"
#include "kernels/graph/integer_operations.cuh"
#include "kernels/graph/real_operations.cuh"

namespace tilefly::kernels::operations {

template <class Value>
TILEFLY_INLINE Value conjugate(Value x) {
  return x;
}

template <class Value>
TILEFLY_INLINE Value real(Value x) {
  return x;
}

template <class Value>
TILEFLY_INLINE Value imaginary(Value /*x*/) {
  return 0;
}

template <class Value>
TILEFLY_INLINE Value add(Value x, Value y) {
  return x + y;
}

template <class Value>
TILEFLY_INLINE Value subtract(Value x, Value y) {
  return x - y;
}

template <class Value>
TILEFLY_INLINE Value multiply(Value x, Value y) {
  return x * y;
}

template <class Value>
TILEFLY_INLINE bool equal(Value x, Value y) {
  return x == y;
}

template <class Value>
TILEFLY_INLINE bool not_equal(Value x, Value y) {
  return !equal(x, y);
}

template <class Value>
TILEFLY_INLINE bool less(Value x, Value y) {
  return x < y;
}

template <class Value>
TILEFLY_INLINE bool less_equal(Value x, Value y) {
  return x <= y;
}

template <class Value>
TILEFLY_INLINE Value select(bool condition, Value x, Value y) {
  return condition ? x : y;
}

/// As TILEFLY_OP_CAST. An index of any integer type may be cast too.
template <class To, class From>
TILEFLY_INLINE To cast(From x) {
  if constexpr (TruthValue<To>) {
    return not_equal(x, From{});
  } else if constexpr (ComplexValue<To>) {
    using Real = decltype(To::re);
    return {static_cast<Real>(real(x)), static_cast<Real>(imaginary(x))};
  } else if constexpr (IntegerValue<To> && RealValue<From>) {
    const From limit = -static_cast<From>(lowest_value<To>());  // Unlike the highest value, this is exact.
    if (absolute(x) < limit) return static_cast<To>(x);
    return x > 0 ? highest_value<To>() : x < 0 ? lowest_value<To>() : 0;
  } else {
    return static_cast<To>(x);
  }
}

}  // namespace tilefly::kernels::operations
