// The result of planning: an immutable tree that can run.
#pragma once

#include <cstddef>
#include <functional>
#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "gpu/device.hpp"
#include "problem/operand.hpp"

namespace tilefly {

namespace kernels {
struct Bindings;
namespace outliers {
struct Screen;
}  // namespace outliers
}  // namespace kernels

/// What differs from one run of a plan to the next. It owns nothing, so making one never allocates.
struct Run {
  /// The inputs come first and the outputs last: {in, out} for a transform or a copy, {signal, filter, out}
  /// for a convolution, {alpha, a, b, beta, c} for a product, and any number for a graph. Each points at the
  /// element whose indices are all 0, and is aligned only to the element's real type (4 bytes for c64).
  std::span<void* const> arrays{};
  std::byte* workspace = nullptr;  ///< Plan::workspace_bytes, on the GPU if the plan computes there.
  gpu::Stream stream = nullptr;
  bool* wrote_to_host = nullptr;  ///< If not null, a staged plan sets it once it has touched the output.
  const kernels::Bindings* bindings = nullptr;  ///< What the problem's fused functions read, on the host.

  // What outliers::guarded gives a convolution's method.
  const kernels::outliers::Screen* screen = nullptr;  ///< On the host. Null for work on the CPU.
  const void* taps = nullptr;                         ///< The filter before it was prepared.

  [[nodiscard]] const void* input(std::size_t index = 0) const { return arrays[index]; }
  [[nodiscard]] void* output() const { return arrays.back(); }

  /// The same run on other arrays, as in `child.run(run.on({buffer, run.output()}))`. The result refers to
  /// the list, so it must not outlive the statement.
  [[nodiscard]] Run on(std::initializer_list<const void*> addresses) const {
    Run other = *this;
    other.arrays = {const_cast<void* const*>(addresses.begin()), addresses.size()};
    return other;
  }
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
