// Which cut a graph on host arrays takes, and in tiles of which size.
#pragma once

#include "graph/host/tiles.hpp"

namespace tilefly::graph {

struct TileChoice {
  Tiles tiles;
  staging::Flow flow;
  double temporary_bytes = 0;  ///< A guess at a tile's workspace, which only compiling it would tell.
};

/// The quickest tiles that fit in `room`, if each needs `doubt` times the guess. If none do, the smallest
/// that do not repeat too much work. The target needs no device.
TileChoice choose_tiles(const Graph& graph, const Target& target, std::size_t room, double doubt = 1);

}  // namespace tilefly::graph
