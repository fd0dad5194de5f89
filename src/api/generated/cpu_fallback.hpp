// A generated function's last resort for device arrays: they are copied to the host, and the CPU computes.
#pragma once

#include <memory>

#include "api/generated/call.hpp"

namespace tilefly::api {

/// A plan for arrays on `device`, whose runs wait for their stream. Throws unsupported for tables of
/// pointers.
std::unique_ptr<tilefly_plan> plan_cpu_fallback(const GeneratedCall& generated, const gpu::Device& device);

}  // namespace tilefly::api
