// Whether strided arrays share memory. In general that is as hard as subset sum, so these give up after a
// fixed amount of work, and are true only where they have found a shared byte.
#pragma once

#include <cstdint>

#include "problem/layout.hpp"

namespace tilefly::api {

bool overlaps_itself(const Layout& layout);

/// `distance` is the second array's address less the first's. Neither is empty.
bool overlap(const Layout& first, const Layout& second, std::int64_t distance);

}  // namespace tilefly::api
