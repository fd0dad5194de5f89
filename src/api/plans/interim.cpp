#include "api/plans/interim.hpp"

#include "api/solver_table.hpp"

namespace tilefly::api {
namespace {

/// Host arrays have had their wait: the automatic back end counts compiling in the cost of using the GPU.
bool may_wait(const Call& call, const Options& options, const Residence& residence) {
  return call.is<TransformParameters>() && residence.target.place == Place::gpu &&
         options.backend != Backend::gpu;
}

/// Null if there is none, say for want of cuFFT.
std::unique_ptr<tilefly_plan> plan_without_compiling(const Call& call, Options options,
                                                     const Residence& residence) {
  options.may_compile = false;
  try {
    return make_plan(call, options, residence);
  } catch (const Error& error) {
    if (error.status() != Status::unsupported && error.status() != Status::no_memory) throw;
    return nullptr;
  }
}

}  // namespace

OneCallPlan make_one_call_plan(const Call& call, const Options& options, const Residence& residence) {
  if (!may_wait(call, options, residence)) return {make_plan(call, options, residence)};
  const Request request = request_for(call, options, residence);
  if (const std::optional<double> best = seconds_if_compiled(solver_table(), request)) {
    std::shared_ptr<Payback> payback = Payback::of(request.problem, request.target);
    std::unique_ptr<tilefly_plan> plan =
        payback->is_reached() ? nullptr : plan_without_compiling(call, options, residence);
    // A plan that is no slower has lost for the memory that it takes.
    if (const double saving = plan ? plan->seconds - *best : 0; saving > 0)
      return {std::move(plan), {.payback = std::move(payback), .saving = saving}};
    payback->settle();
  }
  return {make_plan(call, options, residence)};
}

}  // namespace tilefly::api
