// Plans that graphs have captured, and that the program does not own. They must outlast our caches.
#pragma once

#include <memory>

#include "planner/plan.hpp"

namespace tilefly::api {

/// For as long as the graph lives that `stream` is being captured into. Needs a DeviceScope.
void keep_for_graph(gpu::Stream stream, std::shared_ptr<const void> plan);

/// Runs a plan on device arrays, and drops it unless a graph has captured it. Needs a RunScope.
void run_once(Plan plan, const Run& run);

/// The driver allows no release at the moment when a graph ends, so it is left to this.
void drop_plans_of_ended_graphs();

}  // namespace tilefly::api
