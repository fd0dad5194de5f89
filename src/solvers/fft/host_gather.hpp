// What the gather kernel of kernels/steps does, on the CPU, for lines that are too long for the GPU. Each
// term is computed when it is needed, since a table would be several times the size of a line.
#pragma once

#include "solvers/fft/steps.hpp"

namespace tilefly {

/// `fixed` has no addresses.
OwnWork host_gather(const kernels::steps::GatherArguments& fixed, const LineMap& map, DType in, DType out,
                    int threads);

}  // namespace tilefly
