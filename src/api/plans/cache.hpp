// The one-call forms, which keep their plans in a cache.
#pragma once

#include <cstddef>

#include "api/boundary/options.hpp"
#include "problem/call.hpp"

namespace tilefly::api {

/// What a step is charged besides its tables, for the code and the vendor's state that it keeps alive.
inline constexpr std::size_t bytes_per_step = std::size_t{64} << 10;

/// Programs call products in ever new shapes, and compiling for one takes about a second. A smaller saving in
/// each call would need over 100000 calls to repay that.
inline constexpr double least_saving_to_compile_a_product = 10e-6;

/// Checks the call, finds or makes its plan, and runs that on the options' stream.
void plan_and_execute(const Call& call, const Options& options);

void clear_plan_cache();

}  // namespace tilefly::api
