// Every way to run a PassSplit, for solvers that are named after their method and not after how its passes
// meet.
#pragma once

#include <vector>

#include "solvers/fft/pass/launch.hpp"

namespace tilefly::pass {

/// A split of one pass has no items. Each variant starts with the split's name.
std::vector<Candidate> candidates_for(const PassSplit& split, const Factors& factors, const Target& target);

/// Drops the candidates that no measurement would be spent on, but for the one with the least workspace.
void keep_best(Offer& offer);

}  // namespace tilefly::pass
