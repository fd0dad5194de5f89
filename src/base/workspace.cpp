#include "base/workspace.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

#include "base/checked.hpp"

namespace tilefly {
namespace {

/// The bytes that no temporary has.
class Gaps {
 public:
  /// The lowest offset with room.
  std::size_t take(std::size_t bytes) {
    const auto gap =
        std::ranges::find_if(ends_, [&](const auto& entry) { return entry.second - entry.first >= bytes; });
    if (gap == ends_.end()) return std::exchange(top_, checked_add(top_, bytes));
    const auto [begin, end] = *gap;
    ends_.erase(gap);
    if (begin + bytes < end) ends_[begin + bytes] = end;
    return begin;
  }

  void release(std::size_t begin, std::size_t bytes) {
    std::size_t end = begin + bytes;
    if (const auto above = ends_.extract(end)) end = above.mapped();
    if (const auto next = ends_.lower_bound(begin); next != ends_.begin() && std::prev(next)->second == begin)
      begin = ends_.extract(std::prev(next)).key();
    if (end == top_) {
      top_ = begin;
    } else {
      ends_[begin] = end;
    }
  }

 private:
  /// Each gap's end, by its start. No two touch, and none reaches the top.
  std::map<std::size_t, std::size_t> ends_;
  std::size_t top_ = 0;  ///< From here on all is free.
};

}  // namespace

/// In the order of their steps, each takes the lowest gap that holds it. Those that will live longest go
/// first, so that the others leave no holes under them.
Workspace share_workspace(std::span<const Temporary> temporaries, std::size_t alignment) {
  std::vector<std::size_t> order(temporaries.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t index) {
    return std::pair{temporaries[index].first_step, ~temporaries[index].last_step};
  });
  Workspace workspace{.offsets = std::vector<std::size_t>(temporaries.size())};
  Gaps gaps;
  std::multimap<std::size_t, std::size_t> live;  // By last step.
  const auto bytes_of = [&](std::size_t index) { return round_up(temporaries[index].bytes, alignment); };
  for (const std::size_t index : order) {
    const Temporary& next = temporaries[index];
    if (next.bytes == 0) continue;
    while (!live.empty() && live.begin()->first < next.first_step) {
      const std::size_t ended = live.extract(live.begin()).mapped();
      gaps.release(workspace.offsets[ended], bytes_of(ended));
    }
    live.emplace(next.last_step, index);
    workspace.offsets[index] = gaps.take(bytes_of(index));
    workspace.bytes = std::max(workspace.bytes, workspace.offsets[index] + bytes_of(index));
  }
  return workspace;
}

}  // namespace tilefly
