// The end of every product: c = epilogue(alpha sum + beta c).
#pragma once

#include "kernels/gemm/arguments.cuh"
#include "kernels/gemm/elements.cuh"

namespace tilefly::kernels {

template <class Value>
TILEFLY_INLINE Value value_of(const Scalar& scalar) {
  if (scalar.address != nullptr) {
    return conjugate_if(scalar.conjugate, *static_cast<const Value*>(scalar.address));
  }
  if constexpr (parts_of<Value> == 2) {
    using Real = decltype(Value::re);
    return {static_cast<Real>(scalar.value.re), static_cast<Real>(scalar.value.im)};
  } else {
    return static_cast<Value>(scalar.value.re);
  }
}

/// The place of an output among those of one launch.
struct OutputIndex {
  Int64 member;
  Int64 row;
  Int64 column;
};

/// An epilogue names the type of c's elements, and maps each result to the value that is rounded and stored.
/// It is called once for each output within c, so it may read and write further arrays. This one adds
/// nothing.
template <class Element>
struct NoEpilogue {
  using Output = Element;

  template <class Value>
  TILEFLY_INLINE Value operator()(Value result, OutputIndex /*index*/) const {
    return result;
  }
};

template <class Value>
struct Factors {
  Value alpha;
  Value beta;
};

/// An empty sum adds nothing, even if alpha is not finite.
template <class Value>
TILEFLY_INLINE Factors<Value> factors_of(const Product& product) {
  return {product.depth == 0 ? Value{} : value_of<Value>(product.alpha), value_of<Value>(product.beta)};
}

template <class Output>
TILEFLY_INLINE Output* output_at(const Product& product, Int64 row, Int64 column) {
  return static_cast<Output*>(product.c) + row * product.c_row_stride + column * product.c_column_stride;
}

/// Turns sums into results: `*place(index)` is the old output, for each index that is `wanted`. No store
/// comes between the loads, so they are all in flight at once.
template <class Value, int Count, class Wanted, class Place>
TILEFLY_INLINE void apply_factors(Value (&sums)[Count], Factors<Value> factors, Wanted wanted, Place place) {
  TILEFLY_UNROLL
  for (Value& sum : sums) sum = times_factor(sum, factors.alpha);
  if (is_zero(factors.beta)) return;
  TILEFLY_UNROLL
  for (int index = 0; index < Count; ++index) {
    const Value old = wanted(index) ? widen(*place(index)) : Value{};
    sums[index] = sums[index] + times_factor(old, factors.beta);
  }
}

template <class Value, int Count, class Wanted, class Index, class Epilogue>
TILEFLY_INLINE void apply_epilogue(Value (&results)[Count], Wanted wanted, Index index_of,
                                   const Epilogue& epilogue) {
  TILEFLY_UNROLL
  for (int index = 0; index < Count; ++index) {
    if (wanted(index)) results[index] = epilogue(results[index], index_of(index));
  }
}

/// Even an empty loop over `wanted` would cost the plain kernels registers.
template <class Value, int Count, class Wanted, class Index, class Output>
TILEFLY_INLINE void apply_epilogue(Value (& /*results*/)[Count], Wanted /*wanted*/, Index /*index_of*/,
                                   const NoEpilogue<Output>& /*epilogue*/) {}

template <class Value, int Count, class Wanted, class Place>
TILEFLY_INLINE void store_results(const Value (&results)[Count], Wanted wanted, Place place) {
  TILEFLY_UNROLL
  for (int index = 0; index < Count; ++index) {
    if (wanted(index)) narrow(results[index], *place(index));
  }
}

template <class Value, class Output, class Epilogue = NoEpilogue<Output>>
TILEFLY_INLINE void update_output(Output& output, Value sum, Factors<Value> factors,
                                  const Epilogue& epilogue = {}, OutputIndex index = {}) {
  Value result = times_factor(sum, factors.alpha);
  if (!is_zero(factors.beta)) result = result + times_factor(widen(output), factors.beta);
  narrow(epilogue(result, index), output);
}

}  // namespace tilefly::kernels
