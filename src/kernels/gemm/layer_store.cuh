// A product's Store, as in copy/operand.cuh, for c = activation(sum + beta addend + bias).
#pragma once

#include "kernels/gemm/layer_arguments.cuh"
#include "kernels/gemm/packed_words.cuh"
#include "kernels/gemm/update.cuh"
#include "kernels/graph/access.cuh"

namespace tilefly::kernels {

/// GELU is the approximation with tanh, as in cuBLASLt.
template <Activation Kind, class Value>
TILEFLY_DEVICE_INLINE Value activated(Value value) {
  if constexpr (Kind == Activation::relu) {
    return operations::maximum(value, Value{0});
  } else if constexpr (Kind == Activation::gelu) {
    constexpr auto root_of_two_over_pi = static_cast<Value>(0.7978845608028654);
    constexpr auto cubic = static_cast<Value>(0.044715);
    return value / 2 * (1 + operations::tanh(root_of_two_over_pi * value * (1 + cubic * value * value)));
  } else {
    return value;
  }
}

template <class Element, bool HasAddend, bool HasBias, Activation Kind>
struct LayerStore {
  using Value = Element;
  using Index = Conditional<HasBias, unsigned, Int64>;

  TILEFLY_DEVICE_INLINE static bool is_aligned(const Bindings& /*bindings*/) { return false; }

  template <bool Aligned = false, bool Streamed = false>
  TILEFLY_DEVICE_INLINE static void store(const Bindings& bindings, Value value, Index offset) {
    const auto layer = value_at<LayerArguments, 0>(bindings);
    if constexpr (HasAddend) {
      if (const auto beta = value_of<Value>(layer.beta); !is_zero(beta))
        value = value + times_factor(read<false>(static_cast<const Value*>(layer.addend) + offset), beta);
    }
    if constexpr (HasBias) {
      // The quotient is at most 1 too small.
      const unsigned rest = offset - multiply_high(offset, layer.reciprocal) * layer.leading;
      const unsigned row = rest < rest - layer.leading ? rest : rest - layer.leading;
      value += read<false>(static_cast<const Value*>(layer.bias) + row);
    }
    write<false>(static_cast<Value*>(bindings.out) + offset, activated<Kind>(value));
  }
};

}  // namespace tilefly::kernels
