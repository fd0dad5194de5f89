// Boxes of indices. An array of two axes has a third of length 1.
#pragma once

#include <algorithm>
#include <array>
#include <compare>
#include <cstdint>
#include <vector>

namespace tilefly::mpi {

inline constexpr std::size_t most_axes = 3;

struct Interval {
  std::int64_t begin = 0;
  std::int64_t end = 0;

  [[nodiscard]] constexpr std::int64_t length() const { return end - begin; }

  /// One of `count` parts. The first are longer by one if need be.
  [[nodiscard]] constexpr Interval part(std::int64_t index, std::int64_t count) const {
    const auto edge = [&](std::int64_t at) {
      return begin + length() / count * at + std::min(at, length() % count);
    };
    return {.begin = edge(index), .end = edge(index + 1)};
  }

  auto operator<=>(const Interval&) const = default;
};

using Shape = std::array<std::int64_t, most_axes>;

/// Every empty box is Box{}, so that equal sets compare equal.
using Box = std::array<Interval, most_axes>;

/// One for each rank.
using Boxes = std::vector<Box>;

constexpr std::int64_t volume(const Box& box) { return box[0].length() * box[1].length() * box[2].length(); }
constexpr bool is_empty(const Box& box) { return box[0].length() == 0; }

constexpr Box box_of(const Shape& shape) {
  if (std::ranges::min(shape) == 0) return {};
  return {{{.end = shape[0]}, {.end = shape[1]}, {.end = shape[2]}}};
}

constexpr Box with_side(Box box, std::size_t axis, Interval side) {
  if (is_empty(box) || side.length() == 0) return {};
  box[axis] = side;
  return box;
}

constexpr Box part_of(const Box& box, std::size_t axis, std::int64_t index, std::int64_t count) {
  return with_side(box, axis, box[axis].part(index, count));
}

constexpr Box intersection(const Box& left, const Box& right) {
  Box common;
  for (std::size_t axis = 0; axis < most_axes; ++axis) {
    common[axis] = {.begin = std::max(left[axis].begin, right[axis].begin),
                    .end = std::min(left[axis].end, right[axis].end)};
    if (common[axis].length() <= 0) return {};
  }
  return common;
}

}  // namespace tilefly::mpi
