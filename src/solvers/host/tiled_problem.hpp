// A problem's tiles, as work for the pipeline.
#pragma once

#include <vector>

#include "solvers/host/flow.hpp"
#include "solvers/host/tiling.hpp"

namespace tilefly::staging {

Flow flow_of(const Tiling& tiling, std::int64_t depth);

inline std::size_t ring_bytes(const Tiling& tiling, std::int64_t depth) {
  return ring_bytes(flow_of(tiling, depth));
}

/// What the device solves for a tile of this shape: packed, and out of place.
Problem on_device(const Problem& shape);

/// `children` solve on_device of each of the tiling's shapes.
Plan plan_tiles(const Tiling& tiling, std::int64_t depth, const std::vector<PlanPointer>& children,
                const Target& target);

}  // namespace tilefly::staging
