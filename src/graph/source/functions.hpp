// The generated part of a kernel: a graph's nodes as functions of an element's place.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gpu/kernel.hpp"
#include "gpu/source.hpp"
#include "graph/fusion/fusion.hpp"
#include "graph/source/words.hpp"
#include "kernels/graph/bindings.cuh"
#include "planner/plan.hpp"
#include "problem/fused_function.hpp"

namespace tilefly::graph {

/// How a kernel names an element: by a few numbers, each of which runs over some of the node's axes, given
/// from the slowest to the fastest. Each axis is in one digit. A digit may have none, and is then always 0.
using Digits = std::vector<std::vector<std::size_t>>;

/// One digit: the element's place in row-major order.
Digits flat_digits(const Shape& shape);

/// Sets the words that a kernel's functions read, from Run::arrays.
using Binder = std::function<void(const Run&, kernels::Bindings&)>;

using gpu::device_type;

class Evaluator;

/// The functions of one step, at most three. Each is a struct of the given name, with
///
///     using Value = ...;  // The node's type.
///     using Index = ...;  // `unsigned` if the node has under 2^31 elements, else Uint64.
///
/// and the static function that is shown below. A kernel calls it only for elements that exist. It is a
/// template on `bool Aligned = false`, which may be set where `is_aligned(bindings)`, to move complex values
/// whole, and on `bool Streamed = false`, which has L2 evict first what is read or written only once.
class Functions {
 public:
  explicit Functions(const Fusion& fusion) : fusion_(&fusion) {}

  /// `Value load(const Bindings&, Index digits...)` gives an element of the node. One that is placed in the
  /// array `destination` is computed, not read.
  FunctionPointer add_load(std::string_view name, NodeId node, const Digits& digits,
                           std::optional<std::size_t> destination = std::nullopt);

  /// `void store(const Bindings&, Value, Index digits...)` takes an element of the step's core, and stores
  /// the step's result.
  FunctionPointer add_store(std::string_view name, const Step& step, const Digits& digits);

  /// `Value apply(const Bindings&, Value, Index digits...)` takes an element of the transform `from` as the
  /// FFT kernel has it, and gives that of `to`, which has the same type and shape.
  FunctionPointer add_middle(std::string_view name, NodeId from, NodeId to, const Digits& digits);

  /// It includes what it needs, and opens the namespace tilefly::kernels with a using-directive.
  [[nodiscard]] std::string text() const;
  [[nodiscard]] Binder binder() const;

  /// Of the largest array that the loads read: how many elements of it a step along each of the loaded
  /// node's axes moves by. Dense strides if they read none. A kernel lays neighbouring threads along the
  /// least.
  [[nodiscard]] static Strides memory_strides(const Fusion& fusion, NodeId node,
                                              std::optional<std::size_t> destination = std::nullopt);

 private:
  FunctionPointer add(const Evaluator& evaluator, std::string source);

  const Fusion* fusion_;
  std::string text_;
  Words words_;
};

}  // namespace tilefly::graph
