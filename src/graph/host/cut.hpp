// A cut is an axis that runs through a whole graph, so that the graph can be computed in tiles along it. It
// is followed from the outputs to the inputs. Every tile needs the whole of a node that does not have the
// axis.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "problem/graph/node_layout.hpp"
#include "solvers/host/tiling.hpp"

namespace tilefly::graph {

using staging::Footprint;
using staging::Range;

/// One of a node's strips, or nothing for all of the node.
using StripId = std::optional<std::size_t>;

/// The part of a node that a tile computes.
struct Strip {
  Footprint footprint{};
  std::vector<StripId> operands{};
  bool is_gathered = false;  ///< The axis ends at this node, so the strip is picked out of all of it.
};

struct Need {
  bool is_whole = false;
  std::vector<Strip> strips{};
};

/// An output has no halo, so its footprint may be narrower than its node's strip.
struct OutputStrip {
  std::optional<Footprint> footprint{};
  StripId strip{};
};

struct Cut {
  std::int64_t length = 1;
  /// The indices whose footprints reach past no end. Every tile must hold one of them.
  Range interior{.end = length};
  std::vector<Need> needs{};  ///< By node.
  std::vector<OutputStrip> outputs{};
};

/// Of length 1, with every node whole.
Cut uncut(const Graph& graph);

/// Those along the axes of the largest output. Each is right, but may save nothing.
std::vector<Cut> cuts_of(const Graph& graph);

/// Elements from one index of `axis` to the next, in row-major order.
std::int64_t inner_count(const Shape& shape, std::size_t axis);

}  // namespace tilefly::graph
