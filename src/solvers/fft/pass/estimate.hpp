// The cost model of the FFT kernel.
#pragma once

#include "solvers/fft/pass/design.hpp"

namespace tilefly::pass {

/// For a design whose occupancy and schedule are known.
double estimate_seconds(const Design& design, const gpu::DeviceProperties& device);

}  // namespace tilefly::pass
