// The search over the ways in which passes can meet, for transforms, convolutions and short-time transforms.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "solvers/fft/pass/launch.hpp"
#include "solvers/fft/pass/search.hpp"

namespace tilefly::pass {

/// Where the data is between passes.
enum class Meeting : std::uint8_t {
  one_pass,    ///< Nowhere: the axes fit one block together.
  cluster,     ///< In the shared memory of a cluster of blocks.
  through_l2,  ///< In the L2 cache. One launch runs each pass a short distance behind the one before.
  launches,  ///< In device memory: for what no cache holds, or too few transforms to keep joined passes busy.
};

/// Empty if the passes cannot meet there. A split of one pass has no items.
std::vector<Candidate> candidates_for(const PassSplit& split, Meeting meeting, const Factors& factors,
                                      const Target& target, Breadth breadth = {});

/// Those for every meeting, for solvers that are named after their method. The variant tells the meeting.
std::vector<Candidate> candidates_for(const PassSplit& split, const Factors& factors, const Target& target);

/// An offer that saves the search, if an earlier solver is as quick as passes that meet there could be.
std::optional<Offer> decline_if_beaten(Meeting meeting, const FftProblem& problem, const Target& target,
                                       const Planner& planner);

/// Drops the candidates that no measurement would be spent on, but for the target's wanted variant, the best
/// of each split and the one with the least workspace.
void keep_best(Offer& offer, const Target& target, std::size_t count = 2 * Breadth{}.designs);

}  // namespace tilefly::pass
