// The types of a graph's values: bool, int, Int64, float, double, Complex<float> and Complex<double>.
#pragma once

#include "kernels/common/complex.cuh"
#include "kernels/graph/mathematics.cuh"

namespace tilefly::kernels {

template <class First, class Second>
inline constexpr bool is_same_type = false;
template <class Value>
inline constexpr bool is_same_type<Value, Value> = true;

template <class Value>
concept TruthValue = is_same_type<Value, bool>;
template <class Value>
concept IntegerValue = is_same_type<Value, int> || is_same_type<Value, Int64>;
template <class Value>
concept RealValue = is_same_type<Value, float> || is_same_type<Value, double>;
template <class Value>
concept ComplexValue = is_same_type<Value, Complex<float>> || is_same_type<Value, Complex<double>>;

/// The type in which an integer's arithmetic wraps round.
template <IntegerValue Integer>
using Wrapping = Conditional<sizeof(Integer) == sizeof(int), unsigned, Uint64>;

/// Infinite for a real type.
template <class Value>
TILEFLY_INLINE Value highest_value() {
  if constexpr (RealValue<Value>) {
    return mathematics::infinity<Value>();
  } else if constexpr (IntegerValue<Value>) {
    return static_cast<Value>(~Wrapping<Value>{0} >> 1);
  } else {
    return true;
  }
}

template <class Value>
TILEFLY_INLINE Value lowest_value() {
  if constexpr (RealValue<Value>) {
    return -highest_value<Value>();
  } else if constexpr (IntegerValue<Value>) {
    return ~highest_value<Value>();
  } else {
    return false;
  }
}

}  // namespace tilefly::kernels
