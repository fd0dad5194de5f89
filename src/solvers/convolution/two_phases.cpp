#include "solvers/convolution/two_phases.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "base/checked.hpp"
#include "planner/side_by_side.hpp"
#include "problem/layout.hpp"
#include "solvers/copy/copies.hpp"

namespace tilefly {
namespace {

Plan in_each_run(const Plan& prepare, Plan apply, std::size_t room) {
  apply.workspace_bytes = room + std::max(prepare.workspace_bytes, apply.workspace_bytes);
  apply.table_bytes += prepare.table_bytes;
  apply.children.insert(apply.children.begin(), prepare.children.begin(), prepare.children.end());
  apply.run = [first = prepare.run, second = std::move(apply.run), room](Run run) {
    std::byte* const prepared = std::exchange(run.workspace, run.workspace + room);
    first(run.on({run.input(1), prepared}));
    second(run.on({run.input(), prepared, run.output()}));
  };
  return apply;
}

}  // namespace

Candidate candidate_of(TwoPhases phases, const ConvolutionProblem& problem, const Target& target) {
  const std::size_t room = round_up(phases.prepared_bytes, workspace_alignment);
  Candidate candidate = phases.apply;
  candidate.compiles = candidate.compiles || phases.prepare.compiles;
  if (problem.fixed_filter) {
    candidate.prepared_bytes = room;
  } else {
    candidate.seconds += phases.prepare.seconds;
    candidate.workspace_bytes = room + std::max(phases.prepare.workspace_bytes, candidate.workspace_bytes);
  }
  candidate.build = [builders = std::array{std::move(phases.prepare.build), std::move(phases.apply.build)},
                     is_fixed = problem.fixed_filter, room, target] {
    std::array<Plan, 2> plans;
    build_side_by_side(plans.size(), target, [&](std::size_t index) { plans[index] = builders[index](); });
    auto& [prepare, apply] = plans;
    if (!is_fixed) return in_each_run(prepare, std::move(apply), room);
    apply.preparation = std::make_shared<const Plan>(std::move(prepare));
    apply.prepared_bytes = room;
    return std::move(apply);
  };
  return candidate;
}

ConvolutionProblem with_packed_filter(const ConvolutionProblem& problem) {
  std::vector<Layout> layouts = layouts_of(problem);
  layouts[1] = packed(layouts[1]);
  return std::get<ConvolutionProblem>(with_layouts(problem, layouts));
}

std::size_t packed_filter_bytes(const ConvolutionProblem& problem) {
  return extent_of(packed(layouts_of(problem)[1])).bytes();
}

Plan plan_filter_copy(const ConvolutionProblem& problem, const Target& target) {
  const Layout filter = layouts_of(problem)[1];
  const CopyProblem copy = copy_between(filter, packed(filter));
  return target.device != nullptr ? plan_gpu_copy(copy, *target.device) : plan_cpu_copy(copy, target.threads);
}

}  // namespace tilefly
