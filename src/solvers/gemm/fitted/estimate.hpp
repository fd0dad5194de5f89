// The time that a design of the fitted product takes.
#pragma once

#include "solvers/gemm/fitted/design.hpp"

namespace tilefly::fitted {

/// How many blocks of this shape a multiprocessor holds, if the compiler spills no register.
int resident_blocks(const Work& work, const FittedShape& shape, const gpu::Device& device);

enum class Banks : bool { assumed_free, counted };

double estimate(const Work& work, const Design& design, const gpu::Device& device, Banks banks);

}  // namespace tilefly::fitted
