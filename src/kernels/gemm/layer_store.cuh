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

  /// See FusedStore::maps_in_place.
  TILEFLY_DEVICE_INLINE static Value term_of_row(const Bindings& bindings, Index offset) {
    if constexpr (HasBias) {
      const auto layer = value_at<LayerArguments, 0>(bindings);
      // The quotient is at most 1 too small.
      const unsigned rest = offset - multiply_high(offset, layer.reciprocal) * layer.leading;
      const unsigned row = rest < rest - layer.leading ? rest : rest - layer.leading;
      return read<false>(static_cast<const Value*>(layer.bias) + row);
    }
    return Value{};
  }

  TILEFLY_DEVICE_INLINE static Value mapped(const Bindings& bindings, Value sum, Value bias, Index offset) {
    if constexpr (HasAddend) {
      const auto layer = value_at<LayerArguments, 0>(bindings);
      if (const auto beta = value_of<Value>(layer.beta); !is_zero(beta))
        sum = sum + times_factor(read<false>(static_cast<const Value*>(layer.addend) + offset), beta);
    }
    return activated<Kind>(HasBias ? sum + bias : sum);
  }

  template <bool Aligned = false, bool Streamed = false>
  TILEFLY_DEVICE_INLINE static void store(const Bindings& bindings, Value sum, Index offset) {
    write<false>(static_cast<Value*>(bindings.out) + offset,
                 mapped(bindings, sum, term_of_row(bindings, offset), offset));
  }
};

}  // namespace tilefly::kernels
