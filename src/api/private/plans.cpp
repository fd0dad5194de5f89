// The private functions that look into the planner.
#include "api/boundary/guard.hpp"
#include "api/generated/call.hpp"
#include "api/operations/operations.hpp"
#include "api/plans/plan.hpp"
#include "api/private/common.hpp"
#include "api/private/explain.hpp"
#include "api/solver_table.hpp"
#include "base/error.hpp"
#include "gpu/libraries.hpp"
#include "gpu/precompiled_kernels.hpp"
#include "gpu/reference_gpus.hpp"

using namespace tilefly;

namespace {

OfferReport report_of(const Answer& answer) {
  OfferReport report{.solver = std::string(answer.solver->name),
                     .reason = answer.offer.reason,
                     .is_last_resort = answer.solver->last_resort};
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

std::string describe_reference(const gpu::DeviceProperties& gpu) {
  const int cluster_blocks = profile_of(gpu).cluster_blocks;
  return format(
      "{} (sm_{}), {} figures: {} multiprocessors, {:.0f} GB/s, {} KiB of shared memory a block, {}",
      gpu.name, gpu.architecture, profile_of(gpu).copy_efficiency.is_measured ? "measured" : "nominal",
      gpu.multiprocessors, gpu.memory_bytes_per_second * 1e-9, gpu.shared_bytes_per_block >> 10,
      cluster_blocks == 1 ? "no clusters" : format("clusters of up to {}", cluster_blocks));
}

api::Options options_of(const Call& call) {
  const tilefly_options given = call.all_options();
  return api::planning_options(&given);
}

/// Nothing for an empty output.
std::optional<Request> request_without_gpu(const Call& call, const gpu::Device& offline) {
  if (call.output.memory == TILEFLY_MEMORY_HOST || call.options.backend == TILEFLY_BACKEND_CPU) {
    fail(Status::invalid,
         "the problem has memory=host or backend=cpu, but --arch plans for arrays on a GPU; leave that out");
  }
  if (call.options.effort == TILEFLY_EFFORT_MEASURE) {
    fail(Status::invalid, "the problem has effort=measure, but --arch uses no GPU; leave that out");
  }
  api::Options options = options_of(call);
  options.effort = Effort::estimate;
  api::check_arrays(call);
  if (!api::problem_of(call)) return std::nullopt;
  return api::request_for(call, options, api::residence_on(offline, call, options));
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
    const api::Options options = options_of(*call);
    api::check_arrays(*call);
    if (!api::problem_of(*call)) return;
    const Request request = api::request_for(*call, options, api::locate(*call, options, api::expected_runs));
    std::optional<gpu::DeviceScope> scope;
    if (request.target.device != nullptr) scope.emplace(*request.target.device);
    for (const Answer& answer : explain(solver_table(), request)) offers->push_back(report_of(answer));
  });
}

tilefly_status tilefly_private_explain(const Call* call, int architecture, Explanation* explanation) {
  return api::guarded(__func__, [&] {
    if (!gpu::toolkit_version()) {
      fail(Status::unsupported, "Tilefly was built without CUDA; --arch needs a build that has it");
    }
    gpu::PrecompiledKernels precompiled;
    const gpu::Device device(gpu::Device::offline, gpu::reference_gpu(architecture), &precompiled);
    const std::optional<Request> request = request_without_gpu(*call, device);
    explanation->gpu = describe_reference(device.properties());
    if (!request) {
      explanation->plan = "nothing: the output is empty\n";
      return;
    }
    for (const Answer& answer : explain(solver_table(), *request))
      explanation->offers.push_back(report_of(answer));
    const PlanPointer plan = decide(solver_table(), *request).plan;
    add_steps(*plan, 0, explanation->steps);
    explanation->plan = describe(*plan);
    explanation->workspace_bytes = plan->workspace_bytes;
  });
}

tilefly_status tilefly_private_plan(tilefly_plan** plan, const Call* call, const char* variant) {
  return api::guarded(__func__, [&] {
    api::Options options = options_of(*call);
    options.variant = variant;
    *plan = api::make_plan(*call, options).release();
  });
}

tilefly_status tilefly_private_steps(const tilefly_plan* plan, std::vector<StepReport>* steps) {
  return api::guarded(__func__, [&] {
    if (plan->root) add_steps(*plan->root, 0, *steps);
  });
}
