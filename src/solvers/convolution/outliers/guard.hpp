// What every convolution by transforms is wrapped in, so that an outlier reaches only the outputs whose sums
// contain it. kernels/outliers/magnitudes.cuh says which samples those are.
#pragma once

#include "planner/solver.hpp"
#include "solvers/convolution/outliers/geometry.hpp"

namespace tilefly::outliers {

/// `target`, less the workspace that the guard may take.
Target within_guard(const Target& target);

/// Gives the runs of `method` their `screen` and `taps`. On the GPU it is to screen its samples, and the
/// guard then repairs its output. On the CPU it does both itself, while its segments are in the cache.
Candidate guarded(Candidate method, const ConvolutionProblem& problem, const Geometry& geometry,
                  const Target& target);

}  // namespace tilefly::outliers
