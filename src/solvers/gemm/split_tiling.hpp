// How a split product is laid out in panels, and cut into parts that fit its workspace.
#pragma once

#include <functional>
#include <string>

#include "kernels/gemm/split_layout.cuh"
#include "solvers/gemm/arranged.hpp"

namespace tilefly {

/// With fewer terms, plain arithmetic is more accurate.
inline constexpr std::int64_t split_least_depth = 256;

class SplitTiling {
 public:
  /// What one round of launches computes.
  struct Part {
    std::int64_t rows;
    std::int64_t columns;
    std::int64_t depth;
    std::int64_t members;
  };

  /// With `multiprocessors` over 1, a part that has too few tiles for that many uses split-k: the
  /// kernels see a batch of shorter products, whose sums a third launch adds.
  SplitTiling(ArrangedProduct problem, int multiprocessors);

  /// Halves the parts until one fits. False if none does.
  bool fit(std::size_t bytes);

  [[nodiscard]] const ArrangedProduct& problem() const { return problem_; }
  [[nodiscard]] const Part& largest_part() const { return part_; }
  [[nodiscard]] std::int64_t part_count() const;
  [[nodiscard]] std::string variant() const;

  /// How many partial sums each of the part's outputs has.
  [[nodiscard]] std::int64_t partials(const Part& part) const;

  /// The part as the kernels see it.
  [[nodiscard]] Part as_launched(const Part& part) const;

  // Of a part as launched.
  [[nodiscard]] std::int64_t panels(const Part& launched) const;
  [[nodiscard]] std::int64_t tiles(const Part& launched) const;

  // The workspace holds a's panels, b's panels, a's records, b's records, and any partial sums.
  [[nodiscard]] std::size_t packed_bytes() const;
  [[nodiscard]] std::size_t partial_bytes() const;

  /// All but the size of the packing kernel's clusters.
  [[nodiscard]] kernels::SplitArguments arguments(const kernels::Product& product, const Part& part,
                                                  std::byte* workspace) const;

  void for_each_part(const Run& run,
                     const std::function<void(const kernels::Product&, const Part&)>& visit) const;

 private:
  [[nodiscard]] bool halve();
  [[nodiscard]] std::int64_t partial_depth() const;
  [[nodiscard]] kernels::PackedOperand packed(std::int64_t lines, std::int64_t batch_stride,
                                              std::int64_t members) const;

  ArrangedProduct problem_;  ///< With the batch axes that the host loops over.
  BatchAxis batch_;          ///< The one that the kernels do.
  int multiprocessors_;
  std::int64_t tile_side_;
  Part part_;
};

}  // namespace tilefly
