// Runs the tiles of a problem on host arrays through a GPU: each is uploaded, computed and downloaded, while
// its neighbours are in the other two stages.
#pragma once

#include <vector>

#include "planner/solver.hpp"
#include "solvers/host/tiling.hpp"

namespace tilefly::staging {

/// The device memory that the arrays' parts take, with `depth` tiles under way.
std::size_t ring_bytes(const Tiling& tiling, std::int64_t depth);

/// What the device solves for a tile of this shape: packed, and out of place.
Problem on_device(const Problem& shape);

/// `children` solve on_device of each of the tiling's shapes.
Plan plan_pipeline(const Tiling& tiling, std::int64_t depth, std::vector<PlanPointer> children,
                   const Target& target);

}  // namespace tilefly::staging
