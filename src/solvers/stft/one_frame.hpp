// The transform of a single frame, from which the fused solvers start in either direction.
#pragma once

#include "problem/fft_problem.hpp"
#include "problem/stft_problem.hpp"

namespace tilefly {

inline FftProblem one_frame(const StftProblem& problem) {
  const FftKind real_kind = problem.inverse ? FftKind::complex_to_real : FftKind::real_to_complex;
  return {.kind = is_complex(problem.signal_type) ? FftKind::complex : real_kind,
          .precision = real_of(problem.signal_type),
          .axes = {{.length = problem.length,
                    .in_stride = problem.inverse ? problem.bin_stride : problem.sample_stride,
                    .out_stride = problem.inverse ? problem.sample_stride : problem.bin_stride}}};
}

}  // namespace tilefly
