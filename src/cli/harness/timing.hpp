// Timing that is fair between implementations, and short.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

namespace tilefly::harness {

using Work = std::function<void()>;

/// For device memory, the GPU's time over what `work` queues; for host memory, the time until it returns.
double seconds_of(const Work& work, std::int32_t memory);

/// The median time of one run of each. They take turns, so that a drifting clock rate favours none. Each
/// must have run before.
std::vector<double> median_seconds(const std::vector<Work>& works, std::int32_t memory);

/// Bytes read and written in a second by a large copy within the GPU. Also brings its clocks up.
double device_copy_rate();

}  // namespace tilefly::harness
