// The two forms of a public operation. `describe` gives its Call, and may throw.
#pragma once

#include "api/boundary/guard.hpp"
#include "api/plans/cache.hpp"
#include "api/plans/plan.hpp"
#include "base/error.hpp"
#include "gpu/caller.hpp"

namespace tilefly::api {

template <class Describe>
tilefly_status one_call_form(const char* function, const tilefly_options* given, const Describe& describe) {
  return guarded(function, [&] {
    const Options options = read_options(given);
    const gpu::ArraysOnStream arrays(options.stream);
    plan_and_execute(describe(), options);
  });
}

template <class Describe>
tilefly_status planning_form(const char* function, tilefly_plan** plan, const tilefly_options* given,
                             const Describe& describe) {
  return guarded(function, [&] {
    if (plan == nullptr) fail(Status::invalid, "plan is NULL; pass where the plan is to go");
    *plan = nullptr;
    const Options options = planning_options(given);
    *plan = make_plan(describe(), options).release();
  });
}

}  // namespace tilefly::api
