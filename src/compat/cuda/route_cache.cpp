#include "compat/cuda/route_cache.hpp"

#include "api/plans/captured_plans.hpp"
#include "base/fork_safe.hpp"
#include "base/lru_cache.hpp"
#include "compat/cuda/shapes.hpp"

namespace tilefly::compat::cuda {
namespace {

/// Smaller tables share the driver's pages, so releasing one frees none.
constexpr std::size_t large_table_bytes = std::size_t{1} << 20;

struct Hash {
  std::size_t operator()(const RouteKey& key) const {
    return std::visit([](const auto& shape) { return hash_of(shape); }, key.shape);
  }
};

struct Routes : LruCache<RouteKey, SharedRoute, Hash, ForkSafeMutex> {
  Routes() : LruCache(most_route_bytes) {}
};

}  // namespace

SharedRoute find_route(const RouteKey& key) { return immortal<Routes>().find(key).value_or(nullptr); }

SharedRoute keep_route(const RouteKey& key, Route route, const gpu::Device& device) {
  const gpu::DeviceScope while_evicting(device);
  auto shared = std::make_shared<const Route>(std::move(route));
  immortal<Routes>().insert(key, shared, shared->bytes());
  return shared;
}

bool drop_routes_with_memory() {
  const bool had_graphs = api::drop_plans_of_ended_graphs();
  const auto has_tables = [](const SharedRoute& route) {
    return route->plan && api::kept_bytes(*route->plan->root, 0) >= large_table_bytes;
  };
  return immortal<Routes>().erase_if(has_tables) || had_graphs;
}

}  // namespace tilefly::compat::cuda
