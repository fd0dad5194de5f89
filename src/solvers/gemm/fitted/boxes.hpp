// How the fitted product's tiles lie in shared memory.
#pragma once

#include "solvers/gemm/fitted/design.hpp"

namespace tilefly::fitted {

/// Completes a shape whose tile, threads and stages are set, with boxes that have no padding. `output` is c,
/// or the partial sums.
void lay_out(const Work& work, const Array& output, FittedShape& shape);

/// Pads the boxes so that the threads of a warp meet in as few banks as they can.
void pad(const Work& work, FittedShape& shape);

/// How many neighbours each of the threads' own accesses to a box moves.
int access_width_of(const FittedShape& shape, const Box& box);

/// The passes over shared memory that such an access takes a warp.
double passes_of(const Work& work, const FittedShape& shape, const Box& box);

/// How many of a box's elements lie side by side in device memory.
int contiguous_count(const Box& box);

}  // namespace tilefly::fitted
