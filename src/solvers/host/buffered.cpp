// In place between two layouts whose tiles would overwrite each other's input: the CPU copies the input to a
// buffer, and the tiles are read from there.
#include "problem/layout.hpp"
#include "solvers/fft/sequence.hpp"

namespace tilefly {
namespace {

Offer offer(const FftProblem& problem, const Target& target, Planner& planner) {
  const std::vector<Layout> layouts = layouts_of(problem);
  if (!problem.in_place || layouts.front() == layouts.back()) {
    return decline("the transform is not in place between two layouts");
  }
  const Layout buffer = packed(layouts.front());
  FftProblem apart = problem;
  apart.in_place = false;
  return offer_sequence(
      {.buffer_bytes = extent_of(buffer).bytes(),
       .steps = {{.work = copy_between(layouts.front(), buffer), .from = Array::input, .to = Array::buffer},
                 {.work = with_layouts(apart, {buffer, layouts.back()}),
                  .from = Array::buffer,
                  .to = Array::output}}},
      target, planner);
}

}  // namespace

extern const Solver staged_buffered_solver =
    as_last_resort(make_solver<FftProblem, offer>("staged-buffered", Place::staged));

}  // namespace tilefly
