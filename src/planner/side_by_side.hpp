// Building several plans at once, since each may spend a second in the compiler.
#pragma once

#include <optional>

#include "base/threads.hpp"
#include "gpu/call.hpp"
#include "planner/solver.hpp"

namespace tilefly {

/// Calls `build(index)` for each index under `count`, on threads that have the device, if any, current.
template <class Build>
void build_side_by_side(std::size_t count, const Target& target, const Build& build) {
  gpu::CallState* const call = gpu::current_call();
  parallel_for(target.threads, static_cast<std::int64_t>(count),
               [&](std::int64_t begin, std::int64_t end, int /*worker*/) {
                 const gpu::JoinedCall joined(call);
                 std::optional<gpu::DeviceScope> scope;
                 if (target.device != nullptr) scope.emplace(*target.device);
                 for (std::int64_t index = begin; index < end; ++index)
                   build(static_cast<std::size_t>(index));
               });
}

}  // namespace tilefly
