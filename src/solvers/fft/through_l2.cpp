// Two or three passes in one launch. Each follows the one before at a short distance, so that it finds its
// data in the L2 cache and not in device memory.
#include "solvers/fft/pass/launch.hpp"
#include "solvers/fft/pass/search.hpp"

namespace tilefly {
namespace {

Offer offer(const FftProblem& problem, const Target& target, Planner& planner) {
  if (auto beaten = pass::decline_if_beaten({.trips = 1.4, .launches = 2}, problem, target, planner))
    return *beaten;
  std::vector<pass::Design> designs;
  for (const pass::Intermediate middle : {pass::Intermediate::output, pass::Intermediate::workspace}) {
    for (pass::PassSplit& split : pass::joined_splits(problem, middle)) {
      std::ranges::move(pass::through_l2_designs(std::move(split), target.device->properties()),
                        std::back_inserter(designs));
    }
    if (!designs.empty()) break;  // A ring costs more waiting, and more of L2.
  }
  return pass::offer_designs(std::move(designs), problem, target,
                             "the transform does not divide into passes whose data the L2 cache could hold");
}

}  // namespace

extern const Solver through_l2_solver = make_solver<FftProblem, offer>("through-l2", Place::gpu);

}  // namespace tilefly
