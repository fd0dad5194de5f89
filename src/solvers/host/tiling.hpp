// A transform or a product on host arrays, cut into tiles that cross the link one after another. A transform
// is cut along its loops. A product is cut along its batch, rows, columns and depth.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "base/checked.hpp"
#include "problem/layout.hpp"

namespace tilefly::staging {

/// Arrays are numbered as by layouts_of, so the output is last.
inline constexpr std::size_t most_arrays = 3;

class Tiling {
 public:
  /// With tiles of the size at which upload, computing and download overlap best.
  explicit Tiling(Problem problem);

  /// One step toward the smallest tiles. False if they have been reached.
  bool shrink();

  [[nodiscard]] const Problem& whole() const { return whole_; }
  [[nodiscard]] std::int64_t tile_count() const;

  /// Tiles at the end of an axis may be shorter. Shape 0 is the first tile's, and the largest.
  [[nodiscard]] std::size_t shape_count() const;
  /// With the host's strides.
  [[nodiscard]] Problem shape(std::size_t index) const;

  struct Tile {
    std::size_t shape = 0;
    std::array<std::int64_t, most_arrays> offsets{};  ///< In bytes.
    bool continues_sum = false;  ///< It adds to what the tile before has left in the output.
  };
  [[nodiscard]] Tile tile(std::int64_t index) const;

  /// How many tiles in a row use the same part of an array.
  [[nodiscard]] std::int64_t period_of(std::size_t array) const;

  /// The room that one part of each array needs on the device.
  [[nodiscard]] std::vector<std::size_t> part_bytes() const;

 private:
  /// In the order in which they nest.
  enum class Along : std::uint8_t { loop, rows, columns, depth };

  struct Cut {
    Along along = Along::loop;
    std::size_t loop = 0;  ///< Which of the loops, or of the batch's axes.
    std::int64_t length = 1;
    std::array<std::int64_t, most_arrays> steps{};  ///< Bytes from one index to the next.
    std::int64_t chunk = length;

    [[nodiscard]] std::int64_t count() const { return divide_up(length, chunk); }
    [[nodiscard]] bool is_ragged() const { return length % chunk != 0; }
    [[nodiscard]] std::int64_t least_quick_chunk() const;
    void halve();
  };

  void add_cuts(const FftProblem& problem);
  void add_cuts(const GemmProblem& problem);
  [[nodiscard]] std::size_t streamed_bytes(const Cut& cut) const;

  Problem whole_;
  std::vector<Cut> cuts_;  ///< The outermost first.
  bool has_blocks_ = false;
};

}  // namespace tilefly::staging
