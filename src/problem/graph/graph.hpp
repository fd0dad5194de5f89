// An array expression, without addresses. tilefly/graph.h gives the meaning of each node.
//
// The builder leaves nothing implicit: it makes a node of every broadcast and every change of type.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <numeric>
#include <string>
#include <variant>
#include <vector>

#include "base/dtype.hpp"
#include "problem/fft_problem.hpp"
#include "problem/graph/operations.hpp"

namespace tilefly::graph {

using NodeId = std::size_t;
using Shape = std::vector<std::int64_t>;
using Strides = std::vector<std::int64_t>;  ///< In elements, and 0 where the length is 1.

// The values are those of the public TILEFLY_COMBINE_* and TILEFLY_EDGE_* constants.
enum class Combine : std::uint8_t { sum, product, minimum, maximum, argmin, argmax, last };
enum class Edge : std::uint8_t { clamp, wrap, mirror, constant };

// ==== Leaves

struct Input {
  std::size_t number = 0;  ///< Among a run's inputs.
  Strides strides{};
  std::string name{};
  bool is_host_scalar = false;  ///< Of rank 0, and on the host wherever the plan computes.
};

/// Of rank 0.
struct Constant {
  std::array<std::byte, size_of(DType::c128)> bytes{};
};

/// The vector 0, 1, 2, ...
struct Iota {};

// ==== Elementwise. The operands have the node's shape.

/// The operands have exactly the types of the operation's form.
struct Apply {
  Operation operation = Operation::add;
};

struct Cast {};

// ==== Views of the first operand

struct Slice {
  std::size_t axis = 0;
  std::int64_t start = 0;
  std::int64_t step = 1;  ///< 1 if the slice has one element.
};

/// Shapes line up at their last axes.
struct Broadcast {};

struct Transpose {
  std::vector<std::size_t> order{};  ///< The operand's axis for each of the node's.
};

struct Reshape {};

/// A second operand, of rank 0 and the node's type, is the fill of Edge::constant. No offset is over 2^56.
struct Shift {
  std::vector<std::int64_t> offsets{};
  Edge edge = Edge::clamp;
};

/// {x, indices}. Here and below, indices and offsets are i32 or i64.
struct Gather {
  std::size_t axis = 0;
};

// ==== Nodes whose elements depend on many of an operand's

/// {x, indices, values}. The values have x's type, and the shape of a Gather from x.
struct Scatter {
  std::size_t axis = 0;
  Combine combine = Combine::sum;
};

/// The operand has the node's type, unless that is an argmin or argmax. No bool is summed or multiplied.
struct Reduce {
  std::uint32_t axes = 0;  ///< Never none.
  Combine combine = Combine::sum;
};

/// {x, offsets}
struct ReduceSegments {
  std::size_t axis = 0;
  Combine combine = Combine::sum;
};

struct Scan {
  std::size_t axis = 0;
  Combine combine = Combine::sum;
  bool is_exclusive = false;
};

/// The highest of the axes is the halved one.
struct Transform {
  FftKind kind = FftKind::complex;
  std::uint32_t axes = 0;  ///< Never none.
  bool is_inverse = false;
  double scale = 1;
  std::vector<RealKind> real_kinds{};  ///< For each of the axes, already inverted.
  bool orthogonalize = false;
};

/// {signal, filter}, each of the node's rank.
struct Convolve {
  std::uint32_t axes = 0;
  std::int32_t mode = 0;  ///< TILEFLY_MODE_*
  bool correlates = false;
};

/// {a, b}, each of the node's type and rank, which is at least 2, and with its batch axes.
struct Matmul {};

using Action = std::variant<Input, Constant, Iota, Apply, Cast, Slice, Broadcast, Transpose, Reshape, Shift,
                            Gather, Scatter, Reduce, ReduceSegments, Scan, Transform, Convolve, Matmul>;

struct Node {
  Action action;
  DType type = DType::f32;  ///< Never f16 or bf16.
  Shape shape{};
  std::vector<NodeId> operands{};  ///< Earlier nodes.

  template <class... Actions>
  [[nodiscard]] bool is() const {
    return (std::holds_alternative<Actions>(action) || ...);
  }
};

/// Whether each element depends on many of an operand's. Such a node needs a kernel of its own.
inline bool is_core(const Node& node) {
  return node.is<Scatter, Reduce, ReduceSegments, Scan, Transform, Convolve, Matmul>();
}
inline bool is_strided_view(const Node& node) { return node.is<Slice, Broadcast, Transpose, Reshape>(); }

struct Output {
  NodeId node = 0;
  Strides strides{};
};

/// What is planned. Some output needs each node, and no node is empty. Any node may be an output, even twice.
///
/// A run's `arrays` are the inputs, of which some may have no node, and then the outputs.
struct Graph {
  std::vector<Node> nodes{};
  std::size_t input_count = 0;
  std::vector<Output> outputs{};
};

inline std::int64_t element_count(const Shape& shape) {
  return std::reduce(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies{});
}

constexpr bool has_axis(std::uint32_t axes, std::size_t axis) { return (axes >> axis & 1U) != 0; }

}  // namespace tilefly::graph
