// One long axis as two or three passes, each a launch of its own over the whole batch. It serves transforms
// that no cache holds, and those too few to keep joined passes busy.
#include "solvers/fft/pass/separate_launches.hpp"

namespace tilefly {
namespace {

Offer offer(const FftProblem& problem, const Target& target, Planner& planner) {
  if (auto beaten = pass::decline_if_beaten({.trips = 1.9, .launches = 2}, problem, target, planner))
    return *beaten;
  Offer offer{.candidates = {},
              .reason = "it takes one long axis, with small factors or a chirp of modest length"};
  for (const pass::PassSplit& split : pass::separate_splits(problem)) {
    if (auto candidate = pass::separate_launches(split, pass::factors_of(problem), target)) {
      offer.candidates.push_back(std::move(*candidate));
    }
  }
  return offer;
}

}  // namespace

extern const Solver launches_solver = make_solver<FftProblem, offer>("launches", Place::gpu);

}  // namespace tilefly
