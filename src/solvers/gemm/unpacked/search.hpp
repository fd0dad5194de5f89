// Which designs of an unpacked product are worth offering.
#pragma once

#include <vector>

#include "solvers/gemm/unpacked/design.hpp"

namespace tilefly::unpacked {

/// The few with the best estimates, and the target's wanted variant.
std::vector<Design> best_designs(Method method, const ArrangedProduct& problem, const Target& target);

}  // namespace tilefly::unpacked
