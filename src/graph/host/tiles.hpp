// A graph's cut in stretches of one length, of which only the first and the last may need parts of their own.
#pragma once

#include <cstdint>
#include <vector>

#include "graph/host/part.hpp"
#include "solvers/host/flow.hpp"

namespace tilefly::graph {

class Tiles {
 public:
  /// Each has `chunk` indices of the cut's interior, or the last what is left.
  Tiles(const Graph& graph, const Cut& cut, std::int64_t chunk);

  [[nodiscard]] std::int64_t count() const { return count_; }
  [[nodiscard]] Range stretch_of(std::int64_t tile) const;
  [[nodiscard]] const std::vector<Portion>& portions() const { return parts_.front().portions; }

  /// By shape.
  [[nodiscard]] const std::vector<Part>& parts() const { return parts_; }
  [[nodiscard]] std::size_t shape_of(std::int64_t tile) const;
  /// Of the portions, on the host.
  [[nodiscard]] std::vector<Layout> layouts_of(std::size_t shape) const;

  /// Its arrays are the portions.
  [[nodiscard]] staging::Flow flow(std::int64_t depth) const;

  /// Whether a portion is an input of rank 0, which stays on the host.
  [[nodiscard]] bool is_scalar(std::size_t portion) const;

 private:
  std::int64_t length_;
  Range interior_;
  std::int64_t chunk_;
  std::int64_t count_;
  std::vector<std::int64_t> first_tiles_{0};  ///< Of each shape.
  std::vector<Part> parts_;
};

}  // namespace tilefly::graph
