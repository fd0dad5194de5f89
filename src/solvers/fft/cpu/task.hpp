// The CPU engine: whole problems, as one sweep of one-dimensional transforms for each axis.
#pragma once

#include <memory>

#include "problem/fft_problem.hpp"
#include "solvers/fft/cpu/kernels.hpp"
#include "solvers/fft/cpu/node.hpp"

namespace tilefly::cpu_fft {

class Task : public Node {
 public:
  /// The scratch is aligned to a cache line, and has scratch_bytes(resources.threads).
  virtual void run(const std::byte* in, std::byte* out, Resources resources) const = 0;
};

using TaskPointer = std::unique_ptr<Task>;

/// Whether each line's output covers no input but its own, which is what the engine needs to work in place.
bool lines_stay_in_place(const FftProblem& problem);

/// For a canonical problem.
TaskPointer make_task(const KernelSet& kernels, const FftProblem& problem);

/// For one small row-major array, by Stockham's algorithm. Null for any other canonical problem with an axis.
TaskPointer make_dense_task(const KernelSet& kernels, const FftProblem& problem);

/// For a canonical problem with one axis.
TaskPointer make_sweep(const KernelSet& kernels, FftProblem problem);

/// One line of such a problem, at address 0, in a bundle across `loop`.
Lines input_lines(const FftProblem& problem, const Axis& loop);
Lines output_lines(const FftProblem& problem, const Axis& loop);

}  // namespace tilefly::cpu_fft
