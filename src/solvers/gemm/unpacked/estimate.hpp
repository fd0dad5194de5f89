// The time of an unpacked product.
#pragma once

#include "solvers/gemm/unpacked/design.hpp"

namespace tilefly::unpacked {

/// Whether a multiprocessor holds as many of the design's blocks as its shape says.
bool fits(const Design& design, DType type, const gpu::DeviceProperties& gpu);

/// `problem` is already transposed, if the design is.
double estimate(const Design& design, const GemmProblem& problem, const gpu::Device& device);

}  // namespace tilefly::unpacked
