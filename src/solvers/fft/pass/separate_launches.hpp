// A transform's passes as a launch each, with the data between them in device memory.
#pragma once

#include <optional>

#include "solvers/fft/pass/launch.hpp"

namespace tilefly::pass {

/// Items that wait in the workspace go a bounded number at a time. Nothing if some pass fits no block.
std::optional<Candidate> separate_launches(const PassSplit& split, const Factors& factors,
                                           const Target& target);

}  // namespace tilefly::pass
