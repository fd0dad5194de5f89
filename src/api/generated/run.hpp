// From a generated function's bundle to its plan.
#pragma once

#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "api/plans/plan.hpp"
#include "gpu/precompiled_kernels.hpp"

namespace tilefly::api {

/// A plan, and what it points to.
struct GeneratedPlan {
  gpu::PrecompiledKernels precompiled;
  std::optional<gpu::Device> device;
  std::unique_ptr<tilefly_plan> plan;
  bool is_as_recorded = false;  ///< Whether the plan follows the bundle's script.

  [[nodiscard]] bool is_current() const { return !device || device->generation() == plan->generation; }
};

/// For arrays on the GPU `ordinal`, or on the host without one.
std::shared_ptr<const GeneratedPlan> prepare_generated(std::string_view bytes, std::optional<int> ordinal);

/// Takes away the plans that calls have kept, so that the next calls make them again. For tests: a graph may
/// have captured any of them.
std::vector<std::shared_ptr<const GeneratedPlan>> take_generated_plans();

}  // namespace tilefly::api
