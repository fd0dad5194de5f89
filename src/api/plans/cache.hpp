// The one-call forms, which keep their plans in a cache.
#pragma once

#include "api/boundary/options.hpp"
#include "problem/call.hpp"

namespace tilefly::api {

/// Checks the call, finds or makes its plan, and runs that on the options' stream.
void plan_and_execute(const Call& call, const Options& options);

void clear_plan_cache();

}  // namespace tilefly::api
