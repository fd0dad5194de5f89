// What a tilefly_graph is, and what a graph's plan has beyond other plans.
#pragma once

#include <tilefly/graph.h>

#include <string>
#include <vector>

#include "api/plans/plan.hpp"
#include "graph/graph_plan.hpp"
#include "problem/graph/builder.hpp"

namespace tilefly::api {

/// An input or an output, as it was described.
struct GraphArray {
  std::string name;
  tilefly_array view{};  ///< Its data is only compared with other addresses.
  Location location{};   ///< Without its name. It has no meaning for an empty array.

  [[nodiscard]] bool is_host_scalar() const { return view.rank == 0 && !location.on_device; }
};

/// One of the pointers that a run looks at.
struct GraphOperand {
  std::string name;
  Operand operand{};         ///< Its name points to the one above.
  std::size_t position = 0;  ///< In tilefly_run's `inputs` or `outputs`.
  std::size_t array = 0;     ///< In Run::arrays.
  bool is_output = false;
};

/// The extremes of some node's indices are two hidden outputs, which come after all others.
struct IndexCheck {
  graph::NodeId node = 0;  ///< The builder's.
  graph::IndexRange range{};
  std::size_t extremes = 0;  ///< Among the hidden outputs: the minimum, and then the maximum.
};

struct PlannedGraph {
  graph::Extract extract{};
  std::vector<graph::Group> groups{};
  std::vector<GraphOperand> operands{};  ///< The inputs first.
  bool checks_indices = false;
  std::vector<IndexCheck> checks{};
  std::size_t hidden_outputs = 0;  ///< Each is one i64.
};

/// `name` is the argument's. Throws invalid unless the graph has this node.
graph::NodeId node_in(const graph::Builder& builder, const std::string& name, tilefly_node node);

inline tilefly_node handle_of(graph::NodeId id) { return static_cast<tilefly_node>(id + 1); }

/// Checks an array by itself, and finds where it is.
GraphArray graph_array(std::string name, const tilefly_array* array, std::uint32_t allowed_flags);

graph::Strides strides_of(const tilefly_array& array);

/// tilefly_plan_graph, whole.
std::unique_ptr<tilefly_plan> plan_graph(const tilefly_graph& graph, std::span<const tilefly_node> results,
                                         const tilefly_array* outputs, std::uint32_t flags,
                                         const tilefly_options* options);

/// `form` is a TILEFLY_PRINT_* value.
std::string print_graph(const tilefly_plan& plan, std::int32_t form);

struct PlacedOperand {
  const Operand* operand;
  const void* address;
  bool is_written;
};

/// Throws invalid if one that is written is found to share memory with any other.
void check_all_apart(std::vector<PlacedOperand> operands);

}  // namespace tilefly::api

struct tilefly_graph {
  tilefly::graph::Builder builder;
  std::vector<tilefly::api::GraphArray> inputs;
};
