#include "solvers/graph/workspace.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "base/checked.hpp"
#include "planner/plan.hpp"

namespace tilefly::graph {

/// In the order of their steps, each takes the lowest gap that holds it. Those that will live longest go
/// first, so that the others leave no holes under them.
Workspace share_workspace(std::span<const Temporary> temporaries) {
  std::vector<std::size_t> order(temporaries.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t index) {
    return std::pair{temporaries[index].first_step, ~temporaries[index].last_step};
  });
  Workspace workspace{.offsets = std::vector<std::size_t>(temporaries.size())};
  std::map<std::size_t, Temporary> live;  // By offset.
  for (const std::size_t index : order) {
    Temporary next = temporaries[index];
    if (next.bytes == 0) continue;
    next.bytes = round_up(next.bytes, workspace_alignment);
    std::erase_if(live, [&](const auto& entry) { return entry.second.last_step < next.first_step; });
    std::size_t offset = 0;
    for (const auto& [start, other] : live) {
      if (start - offset >= next.bytes) break;
      offset = start + other.bytes;
    }
    live[offset] = next;
    workspace.offsets[index] = offset;
    workspace.bytes = std::max(workspace.bytes, checked_add(offset, next.bytes));
  }
  return workspace;
}

}  // namespace tilefly::graph
