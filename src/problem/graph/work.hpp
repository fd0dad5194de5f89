// A graph on host arrays, reduced to what decides whether it is worth sending to a GPU.
#pragma once

#include "problem/graph/graph.hpp"
#include "problem/host_work.hpp"

namespace tilefly::graph {

/// The interpreter's time is given as the operations of a transform that would take as long.
HostWork work_of(const Graph& graph);

}  // namespace tilefly::graph
