// The ways in which reductions, scans and scatters combine two values. Each is commutative, and its identity
// is also its result for no values at all.
#pragma once

#include "kernels/graph/operations.cuh"

namespace tilefly::kernels::inline combiners {  // The matrix kernels have a Product too.

struct Sum {
  template <class Value>
  TILEFLY_INLINE static Value identity() {
    return Value{};
  }
  template <class Value>
  TILEFLY_INLINE static Value apply(Value x, Value y) {
    return operations::add(x, y);
  }
};

struct Product {
  template <class Value>
  TILEFLY_INLINE static Value identity() {
    return operations::cast<Value>(1);
  }
  template <class Value>
  TILEFLY_INLINE static Value apply(Value x, Value y) {
    return operations::multiply(x, y);
  }
};

struct Minimum {
  template <class Value>
  TILEFLY_INLINE static Value identity() {
    return highest_value<Value>();
  }
  template <class Value>
  TILEFLY_INLINE static Value apply(Value x, Value y) {
    return operations::minimum(x, y);
  }
};

struct Maximum {
  template <class Value>
  TILEFLY_INLINE static Value identity() {
    return lowest_value<Value>();
  }
  template <class Value>
  TILEFLY_INLINE static Value apply(Value x, Value y) {
    return operations::maximum(x, y);
  }
};

}  // namespace tilefly::kernels::inline combiners
