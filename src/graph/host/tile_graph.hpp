// The graphs that compute the tiles of a cut, on packed arrays.
#pragma once

#include <vector>

#include "graph/host/cut.hpp"

namespace tilefly::graph {

struct TileGraph {
  /// Input 0 is a host scalar of i64: where the tile begins. So the graph serves every tile of its length in
  /// the cut's interior. Its other arrays are those of the tiling.
  Graph graph{};
  std::vector<NodeId> origins{};  ///< For each node, the whole graph's that it stands for.
};

struct TiledGraph {
  staging::Tiling tiling;           ///< With one axis. An input may be several of its arrays.
  std::vector<TileGraph> graphs{};  ///< By shape.
};

/// In tiles of `chunk` indices of the cut.
TiledGraph tiled(const Graph& graph, const Cut& cut, std::int64_t chunk);

}  // namespace tilefly::graph
