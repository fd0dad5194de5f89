// The end of every product: c = alpha sum + beta c, stored through an epilogue.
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

/// An epilogue reads and writes c, given the place of an output. It stores each output within c once.
/// fused_store.cuh has the other one.
template <class Element>
struct NoEpilogue {
  using Output = Element;
  static constexpr bool is_plain = true;
  static constexpr bool maps_in_place = false;

  TILEFLY_INLINE Widened<Element> old(const Element* place) const { return widen(*place); }
  TILEFLY_INLINE void store(Widened<Element> result, Element* place) const { narrow(result, *place); }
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

/// Turns sums into results: `place(index)` is the old output's, for each index that is `wanted`. No store
/// comes between the loads, so they are all in flight at once.
template <class Value, int Count, class Wanted, class Place, class Epilogue>
TILEFLY_INLINE void apply_factors(Value (&sums)[Count], Factors<Value> factors, Wanted wanted, Place place,
                                  const Epilogue& epilogue) {
  TILEFLY_UNROLL
  for (Value& sum : sums) sum = times_factor(sum, factors.alpha);
  if (is_zero(factors.beta)) return;
  TILEFLY_UNROLL
  for (int index = 0; index < Count; ++index) {
    const Value old = wanted(index) ? epilogue.old(place(index)) : Value{};
    sums[index] = sums[index] + times_factor(old, factors.beta);
  }
}

template <class Value, int Count, class Wanted, class Place, class Epilogue>
TILEFLY_INLINE void store_results(const Value (&results)[Count], Wanted wanted, Place place,
                                  const Epilogue& epilogue) {
  TILEFLY_UNROLL
  for (int index = 0; index < Count; ++index) {
    if (wanted(index)) epilogue.store(results[index], place(index));
  }
}

template <class Value, class Output, class Epilogue = NoEpilogue<Output>>
TILEFLY_INLINE void update_output(Output* place, Value sum, Factors<Value> factors,
                                  const Epilogue& epilogue = {}) {
  Value result = times_factor(sum, factors.alpha);
  if (!is_zero(factors.beta)) result = result + times_factor(epilogue.old(place), factors.beta);
  epilogue.store(result, place);
}

}  // namespace tilefly::kernels
