// Work on host arrays, cut into tiles that go through a GPU one after another. Problems and graphs each say
// which axes can be cut, and what a tile needs of each array. Sizes, offsets and edge tiles follow from that.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "base/inline_vector.hpp"
#include "problem/layout.hpp"

namespace tilefly::staging {

struct Range {
  std::int64_t begin = 0;
  std::int64_t end = 0;

  [[nodiscard]] std::int64_t length() const { return end - begin; }
};

/// What a tile needs along one axis of an array, with its halo. Index i of the tiled axis needs the indices
/// from (begin + i step) / period to before (end + i step) / period, rounded down, as far as there are any.
struct Footprint {
  std::size_t axis = 0;
  std::int64_t step = 1;  ///< Never 0.
  std::int64_t begin = 0;
  std::int64_t end = 1;
  std::int64_t period = 1;

  /// What a range of the tiled axis needs, where the array's axis has this length. Never empty.
  [[nodiscard]] Range of(Range range, std::int64_t length) const;

  /// The part of the range whose halo reaches past neither end of the array.
  [[nodiscard]] Range interior(Range range, std::int64_t length) const;
};

/// An axis of the work, in chunks. Only the first and the last chunk may have another length.
struct TiledAxis {
  std::int64_t length = 1;
  std::int64_t chunk = length;
  /// Chunks meet only within this range or at its ends. Those that lie in it can share a plan.
  Range interior{.end = length};

  [[nodiscard]] std::int64_t count() const;
  [[nodiscard]] Range range(std::int64_t index) const;

  /// The chunks that cannot share the plan of the one before: the first, and perhaps the second and the last.
  [[nodiscard]] InlineVector<std::int64_t, 3> distinct_chunks() const;
};

struct Tile {
  InlineVector<Range, max_dimensions> ranges{};  ///< Of each tiled axis.
  std::size_t shape = 0;                         ///< Tiles of one shape share a plan.
};

struct TiledArray {
  std::size_t argument = 0;  ///< Of an input, its number among a run's arrays.
  Layout whole{};
  /// For each tiled axis. Nothing if the array does not have that axis.
  std::vector<std::optional<Footprint>> footprints{};
  bool is_copied = true;  ///< Else a tile's plan gets the run's own address, as of a scalar on the host.

  /// The tile's part of the array, on the host.
  [[nodiscard]] Layout layout_of(const Tile& tile) const;
  /// Where that starts, in bytes.
  [[nodiscard]] std::int64_t offset_of(const Tile& tile) const;
  /// In bytes, of the axis that lies along a tiled one. 0 if there is none.
  [[nodiscard]] std::int64_t stride_along(std::size_t tiled_axis) const;
};

struct Tiling {
  std::vector<TiledAxis> axes{};     ///< The outermost first.
  std::vector<TiledArray> arrays{};  ///< The inputs, then the outputs.
  std::size_t first_output = 0;

  [[nodiscard]] std::int64_t tile_count() const;
  [[nodiscard]] Tile tile(std::int64_t index) const;

  /// The first tile of each shape.
  [[nodiscard]] std::vector<Tile> shapes() const;

  /// How many tiles in a row use the same part of an array.
  [[nodiscard]] std::int64_t reuse_of(std::size_t array) const;

  /// The device memory for the largest part of an array, packed. A multiple of workspace_alignment.
  [[nodiscard]] std::size_t part_bytes(std::size_t array) const;
};

}  // namespace tilefly::staging
