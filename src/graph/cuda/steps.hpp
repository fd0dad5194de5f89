// From each kind of step to its plan, compiled. A plan fills in `solver` and `variant` itself, and gets
// scratch memory of its own in Run::workspace.
#pragma once

#include "graph/fusion/fusion.hpp"
#include "graph/graph_plan.hpp"

namespace tilefly::graph {

Plan plan_map(const Fusion& fusion, const Step& step, const Context& context);
Plan plan_transform(const Fusion& fusion, const Step& step, const Context& context);
Plan plan_reduce(const Fusion& fusion, const Step& step, const Context& context);
Plan plan_segments(const Fusion& fusion, const Step& step, const Context& context);
Plan plan_scan(const Fusion& fusion, const Step& step, const Context& context);
Plan plan_scatter(const Fusion& fusion, const Step& step, const Context& context);
Plan plan_child(const Fusion& fusion, const Step& step, const Context& context);

/// See GainsFromEpilogue.
bool gains_from_epilogue(const Fusion& fusion, const Step& step, const Context& context);

/// See CanFuseInverse.
bool can_fuse_inverse(const Graph& graph, NodeId forward, NodeId inverse, const Context& context);

}  // namespace tilefly::graph
