// Runs the tiles of work on host arrays through a GPU: each is uploaded, computed and downloaded, while its
// neighbours are in the other two stages. The work may have any number of inputs and outputs.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "solvers/host/estimate.hpp"

namespace tilefly::staging {

/// The functions are called from many threads at once.
struct TiledWork {
  Tiling tiling;
  std::int64_t depth = 1;             ///< Tiles in flight.
  std::vector<PlanPointer> children;  ///< For each shape. They take the arrays' parts packed.

  /// Whether the run needs the array uploaded. By default, the inputs.
  std::function<bool(const Run& host, std::size_t array)> is_read{};
  /// Turns the addresses of a tile's parts into the arrays of its child's run, if they differ.
  std::function<void(const Run& host, const Tile& tile, std::vector<void*>& arrays)> bind{};
};

Plan plan_pipeline(TiledWork work, const Target& target);

/// For Plan::variant.
std::string variant_of(const Tiling& tiling, std::int64_t depth);

}  // namespace tilefly::staging
