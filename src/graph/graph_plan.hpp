// A graph's plan, and the three ways to make one. Its runs take their addresses in Run::arrays.
#pragma once

#include <string>
#include <vector>

#include "planner/planner.hpp"
#include "problem/graph/graph.hpp"

namespace tilefly::graph {

/// A graph is no problem of the planner's. It asks the planner for its transforms and products.
struct Context {
  Solvers solvers;
  Target target;  ///< One with a device needs a DeviceScope.
  Effort effort = Effort::estimate;
};

/// Nodes that are computed together. One that costs nothing to repeat, such as a view, may be in several.
struct Group {
  std::string solvers;  ///< As by solver_names.
  std::vector<NodeId> nodes;
};

struct GraphPlan {
  Plan plan;
  std::vector<Group> groups;  ///< In the order in which they run.
};

/// Place::cpu: node by node.
GraphPlan interpret(const Graph& graph, const Context& context);

/// Place::gpu. Throws unsupported if it needs NVRTC and there is none, and no_memory if the target allows too
/// little workspace.
GraphPlan compile(const Graph& graph, const Context& context);

/// Place::staged.
GraphPlan stage(const Graph& graph, const Context& context);

}  // namespace tilefly::graph
