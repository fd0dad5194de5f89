// Enumerating the designs for one pass or for several, cheapest first.
#pragma once

#include <memory>
#include <vector>

#include "solvers/fft/pass/design.hpp"

namespace tilefly::pass {

using PassDesigns = std::vector<std::shared_ptr<const PassDesign>>;

/// How much a search keeps.
struct Breadth {
  std::size_t designs = 12;
  std::size_t joined_tilings =
      5;                      ///< Of each of two passes' tilings, only the best alone are tried together.
  std::string_view wanted{};  ///< Target::wanted_variant. Whatever it may name is kept too.
};

/// Adds the tiling as it is, and with a copy at either end whose own accesses would waste sectors.
void add_stagings(PassDesigns& designs, Tiling tiling, const gpu::DeviceProperties& device);

/// Adds a design for each block size that suits these passes and that the device can run.
void add_block_sizes(std::vector<Design>& designs, Design design, const gpu::DeviceProperties& device);

/// The `count` tilings that would do best in a kernel of their own, over all the split's items.
PassDesigns shortlist(const PassDesigns& tilings, const std::shared_ptr<const PassSplit>& split,
                      const gpu::DeviceProperties& device, std::size_t count, std::string_view wanted);

/// Sorts by estimate, and drops those that no measurement would be spent on.
void keep_best(std::vector<Design>& designs, Breadth breadth = {});

/// The task as a kernel of its own.
std::vector<Design> single_designs(const PassTask& task, const gpu::DeviceProperties& device,
                                   Breadth breadth = {});

/// The same for a tiling that lacks only its methods.
std::vector<Design> designs_with(Tiling tiling, const gpu::DeviceProperties& device);

/// The same for a kernel that repeats the task for each item, and can be launched for some of them.
/// The design whose description is `wanted` counts as the best.
std::optional<Design> best_over_items(const PassTask& task, PassLoops items,
                                      const gpu::DeviceProperties& device, std::string_view wanted);

/// The split's passes in one kernel.
std::vector<Design> through_l2_designs(PassSplit split, const gpu::DeviceProperties& device,
                                       Breadth breadth = {});
std::vector<Design> cluster_designs(PassSplit split, const gpu::Device& device, Breadth breadth = {});

}  // namespace tilefly::pass
