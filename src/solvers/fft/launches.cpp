// One long axis as two or three passes, each a launch of its own over the whole batch. It serves transforms
// that no cache holds, and those too few to keep joined passes busy.
#include <algorithm>

#include "base/checked.hpp"
#include "solvers/fft/pass/launch.hpp"
#include "solvers/fft/pass/search.hpp"

namespace tilefly {
namespace {

using pass::Design;
using pass::Route;

/// The route's passes, with its items as further loops. Returns the workspace that holds them all.
std::size_t fold_items(Route& route) {
  const std::int64_t element = pass::element_bytes(route.passes.front().precision, kernels::Step::complex);
  std::int64_t dense_stride = route.middle_bytes / element;
  for (auto item = route.items.rbegin(); item != route.items.rend(); ++item) {
    const std::int64_t middle = route.middle_bytes == 0 ? item->out_stride : dense_stride;
    for (pass::PassTask& task : route.passes) {
      task.loops.push_back({.length = item->length,
                            .in_stride = &task == &route.passes.front() ? item->in_stride : middle,
                            .out_stride = &task == &route.passes.back() ? item->out_stride : middle});
    }
    dense_stride = checked_multiply(dense_stride, item->length);
  }
  return static_cast<std::size_t>(checked_multiply(dense_stride, element));
}

Plan build(const std::vector<Design>& designs, pass::Factors factors, std::size_t workspace,
           const gpu::Device& device) {
  Plan plan{.run = {}, .workspace_bytes = workspace};
  std::vector<Plan> launches;
  for (const Design& design : designs) {
    pass::Factors own = &design == &designs.back() ? factors : pass::Factors{};
    own.conjugate_input = &design == &designs.front() && factors.conjugate_input;
    plan.table_bytes += launches.emplace_back(pass::build_plan(design, own, device)).table_bytes;
  }
  plan.run = [launches = std::move(launches), in_output = workspace == 0](const Run& run) {
    void* middle = in_output ? run.output : run.workspace;
    for (const Plan& launch : launches) {
      launch.run({.inputs = {&launch == &launches.front() ? run.inputs[0] : middle},
                  .output = &launch == &launches.back() ? run.output : middle,
                  .stream = run.stream});
    }
  };
  return plan;
}

std::optional<Candidate> candidate_for(Route route, const FftProblem& problem, const gpu::Device& device) {
  Candidate candidate{.variant = route.name + ":", .workspace_bytes = fold_items(route), .build = {}};
  std::vector<Design> designs;
  for (const pass::PassTask& task : route.passes) {
    const std::vector<Design> choices = pass::single_designs(task, device.properties());
    if (choices.empty()) return std::nullopt;
    candidate.variant += (designs.empty() ? " " : " | ") + describe(choices.front());
    candidate.seconds += designs.emplace_back(choices.front()).seconds;
  }
  candidate.build = [designs, factors = pass::factors_of(problem), bytes = candidate.workspace_bytes,
                     &device] { return build(designs, factors, bytes, device); };
  return candidate;
}

Offer offer(const FftProblem& problem, const Target& target, Planner& /*planner*/) {
  std::vector<Route> routes = pass::long_routes(problem, pass::Middle::output);
  if (routes.empty()) routes = pass::long_routes(problem, pass::Middle::workspace);
  Offer offer{.candidates = {},
              .reason = "it takes one long axis, with small factors or a chirp of modest length"};
  for (Route& route : routes) {
    if (auto candidate = candidate_for(std::move(route), problem, *target.device)) {
      offer.candidates.push_back(std::move(*candidate));
    }
  }
  return offer;
}

}  // namespace

extern const Solver launches_solver = make_solver<FftProblem, offer>("launches", Place::gpu);

}  // namespace tilefly
