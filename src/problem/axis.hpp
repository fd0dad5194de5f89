// One dimension of a problem that reads one array and writes another.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <functional>
#include <span>
#include <vector>

#include "base/checked.hpp"

namespace tilefly {

/// Strides count elements of the array that they belong to, and may be negative. An input's may be 0.
struct Axis {
  std::int64_t length = 1;
  std::int64_t in_stride = 0;
  std::int64_t out_stride = 0;

  /// Index i is stored at (i + origin) mod length. Never set on a loop.
  std::int64_t in_origin = 0;
  std::int64_t out_origin = 0;

  bool operator==(const Axis&) const = default;
};

using Axes = std::vector<Axis>;

/// The product of the lengths.
std::int64_t element_count(std::span<const Axis> axes);

/// The strides of the input and of the output change places.
inline Axes reversed(Axes axes) {
  for (Axis& axis : axes) std::swap(axis.in_stride, axis.out_stride);
  return axes;
}

/// In elements of the input and of the output.
struct Offsets {
  std::int64_t in = 0;
  std::int64_t out = 0;
};

/// Where the loops are at their `index`th step, with the last as the fastest.
Offsets offsets_at(std::span<const Axis> loops, std::int64_t index);

/// Without unit loops, by falling size of their `order`, and with each merged into the one before where
/// `continues(outer, inner)`.
template <class AnyAxis>
std::vector<AnyAxis> merged_loops(std::vector<AnyAxis> loops, std::int64_t AnyAxis::* order,
                                  const auto& continues) {
  std::erase_if(loops, [](const AnyAxis& loop) { return loop.length == 1; });
  std::ranges::stable_sort(loops, std::greater{}, [&](const AnyAxis& loop) { return std::abs(loop.*order); });
  std::vector<AnyAxis> merged;
  for (AnyAxis loop : loops) {
    if (!merged.empty() && continues(merged.back(), loop)) {
      loop.length = checked_multiply(loop.length, merged.back().length);
      merged.pop_back();
    }
    merged.push_back(loop);
  }
  return merged;
}

/// The same loops in canonical form: no unit axes, sorted by falling |out_stride|, and neighbours merged
/// where both arrays are contiguous across them. Axes with an origin are never merged.
Axes canonical_loops(Axes loops);

}  // namespace tilefly
