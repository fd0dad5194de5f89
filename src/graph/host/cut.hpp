// An axis that runs through a whole graph, so that the graph can be computed a stretch of it at a time. It is
// followed from the outputs to the inputs. What does not lie along it is needed whole by every stretch.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "problem/graph/node_layout.hpp"
#include "solvers/host/slide.hpp"

namespace tilefly::graph {

using staging::Range;

/// Index i of the cut needs a node's indices from begin + i pace to before end + i pace along one axis, as
/// far as there are any.
struct Band {
  std::size_t axis = 0;
  std::int64_t pace = 1;  ///< Never 0.
  std::int64_t begin = 0;
  std::int64_t end = 1;

  /// What a stretch of the cut needs of an axis of this length.
  [[nodiscard]] Range within(std::int64_t length, Range stretch) const;
};

/// One of a node's strips, or nothing for all of the node.
using StripId = std::optional<std::size_t>;

struct Strip {
  Band band{};
  std::vector<StripId> operands{};
  bool is_gathered = false;  ///< The axis ends at this node, so the strip is picked out of all of it.
};

struct Need {
  bool is_whole = false;
  std::vector<Strip> strips{};
};

/// An output's band has no overlap, so it may be narrower than its node's strip.
struct OutputStrip {
  std::optional<Band> band{};
  StripId strip{};
};

struct Cut {
  std::int64_t length = 1;
  /// The indices whose bands reach past no end. Every stretch must hold one of them.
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
