#include "graph/interpreter/loops.hpp"

#include <cstdlib>
#include <functional>
#include <limits>

namespace tilefly::graph::interpreter {

Loops Loops::in_order(const std::vector<Loop>& loops) {
  Loops result;
  std::vector<Loop>& kept = result.loops_;
  for (std::size_t index = loops.size(); index-- > 0;) {
    const Loop& loop = loops[index];
    if (loop.length == 1) continue;
    result.count_ *= loop.length;
    if (!kept.empty() && loop.strides == moved({}, kept.back(), kept.back().length)) {
      kept.back().length *= loop.length;
    } else {
      kept.push_back(loop);
    }
  }
  if (kept.size() < 2) kept.resize(2);
  return result;
}

Loops Loops::following(std::size_t array, std::vector<Loop> loops) {
  std::ranges::stable_sort(loops, std::greater{}, [array](const Loop& loop) {
    const std::int64_t stride = std::abs(loop.strides[array]);
    return stride == 0 ? std::numeric_limits<std::int64_t>::max() : stride;
  });
  return in_order(loops);
}

ByteOffsets Loops::offsets_of(std::int64_t place) const {
  ByteOffsets offsets{};
  for (std::size_t index = 0; place != 0; ++index) {
    offsets = moved(offsets, loops_[index], place % loops_[index].length);
    place /= loops_[index].length;
  }
  return offsets;
}

}  // namespace tilefly::graph::interpreter
