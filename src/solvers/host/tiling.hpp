// Work on host arrays, cut into tiles that cross the link one after another. A transform is cut along its
// loops, and a product along its batch, rows, columns and depth. A convolution or a short-time transform is
// cut along its loops and its Slide.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "base/checked.hpp"
#include "problem/layout.hpp"
#include "solvers/host/slide.hpp"

namespace tilefly::staging {

/// Arrays are numbered as by layouts_of, so the output is last.
inline constexpr std::size_t most_arrays = 3;
inline constexpr std::size_t filter_array = 1;

/// Such a filter is on the device already, so no tile sends it.
inline bool has_fixed_filter(const Problem& problem) {
  const auto* const convolution = std::get_if<ConvolutionProblem>(&problem);
  return convolution != nullptr && convolution->fixed_filter;
}

class Tiling {
 public:
  /// With tiles of the size at which upload, computing and download overlap best.
  explicit Tiling(Problem problem);

  /// One step toward the smallest tiles. False if they have been reached.
  bool shrink();

  [[nodiscard]] const Problem& whole() const { return whole_; }
  [[nodiscard]] std::int64_t tile_count() const;

  /// Tiles at the end of an axis may be shorter, and those at both ends of a slide differ. Shape 0 is the
  /// first tile's.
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
  enum class Along : std::uint8_t { loop, slide, rows, columns, depth };

  struct Cut {
    Along along = Along::loop;
    std::size_t loop = 0;  ///< Which of the loops, or of the batch's axes.
    std::int64_t length = 1;
    std::array<std::int64_t, most_arrays> steps{};  ///< Bytes from one index to the next.
    std::int64_t chunk = length;
    /// Chunks start and end within these indices, but for the first and the last.
    Range interior{.end = length};
    std::int64_t period = 1;  ///< A chunk is a multiple of it.
    std::int64_t overlap = 0;

    [[nodiscard]] std::int64_t count() const;
    [[nodiscard]] Range part(std::int64_t place) const;
    /// Places with one shape are of one kind: the first, those in the middle, or the last.
    [[nodiscard]] std::size_t kind_count() const;
    [[nodiscard]] std::size_t kind_at(std::int64_t place) const;
    [[nodiscard]] std::int64_t least_quick_chunk() const;
    [[nodiscard]] bool is_least() const;
    void halve();
  };

  void add_cuts(const FftProblem& problem);
  void add_cuts(const GemmProblem& problem);
  void add_cuts(const ConvolutionProblem& problem);
  void add_cuts(const StftProblem& problem);
  void add_cuts(const CopyProblem& /*problem*/) {}
  void add_cuts(const RoundTripProblem& /*problem*/) {}
  void add_slide(std::size_t output);
  void resize(Problem& problem, const Cut& cut, Range part) const;
  [[nodiscard]] std::size_t streamed_bytes(const Cut& cut) const;

  Problem whole_;
  std::optional<Slide> slide_;
  std::vector<Cut> cuts_;  ///< The outermost first.
  bool has_blocks_ = false;
};

}  // namespace tilefly::staging
