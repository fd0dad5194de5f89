// Plans that graphs have captured, and that the program does not own. They must outlast our caches.
#pragma once

#include <memory>

#include "planner/plan.hpp"

namespace tilefly::api {

/// For as long as the graph lives that `stream` is being captured into. Needs a DeviceScope.
void keep_for_graph(gpu::Stream stream, std::shared_ptr<const void> plan);

/// Workspace for a run that is being captured, which lasts as long as the graph does. Borrowing from the pool
/// would put an allocation into the graph, after which it could be neither cloned nor nested. Throws
/// no_memory, also if graphs would hold too much of the GPU. Needs a DeviceScope.
std::byte* workspace_for_graph(const gpu::Device& device, gpu::Stream stream, std::size_t bytes);

/// Runs a plan on device arrays, and drops it unless a graph has captured it. Needs a RunScope.
void run_once(Plan plan, const Run& run);

/// The driver allows no release at the moment when a graph ends, so it is left to this. False if none had.
bool drop_plans_of_ended_graphs();

}  // namespace tilefly::api
