// How a split product is laid out in panels, and cut into parts that fit its workspace.
#pragma once

#include <string>

#include "kernels/gemm/split_layout.cuh"
#include "solvers/gemm/parts.hpp"
#include "solvers/gemm/stream_k_plan.hpp"

namespace tilefly {

/// With fewer terms, plain arithmetic is more accurate.
inline constexpr std::int64_t split_least_depth = 256;

/// What keeps the multiprocessors busy that a part's tiles would leave idle.
enum class DepthSharing : std::uint8_t {
  none,
  split_k,  ///< The kernels see a batch of shorter products, whose sums a further launch adds.
  stream_k
};

class SplitTiling {
 public:
  SplitTiling(ArrangedProduct problem, DepthSharing sharing, int multiprocessors);

  /// Halves the parts until one fits. False if none does.
  bool fit(std::size_t bytes);

  [[nodiscard]] const ProductParts& parts() const { return parts_; }
  [[nodiscard]] std::string variant() const;

  /// How many partial sums each of the part's outputs has.
  [[nodiscard]] std::int64_t partials(const ProductPart& part) const;

  /// The part as the kernels see it.
  [[nodiscard]] ProductPart as_launched(const ProductPart& part) const;

  // Of a part as launched.
  [[nodiscard]] std::int64_t panels(const ProductPart& launched) const;
  [[nodiscard]] std::int64_t tiles(const ProductPart& launched) const;
  [[nodiscard]] StreamKPlan stream_k(const ProductPart& launched) const;

  // The workspace holds a's panels, b's panels, a's records, b's records, a flag for each tile and one for
  // all, and any partial sums of split-k or stream-K.
  [[nodiscard]] std::size_t workspace_bytes() const;
  [[nodiscard]] std::size_t packed_bytes() const;
  [[nodiscard]] std::size_t partial_bytes() const;

  /// All but the size of the packing kernel's clusters.
  [[nodiscard]] kernels::SplitArguments arguments(const kernels::Product& product, const ProductPart& part,
                                                  std::byte* workspace) const;

 private:
  [[nodiscard]] bool halve();
  [[nodiscard]] std::int64_t partial_depth() const;
  [[nodiscard]] kernels::PackedOperand packed(std::int64_t lines, std::int64_t BatchAxis::* stride,
                                              std::int64_t members) const;

  ProductParts parts_;
  DepthSharing sharing_;
  int multiprocessors_;
  std::int64_t tile_side_;
};

}  // namespace tilefly
