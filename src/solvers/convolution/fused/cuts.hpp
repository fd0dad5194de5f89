// Cutting a convolution into circular ones, each over a box whose lengths transform quickly.
#pragma once

#include <cstdint>
#include <vector>

#include "gpu/device.hpp"
#include "problem/convolution_problem.hpp"

namespace tilefly::fused {

/// Along one axis, segment s holds the signal from index s hop + offset - skip. Its results from index `skip`
/// on are the outputs from s hop on, and the earlier ones have wrapped round.
struct Cut {
  std::int64_t length = 1;
  std::int64_t skip = 0;
  std::int64_t segments = 1;
  /// The segment is a circular convolution's whole period. Then the filter is rotated by the offset instead.
  bool is_period = false;

  [[nodiscard]] std::int64_t hop() const { return length - skip; }
};

/// One for each of the problem's axes.
using Cuts = std::vector<Cut>;

enum class Extent : std::uint8_t {
  whole,     ///< One segment.
  segments,  ///< Several along some axis.
};

/// The few ways that are worth a search for kernels.
std::vector<Cuts> likely_cuts(const ConvolutionProblem& problem, Extent extent,
                              const gpu::DeviceProperties& device);

}  // namespace tilefly::fused
