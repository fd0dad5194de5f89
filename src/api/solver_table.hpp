// Every algorithm that the library has.
#pragma once

#include <span>

#include "planner/solver.hpp"

namespace tilefly {

/// Of two candidates with equal estimates, the earlier solver's wins.
std::span<const Solver* const> solver_table();

}  // namespace tilefly
