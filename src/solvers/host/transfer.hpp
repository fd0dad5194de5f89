// A copy between host and device memory, in any two layouts.
#pragma once

#include "planner/solver.hpp"
#include "solvers/host/pieces.hpp"

namespace tilefly {

/// Its run is complete on return, and touches nothing between either array's elements. It needs workspace
/// only if the device's array has gaps or runs backwards. `problem` has no origins.
Plan plan_transfer(const CopyProblem& problem, Direction direction, const Target& target);

}  // namespace tilefly
