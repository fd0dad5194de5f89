// One long axis as two or three passes, each a launch of its own over the whole batch. It serves transforms
// that no cache holds, and those too few to keep joined passes busy.
#include "planner/side_by_side.hpp"
#include "solvers/fft/pass/launch.hpp"
#include "solvers/fft/pass/search.hpp"

namespace tilefly {
namespace {

using pass::Design;
using pass::Route;

Plan build(const std::vector<Design>& designs, pass::Factors factors, std::size_t workspace,
           const Target& target) {
  Plan plan{.run = {}, .workspace_bytes = workspace};
  std::vector<Plan> launches(designs.size());
  build_side_by_side(designs.size(), target, [&](std::size_t index) {
    pass::Factors own = index + 1 == designs.size() ? factors : pass::Factors{};
    own.conjugate_input = index == 0 && factors.conjugate_input;
    launches[index] = pass::build_plan(designs[index], own, *target.device);
  });
  for (const Plan& launch : launches) plan.table_bytes += launch.table_bytes;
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

std::optional<Candidate> candidate_for(const Route& route, const FftProblem& problem, const Target& target) {
  Candidate candidate{.variant = route.name + ":",
                      .workspace_bytes = static_cast<std::size_t>(route.middle_bytes),
                      .build = {}};
  std::vector<Design> designs;
  for (const pass::PassTask& task : route.passes) {
    const std::vector<Design> choices = pass::single_designs(task, target.device->properties());
    if (choices.empty()) return std::nullopt;
    candidate.variant += (designs.empty() ? " " : " | ") + describe(choices.front());
    candidate.seconds += designs.emplace_back(choices.front()).seconds;
  }
  candidate.build = [designs, factors = pass::factors_of(problem), bytes = candidate.workspace_bytes,
                     target] { return build(designs, factors, bytes, target); };
  return candidate;
}

Offer offer(const FftProblem& problem, const Target& target, Planner& planner) {
  if (auto beaten = pass::decline_if_beaten({.trips = 1.9, .launches = 2}, problem, target, planner))
    return *beaten;
  Offer offer{.candidates = {},
              .reason = "it takes one long axis, with small factors or a chirp of modest length"};
  for (const Route& route : pass::separate_routes(problem)) {
    if (auto candidate = candidate_for(route, problem, target)) {
      offer.candidates.push_back(std::move(*candidate));
    }
  }
  return offer;
}

}  // namespace

extern const Solver launches_solver = make_solver<FftProblem, offer>("launches", Place::gpu);

}  // namespace tilefly
