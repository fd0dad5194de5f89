// Which of a graph's nodes reach memory, and which steps put them there. Every other node is computed, an
// element at a time, inside the kernel that needs it.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "problem/graph/placement.hpp"

namespace tilefly::graph {

/// One kernel, or a few that do one job.
struct Step {
  /// The reduction, scan, scatter, transform or product that the other nodes are fused into, as its prologue
  /// and epilogue. Without one the step is elementwise.
  std::optional<NodeId> core{};
  /// The node that it stores: the core, or an elementwise function of it with the same shape.
  NodeId result = 0;
  Placement destination{};
  /// A transform that the core undoes, with only elementwise nodes between them.
  std::optional<NodeId> forward{};
};

struct Fusion {
  const Graph* graph = nullptr;
  /// For each node, where it is in memory, if it is. The temporaries are numbered after the outputs.
  std::vector<std::optional<Placement>> placements{};
  std::vector<Step> steps{};
  std::size_t array_count = 0;

  [[nodiscard]] const Node& node(NodeId id) const { return graph->nodes[id]; }
};

/// Whether one kernel can run the first of these transforms, a function, and the second.
using CanFuseInverse = std::function<bool(NodeId forward, NodeId inverse)>;

/// Whether this step, a product with an epilogue, is worth having in place of the product and an elementwise
/// step. The placements of the product's operands are final.
using GainsFromEpilogue = std::function<bool(const Fusion& fusion, const Step& step)>;

Fusion fuse(const Graph& graph, const CanFuseInverse& can_fuse_inverse,
            const GainsFromEpilogue& gains_from_epilogue);

/// A node as a strided view of memory, if it is one.
std::optional<Placement> find_in_memory(const Fusion& fusion, NodeId id);

struct Members {
  std::vector<NodeId> computed;
  std::vector<NodeId> read;  ///< From memory.
};

Members members_of(const Fusion& fusion, const Step& step);

}  // namespace tilefly::graph
