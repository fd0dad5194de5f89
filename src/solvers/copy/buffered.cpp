// In place between any two layouts: the input is copied to a buffer, and transformed from there.
#include "problem/layout.hpp"
#include "solvers/fft/sequence.hpp"

namespace tilefly {
namespace {

Offer offer(const FftProblem& problem, const Target& target, Planner& planner) {
  if (!problem.in_place) return decline("the transform is not in place");
  const std::vector<Layout> layouts = layouts_of(problem);
  if (target.place == Place::staged && layouts.front() == layouts.back()) {
    return decline("with one layout, no tile overwrites another's input");
  }
  const Layout buffer = packed(layouts.front());
  FftProblem apart = problem;
  apart.in_place = false;
  const SequenceStep copy{
      .work = copy_between(layouts.front(), buffer), .from = Endpoint::input, .to = Endpoint::buffer};
  const SequenceStep transform{.work = with_layouts(apart, {buffer, layouts.back()}),
                               .from = Endpoint::buffer,
                               .to = Endpoint::output};
  return offer_sequence({.buffer_bytes = extent_of(buffer).bytes(), .steps = {copy, transform}}, target,
                        planner);
}

}  // namespace

extern const Solver cpu_buffered_solver = make_solver<FftProblem, offer>("cpu-buffered", Place::cpu);
extern const Solver gpu_buffered_solver = make_solver<FftProblem, offer>("buffered", Place::gpu);
extern const Solver staged_buffered_solver =
    as_last_resort(make_solver<FftProblem, offer>("staged-buffered", Place::staged));

}  // namespace tilefly
