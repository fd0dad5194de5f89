// The graph that computes one stretch of a cut, on packed arrays.
#pragma once

#include <optional>
#include <vector>

#include "graph/host/cut.hpp"
#include "problem/layout.hpp"

namespace tilefly::graph {

/// What a part has of one of the whole graph's arrays.
struct Portion {
  std::size_t array = 0;  ///< Among a run's.
  Layout whole{};
  std::optional<Band> band{};

  [[nodiscard]] Layout layout_for(Range stretch) const;
  /// In bytes.
  [[nodiscard]] std::int64_t offset_for(Range stretch) const;
};

struct Part {
  /// Input 0 is a host scalar of i64: where the stretch begins. So the part serves every stretch of its
  /// length in the cut's interior. The portions are its other arrays.
  Graph graph{};
  /// The inputs', then the outputs'. They are the same for all parts of a cut. An input may have several.
  std::vector<Portion> portions{};
  std::vector<NodeId> origins{};  ///< For each node, the whole graph's that it stands for.
};

Part part_of(const Graph& graph, const Cut& cut, Range stretch);

}  // namespace tilefly::graph
