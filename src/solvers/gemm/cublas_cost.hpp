// The time that cuBLAS is expected to take.
#pragma once

#include "gpu/cublas.hpp"
#include "problem/gemm_problem.hpp"

namespace tilefly {

/// For a batch that takes so many `calls`.
double cublas_seconds(const GemmProblem& problem, const gpu::CublasCall& call, std::int64_t calls,
                      const gpu::Device& device);

}  // namespace tilefly
