// The private functions that look into the planner.
#include "api/guard.hpp"
#include "api/plan.hpp"
#include "api/private.hpp"
#include "api/private_arguments.hpp"
#include "api/solver_table.hpp"

using namespace tilefly;

namespace {

OfferReport report_of(const Answer& answer) {
  OfferReport report{.solver = std::string(answer.solver->name), .reason = answer.offer.reason};
  for (const Candidate& candidate : answer.offer.candidates) {
    report.candidates.push_back({.variant = candidate.variant,
                                 .seconds = candidate.seconds,
                                 .workspace_bytes = candidate.workspace_bytes});
  }
  return report;
}

void add_steps(const Plan& plan, int depth, std::vector<StepReport>& steps) {
  steps.push_back({.depth = depth,
                   .solver = plan.solver,
                   .variant = plan.variant,
                   .problem = plan.problem,
                   .workspace_bytes = plan.workspace_bytes});
  for (const PlanPointer& child : plan.children) add_steps(*child, depth + 1, steps);
}

}  // namespace

tilefly_status tilefly_private_solvers(std::vector<SolverReport>* solvers) {
  return api::guarded(__func__, [&] {
    for (const Solver* solver : solver_table()) {
      solvers->push_back({.name = std::string(solver->name), .place = std::string(name_of(solver->place))});
    }
  });
}

tilefly_status tilefly_private_offers(const Call* call, std::vector<OfferReport>* offers) {
  return api::guarded(__func__, [&] {
    const tilefly_options options = call->all_options();
    const std::optional<Request> request = api::request_for(api::arguments_of(*call), &options);
    if (!request) return;
    std::optional<gpu::DeviceScope> scope;
    if (request->target.device != nullptr) scope.emplace(*request->target.device);
    for (const Answer& answer : explain(solver_table(), *request)) offers->push_back(report_of(answer));
  });
}

tilefly_status tilefly_private_plan(tilefly_plan** plan, const Call* call, const char* variant) {
  return api::guarded(__func__, [&] {
    const tilefly_options options = call->all_options();
    api::Arguments arguments = api::arguments_of(*call);
    arguments.variant = variant;
    *plan = api::make_plan(arguments, &options).release();
  });
}

tilefly_status tilefly_private_steps(const tilefly_plan* plan, std::vector<StepReport>* steps) {
  return api::guarded(__func__, [&] {
    if (plan->root) add_steps(*plan->root, 0, *steps);
  });
}
