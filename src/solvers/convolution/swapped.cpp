// A filter that is larger than its signal changes places with it, since every method cuts only the signal.
#include <utility>

#include "planner/solver.hpp"

namespace tilefly {
namespace {

ConvolutionProblem swapped(ConvolutionProblem problem) {
  std::swap(problem.signal_type, problem.filter_type);
  std::swap(problem.conjugate_signal, problem.conjugate_filter);
  for (FilterAxis& loop : problem.loops) std::swap(loop.signal_stride, loop.filter_stride);
  for (FilterAxis& axis : problem.axes) {
    std::swap(axis.signal_stride, axis.filter_stride);
    std::swap(axis.signal_length, axis.taps);
  }
  return problem;
}

Offer offer(const ConvolutionProblem& problem, const Target& target, Planner& planner) {
  if (problem.fixed_filter || problem.circular) return decline("the filter is fixed, or the signal repeats");
  const ConvolutionProblem other = swapped(problem);
  if (tap_count(other) >= tap_count(problem)) return decline("the filter is no larger than the signal");
  const std::optional<Choice> choice = planner.choose(other, target);
  if (!choice) return decline("no solver takes {}", to_text(other));
  return offer_one({.variant = {},
                    .seconds = choice->seconds,
                    .workspace_bytes = choice->workspace_bytes,
                    .build = [build = choice->build] {
                      const PlanPointer child = build();
                      const auto run = [child](Run given) {
                        std::swap(given.inputs[0], given.inputs[1]);
                        child->run(given);
                      };
                      return Plan{.run = run, .workspace_bytes = child->workspace_bytes, .children = {child}};
                    }});
}

}  // namespace

extern const Solver cpu_swapped_solver = make_solver<ConvolutionProblem, offer>("cpu-swapped", Place::cpu);
extern const Solver gpu_swapped_solver = make_solver<ConvolutionProblem, offer>("swapped", Place::gpu);
extern const Solver staged_swapped_solver =
    make_solver<ConvolutionProblem, offer>("staged-swapped", Place::staged);

}  // namespace tilefly
