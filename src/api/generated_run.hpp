// From a generated function's bundle to its plan.
#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "api/plan.hpp"
#include "gpu/shelf.hpp"

namespace tilefly::api {

/// A plan, and what it points to.
struct Prepared {
  gpu::Shelf shelf;
  std::optional<gpu::Device> device;
  std::unique_ptr<tilefly_plan> plan;

  [[nodiscard]] bool is_current() const { return !device || device->generation() == plan->generation; }
};

/// For arrays on the GPU `ordinal`, or on the host without one.
std::shared_ptr<const Prepared> prepare_generated(std::string_view bytes, std::optional<int> ordinal);

}  // namespace tilefly::api
