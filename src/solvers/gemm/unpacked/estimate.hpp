// The time of an unpacked product.
#pragma once

#include "solvers/gemm/unpacked/design.hpp"

namespace tilefly::unpacked {

/// How many of the design's blocks a multiprocessor holds, which may be none.
int resident_blocks(const Design& design, DType type, const gpu::DeviceProperties& gpu);

/// `problem` is already transposed, if the design is.
double estimate(const Design& design, const GemmProblem& problem, const gpu::Device& device);

}  // namespace tilefly::unpacked
