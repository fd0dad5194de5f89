// The fixed filters of a convolution on host arrays. They are uploaded once, and stay on the GPU as the
// tiles' plans have prepared them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "planner/solver.hpp"
#include "solvers/host/tiling.hpp"

namespace tilefly::staging {

class PreparedFilters {
 public:
  /// `children` are the plans for the tiling's shapes. Each prepares filters in its own way.
  PreparedFilters(const Tiling& tiling, std::vector<PlanPointer> children);

  [[nodiscard]] std::size_t bytes() const { return bytes_; }

  /// Where a tile's filters are among those bytes.
  [[nodiscard]] std::size_t start_for(const Tile& tile) const { return starts_.at(key_of(tile)); }

  /// From the filter on the host to those bytes.
  [[nodiscard]] Plan preparation(const Tiling& tiling, const gpu::Device& device) const;

 private:
  /// The first shape with the same plan, and where the filters are on the host.
  using Key = std::pair<std::size_t, std::int64_t>;
  [[nodiscard]] Key key_of(const Tile& tile) const;

  TiledArray filter_;
  std::vector<PlanPointer> children_;
  std::map<Key, std::size_t> starts_;
  std::size_t bytes_ = 0;
};

}  // namespace tilefly::staging
