// Every method of convolution first prepares the filter, and then applies it. A plan with a fixed filter
// leaves the first phase to its owner. Any other goes through both in each run, with the result in its
// workspace.
#pragma once

#include <cstddef>

#include "planner/solver.hpp"

namespace tilefly {

struct TwoPhases {
  /// From the filter, as its input, to `prepared_bytes` at the output. Its variant is not used.
  Candidate prepare;
  std::size_t prepared_bytes = 0;
  Candidate apply;  ///< Its inputs are the signal and those bytes.
};

/// The children of both phases become the plan's.
Candidate candidate_of(TwoPhases phases, const ConvolutionProblem& problem, const Target& target);

// For methods that need a fixed filter's taps themselves, which they keep without gaps.
ConvolutionProblem with_packed_filter(const ConvolutionProblem& problem);
std::size_t packed_filter_bytes(const ConvolutionProblem& problem);
Plan plan_filter_copy(const ConvolutionProblem& problem, const Target& target);

}  // namespace tilefly
