// Which cut a graph on host arrays takes, and in tiles of which size.
#pragma once

#include "graph/host/tile_graph.hpp"
#include "solvers/host/estimate.hpp"

namespace tilefly::graph {

struct TileChoice {
  TiledGraph tiles;
  std::int64_t depth = 1;
  double guessed_workspace = 0;  ///< Of a tile, in bytes.
};

/// The fastest tiles that fit in `room`, if each needs `guess_factor` times its guessed workspace. If none
/// do, the smallest that do not repeat too much work. The target needs no device.
TileChoice search_tiles(const Graph& graph, const Target& target, std::size_t room, double guess_factor = 1);

}  // namespace tilefly::graph
