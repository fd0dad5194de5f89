// A transform whose axes fit one block together: a line, a plane or a cube, read once and written once.
#include "solvers/fft/pass/launch.hpp"
#include "solvers/fft/pass/search.hpp"

namespace tilefly {
namespace {

Offer offer(const FftProblem& problem, const Target& target, Planner& /*planner*/) {
  const std::optional<pass::PassTask> task = pass::whole_task(problem);
  if (!task) {
    return decline("it takes one to three axes, and in place only matching layouts");
  }
  return pass::offer_designs(pass::single_designs(*task, target.device->properties()), problem, target,
                             "one transform does not fit a block");
}

}  // namespace

extern const Solver one_pass_solver = make_solver<FftProblem, offer>("pass", Place::gpu);

}  // namespace tilefly
