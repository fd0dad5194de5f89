// How problems on host arrays are cut into tiles. All are cut along their loops or their batch, a product
// also along its rows, columns and depth, and a convolution or a short-time transform along its signal.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <vector>

#include "solvers/host/tiling.hpp"

namespace tilefly::staging {

/// Arrays are numbered as by layouts_of.
inline constexpr std::size_t filter_array = 1;

class ProblemTiler {
 public:
  /// With tiles of the size at which upload, computing and download overlap best.
  explicit ProblemTiler(Problem problem);

  /// One step toward the smallest tiles. False if they have been reached.
  bool shrink();

  [[nodiscard]] const Problem& whole() const { return whole_; }
  [[nodiscard]] const Tiling& tiling() const { return tiling_; }

  /// What the device solves for a tile: packed, and out of place.
  [[nodiscard]] Problem problem_of(const Tile& tile) const;

  /// Whether the tile adds to what the one before has left in the output.
  [[nodiscard]] bool continues_sum(const Tile& tile) const;

 private:
  enum class Along : std::uint8_t { loop, signal, rows, columns, depth };

  /// With a footprint for each array.
  void add_axis(Along along, std::int64_t length, std::initializer_list<std::optional<Footprint>> footprints);
  void add_loop(std::size_t index);
  void add_axes(const FftProblem& problem);
  void add_axes(const GemmProblem& problem);
  void add_axes(const ConvolutionProblem& problem);
  void add_axes(const StftProblem& problem);

  [[nodiscard]] Footprint first_footprint(std::size_t axis) const;
  [[nodiscard]] std::int64_t halo_of(std::size_t axis) const;
  void halve(std::size_t axis);
  void halve_for_speed(std::size_t axis);
  void resize(Problem& problem, std::size_t axis, Range range) const;

  Problem whole_;
  Tiling tiling_;
  std::vector<Along> along_;  ///< For each of the tiling's axes.
  bool has_blocks_ = false;
};

}  // namespace tilefly::staging
