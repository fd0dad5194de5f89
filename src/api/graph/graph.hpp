// What a tilefly_graph is, and what a graph's plan has beyond other plans.
#pragma once

#include <tilefly/graph.h>

#include <deque>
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

struct PlannedGraph {
  graph::Extract extract{};
  std::vector<graph::Group> groups{};
  std::deque<std::string> names{};  ///< Those that the plan's arrays point to.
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

}  // namespace tilefly::api

struct tilefly_graph {
  tilefly::graph::Builder builder;
  std::vector<tilefly::api::GraphArray> inputs;
};
