// The result of planning: an immutable tree that can run.
#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "gpu/device.hpp"

namespace tilefly {

/// The addresses for one run. Each points at the element whose indices are all 0, and is aligned only to
/// the element's real type (4 bytes for c64).
struct Run {
  /// One array for a transform or a copy; {alpha, a, b, beta} for a product; {signal, filter} for a
  /// convolution.
  std::array<const void*, 4> inputs{};
  void* output = nullptr;
  std::byte* workspace = nullptr;  ///< Plan::workspace_bytes, on the GPU if the plan computes there.
  gpu::Stream stream = nullptr;
  bool* wrote_to_host = nullptr;  ///< If not null, a staged plan sets it once it has touched the output.
  std::span<void* const>
      arrays{};  ///< Of a graph, by number. Its plan takes these in place of the first two.
};

/// Workspace starts at a multiple of this, and a plan that lends a part to a child keeps it so.
inline constexpr std::size_t workspace_alignment = 256;

struct Plan;
using PlanPointer = std::shared_ptr<const Plan>;

struct Plan {
  /// Safe to call from many threads at once. On device data it only queues work on the run's stream.
  std::function<void(const Run&)> run;
  std::size_t workspace_bytes = 0;  ///< The children's included.
  std::size_t table_bytes = 0;      ///< Memory that this node itself keeps, for the caps on caches.
  std::vector<PlanPointer> children{};

  /// Of a convolution with a fixed filter. The plan's owner runs this once, from the filter to
  /// `prepared_bytes` that lie where workspace does and are aligned like it. Runs then get those in the
  /// filter's place.
  PlanPointer preparation{};
  std::size_t prepared_bytes = 0;

  // The planner fills these in.
  std::string solver{};
  std::string variant{};
  std::string problem{};
};

/// The tree, one indented line a step.
std::string describe(const Plan& plan);

/// Each solver in the tree once, parents first, joined by '+'.
std::string solver_names(const Plan& plan);

}  // namespace tilefly
