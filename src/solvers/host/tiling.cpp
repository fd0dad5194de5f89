#include "solvers/host/tiling.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "base/checked.hpp"
#include "planner/plan.hpp"

namespace tilefly::staging {
namespace {

std::int64_t divide_down(std::int64_t value, std::int64_t divisor) {
  return value / divisor - (value % divisor < 0 ? 1 : 0);
}

}  // namespace

Range Footprint::of(Range range, std::int64_t length) const {
  const auto [least, most] = std::minmax({range.begin * step, (range.end - 1) * step});
  const std::int64_t first = std::clamp<std::int64_t>(divide_down(begin + least, period), 0, length - 1);
  return {.begin = first, .end = std::clamp(divide_down(end + most, period), first + 1, length)};
}

Range Footprint::interior(Range range, std::int64_t length) const {
  std::int64_t behind = begin;
  std::int64_t ahead = (length + 1) * period - 1 - end;
  if (step < 0) std::swap(behind, ahead);
  return {.begin = std::max(range.begin, -divide_down(behind, std::abs(step))),
          .end = std::min(range.end, divide_down(ahead, std::abs(step)) + 1)};
}

std::int64_t TiledAxis::count() const {
  const std::int64_t first_end = std::max(interior.begin, chunk);
  const std::int64_t last_begin = std::min(interior.end, length - 1);
  return first_end > last_begin ? 1 : (last_begin - first_end) / chunk + 2;
}

Range TiledAxis::range(std::int64_t index) const {
  const std::int64_t end = std::max(interior.begin, chunk) + index * chunk;
  return {.begin = index == 0 ? 0 : end - chunk, .end = index == count() - 1 ? length : end};
}

InlineVector<std::int64_t, 3> TiledAxis::distinct_chunks() const {
  const std::int64_t last = count() - 1;
  InlineVector<std::int64_t, 3> chunks{0};
  if (interior.begin > 0 && last > 0) chunks.push_back(1);
  if ((interior.end < length || range(last).length() != chunk) && last > chunks.back())
    chunks.push_back(last);
  return chunks;
}

Layout TiledArray::layout_of(const Tile& tile) const {
  Layout layout = whole;
  for (std::size_t axis = 0; axis < footprints.size(); ++axis) {
    const std::optional<Footprint>& footprint = footprints[axis];
    if (!footprint) continue;
    Dimension& dimension = layout.dimensions[footprint->axis];
    dimension.length = footprint->of(tile.ranges[axis], dimension.length).length();
    if (dimension.length == 1) dimension.stride = 0;
  }
  return layout;
}

std::int64_t TiledArray::offset_of(const Tile& tile) const {
  std::int64_t offset = 0;
  for (std::size_t axis = 0; axis < footprints.size(); ++axis) {
    if (const std::optional<Footprint>& footprint = footprints[axis])
      offset += footprint->of(tile.ranges[axis], whole.dimensions[footprint->axis].length).begin *
                stride_along(axis);
  }
  return offset;
}

std::int64_t TiledArray::stride_along(std::size_t tiled_axis) const {
  const std::optional<Footprint>& footprint = footprints[tiled_axis];
  return footprint
             ? in_bytes(whole.dimensions[footprint->axis].stride, stored_type(whole.type, whole.storage))
             : 0;
}

std::int64_t Tiling::tile_count() const { return checked_product(axes, &TiledAxis::count); }

// A tile's index has a digit for each axis, the innermost lowest, and so has its shape.
Tile Tiling::tile(std::int64_t index) const {
  Tile tile;
  tile.ranges.resize(axes.size());
  std::size_t unit = 1;
  for (std::size_t axis = axes.size(); axis-- > 0; index /= axes[axis].count()) {
    const std::int64_t chunk = index % axes[axis].count();
    const auto distinct = axes[axis].distinct_chunks();
    tile.ranges[axis] = axes[axis].range(chunk);
    tile.shape +=
        unit * static_cast<std::size_t>(std::ranges::upper_bound(distinct, chunk) - distinct.begin() - 1);
    unit *= distinct.size();
  }
  return tile;
}

std::vector<Tile> Tiling::shapes() const {
  std::vector<Tile> tiles(1);
  for (const TiledAxis& axis : axes) {
    for (const Tile& outer : std::exchange(tiles, {})) {
      for (const std::int64_t chunk : axis.distinct_chunks()) {
        tiles.push_back({.ranges = outer.ranges, .shape = tiles.size()});
        tiles.back().ranges.push_back(axis.range(chunk));
      }
    }
  }
  return tiles;
}

std::int64_t Tiling::reuse_of(std::size_t array) const {
  std::int64_t tiles = 1;
  for (std::size_t axis = axes.size(); axis-- > 0; tiles *= axes[axis].count()) {
    if (axes[axis].count() > 1 && arrays[array].stride_along(axis) != 0) break;
  }
  return tiles;
}

std::size_t Tiling::part_bytes(std::size_t array) const {
  if (!arrays[array].is_copied) return 0;
  std::size_t bytes = 0;
  for (const Tile& tile : shapes())
    bytes = std::max(bytes, extent_of(packed(arrays[array].layout_of(tile))).bytes());
  return round_up(bytes, workspace_alignment);
}

}  // namespace tilefly::staging
