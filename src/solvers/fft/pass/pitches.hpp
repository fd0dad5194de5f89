// Laying arrays out in shared memory so that a warp's accesses fall into different banks.
#pragma once

#include <cstdint>
#include <vector>

namespace tilefly::pass {

/// One digit of a thread's number: each step of it moves `step` places along dimension `dimension`.
struct ThreadDigit {
  std::size_t dimension = 0;
  std::int64_t extent = 1;
  std::int64_t step = 1;
};

/// How threads spread over an array in one access, fastest digit first.
using Spread = std::vector<ThreadDigit>;

struct SharedArray {
  std::vector<std::int64_t> extents;  ///< Fastest first.
  std::int64_t element_bytes = 0;
  std::int64_t spare = 0;  ///< Places to add to the slowest dimension's pitch.
  std::vector<Spread> accesses{};
};

/// Each dimension's pitch in elements, and then the size of the whole. Padding is added where it saves bank
/// conflicts, while the whole stays within `most_bytes`.
std::vector<std::int64_t> choose_pitches(const SharedArray& array, std::int64_t most_bytes);

}  // namespace tilefly::pass
