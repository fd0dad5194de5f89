// Which plan a one-call form makes. A transform on device arrays starts on one that compiles nothing, and
// moves to the best when its Payback is reached.
#pragma once

#include <memory>

#include "api/plans/plan.hpp"
#include "planner/payback.hpp"

namespace tilefly::api {

struct Interim {
  std::shared_ptr<Payback> payback{};  ///< Null if the plan is not an interim one.
  double saving = 0;                   ///< What each run adds to it.

  [[nodiscard]] bool has_expired() const { return payback && payback->is_reached(); }
};

struct OneCallPlan {
  std::unique_ptr<tilefly_plan> plan;
  Interim interim{};
};

/// As make_plan.
OneCallPlan make_one_call_plan(const Call& call, const Options& options, const Residence& residence);

}  // namespace tilefly::api
