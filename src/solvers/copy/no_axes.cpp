// A transform along no axes is a copy.
#include <algorithm>

#include "planner/solver.hpp"
#include "solvers/copy/copies.hpp"
#include "solvers/fft/sequence.hpp"

namespace tilefly {
namespace {

Offer offer(const FftProblem& problem, const Target& target, Planner& planner) {
  if (!problem.axes.empty()) return decline("there are axes to transform");
  const CopyProblem copy{.type = input_type(problem),
                         .axes = problem.loops,
                         .scale = problem.scale,
                         .conjugate = problem.conjugate_input != problem.conjugate_output};
  if (problem.in_place) {
    const auto stays = [](const Axis& loop) { return loop.in_stride == loop.out_stride; };
    if (!keeps_bits(copy) || !std::ranges::all_of(problem.loops, stays)) {
      return decline("in place, it can only leave the array as it is");
    }
    return offer_one({.variant = "nothing to do", .build = [] { return Plan{.run = [](const Run&) {}}; }});
  }
  return offer_sequence({.steps = {{.work = copy, .from = Endpoint::input, .to = Endpoint::output}}}, target,
                        planner);
}

}  // namespace

extern const Solver cpu_no_axes_solver = make_solver<FftProblem, offer>("cpu-no-axes", Place::cpu);
extern const Solver gpu_no_axes_solver = make_solver<FftProblem, offer>("no-axes", Place::gpu);

}  // namespace tilefly
