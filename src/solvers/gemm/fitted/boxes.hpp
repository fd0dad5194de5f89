// How the fitted product's tiles lie in shared memory. A box is the tile of one array: a, b or c.
#pragma once

#include "solvers/gemm/fitted/design.hpp"

namespace tilefly::fitted {

/// Completes a shape whose tile, threads and stages are set, with boxes that have no padding. `output` is c,
/// or the partial sums.
void lay_out(const Work& work, const Array& output, FittedShape& shape);

/// Pads the boxes to reduce a warp's bank conflicts.
void pad(const Work& work, FittedShape& shape);

/// How many adjacent elements of a box a thread reads or writes in one access to shared memory.
int access_width_of(const FittedShape& shape, const Box& box);

/// The passes over shared memory (wavefronts) that such an access takes a warp, with its bank conflicts.
double passes_of(const Work& work, const FittedShape& shape, const Box& box);

/// How many of a box's elements lie side by side in device memory.
int contiguous_count(const Box& box);

}  // namespace tilefly::fitted
