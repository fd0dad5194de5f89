// What cuFFT is likely to need, since asking would mean opening it and making the plan.
#pragma once

#include <optional>

#include "gpu/device.hpp"
#include "problem/fft_problem.hpp"

namespace tilefly {

struct CufftCost {
  double seconds = 0;
  std::size_t workspace_bytes = 0;
};

CufftCost cufft_cost(const FftProblem& problem, const gpu::Device& device);

/// Of the lengths that fill most of a multiprocessor, cuFFT has a single kernel for some, by no evident rule.
/// This is the time if it has one, and nothing for any other problem.
std::optional<double> cufft_seconds_if_single(const FftProblem& problem, const gpu::Device& device);

}  // namespace tilefly
