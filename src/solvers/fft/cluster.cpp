// Two passes in one cluster of blocks, which exchange the data through each other's shared memory.
#include "solvers/fft/pass/launch.hpp"
#include "solvers/fft/pass/search.hpp"

namespace tilefly {
namespace {

Offer offer(const FftProblem& problem, const Target& target, Planner& planner) {
  if (auto beaten = pass::decline_if_beaten({.trips = 1.2, .launches = 1.1}, problem, target, planner))
    return *beaten;
  const gpu::DeviceProperties& device = target.device->properties();
  if (!device.has_clusters) return decline("{} has no thread block clusters", device.name);
  std::vector<pass::Design> designs;
  for (pass::PassSplit& split : pass::joined_splits(problem, pass::Intermediate::workspace)) {
    std::ranges::move(pass::cluster_designs(std::move(split), *target.device), std::back_inserter(designs));
  }
  return pass::offer_designs(std::move(designs), problem, target,
                             "the transform does not divide into two passes that fit one cluster");
}

}  // namespace

extern const Solver cluster_solver = make_solver<FftProblem, offer>("cluster", Place::gpu);

}  // namespace tilefly
