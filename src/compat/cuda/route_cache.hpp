// The routes that a process has chosen.
#pragma once

#include <memory>
#include <variant>

#include "compat/cuda/route.hpp"

namespace tilefly::compat::cuda {

struct RouteKey {
  std::variant<TransformShape, ProductShape> shape;
  std::uint64_t generation;  ///< The device's.

  bool operator==(const RouteKey&) const = default;
};

using SharedRoute = std::shared_ptr<const Route>;

/// Null if there is none.
SharedRoute find_route(const RouteKey& key);

SharedRoute keep_route(const RouteKey& key, Route route, const gpu::Device& device);

/// Releases the plans with large tables, and what graphs that have ended still hold. False if there was none.
bool drop_routes_with_memory();

}  // namespace tilefly::compat::cuda
