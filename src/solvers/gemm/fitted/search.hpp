// The search for the fitted product's designs.
#pragma once

#include <vector>

#include "planner/solver.hpp"
#include "solvers/gemm/fitted/design.hpp"

namespace tilefly::fitted {

/// The most promising that fit the device and the workspace.
std::vector<Design> best_designs(const Work& work, const Target& target);

}  // namespace tilefly::fitted
