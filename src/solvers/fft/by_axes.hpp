// The ways to part a transform's axes between two steps.
#pragma once

#include <vector>

#include "solvers/fft/sequence.hpp"

namespace tilefly {

/// Each has two steps, which are FftProblems. The second may work in place, in the output.
std::vector<Sequence> sequences_by_axes(const FftProblem& problem);

}  // namespace tilefly
