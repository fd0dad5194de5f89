// Where a node's elements lie during a run.
#pragma once

#include <optional>
#include <span>

#include "problem/graph/graph.hpp"
#include "problem/problem.hpp"

namespace tilefly::graph {

struct Placement {
  std::size_t array = 0;    ///< Among a run's arrays.
  std::int64_t offset = 0;  ///< In elements.
  Strides strides{};
};

/// Contiguous and row-major.
Strides dense_strides(const Shape& shape);

/// A node as a view of its first operand's memory. Nothing unless strides can express it.
std::optional<Placement> view_of(const Node& node, const Shape& operand_shape, const Placement& operand);

/// A Transform, Convolve or Matmul as the planner knows it.
struct Child {
  Problem problem;
  std::int64_t filter_shift = 0;  ///< In elements, from a filter's first to the one that a run points at.
};

/// `strides` are those of each operand, and then the node's own.
Child child_of(const std::vector<Node>& nodes, NodeId id, std::span<const Strides> strides);

}  // namespace tilefly::graph
