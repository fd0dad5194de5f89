// Enumerating the designs for a pass or a route, cheapest first.
#pragma once

#include <memory>
#include <vector>

#include "solvers/fft/pass/design.hpp"

namespace tilefly::pass {

using PassDesigns = std::vector<std::shared_ptr<const PassDesign>>;

/// Adds the tiling as it is, and with a copy at either end whose own accesses would waste sectors.
void add_stagings(PassDesigns& designs, Tiling tiling, const gpu::DeviceProperties& device);

/// Adds a design for each block size that suits these passes and that the device can run.
void add_block_sizes(std::vector<Design>& designs, Design design, const gpu::DeviceProperties& device);

/// Sorts by estimate, and drops those that no measurement would be spent on.
void keep_best(std::vector<Design>& designs);

/// The task as a kernel of its own.
std::vector<Design> single_designs(const PassTask& task, const gpu::DeviceProperties& device);

/// The route's passes in one kernel.
std::vector<Design> through_l2_designs(Route route, const gpu::DeviceProperties& device);
std::vector<Design> cluster_designs(Route route, const gpu::DeviceProperties& device);

}  // namespace tilefly::pass
