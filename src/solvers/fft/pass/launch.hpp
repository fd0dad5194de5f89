// From a design to a plan that launches its kernel.
#pragma once

#include <vector>

#include "gpu/kernel.hpp"
#include "planner/solver.hpp"
#include "problem/fused_function.hpp"
#include "solvers/fft/pass/design.hpp"
#include "solvers/fft/pass/tables.hpp"

namespace tilefly::pass {

/// What a kernel does to values on their way in and out.
struct Factors {
  bool conjugate_input = false;
  bool conjugate_output = false;
  double scale = 1;
  /// Takes the place of the last two, and spares the kernel their multiplications.
  bool only_conjugates = false;
  /// The run then has a `screen`.
  kernels::outliers::Screening screening = kernels::outliers::Screening::none;
  /// Each is given the offset that the element has in the input, in the filter's spectrum or in the output.
  FunctionPointer load{};
  FunctionPointer middle{};
  FunctionPointer store{};

  [[nodiscard]] bool has_functions() const { return load || middle || store; }
};

/// The operands' storage must be native. Their boxes are the design's concern.
Factors factors_of(const FftProblem& problem);

/// A design's kernel constants, with shared memory padded, and the tables that they point into.
struct KernelConstants {
  kernels::FftShape shape;
  Tables tables;
  gpu::BlockShape block;
  std::vector<std::int64_t> ragged_lengths;
};

KernelConstants constants_of(const Design& design, const gpu::DeviceProperties& device);

/// A plan that runs `kernel`, which must be an instance of `constants.shape`.
Plan launch_plan(const Design& design, const KernelConstants& constants, const gpu::Kernel& kernel,
                 const Factors& factors, const gpu::Device& device);

struct Items {
  std::int64_t first;
  std::int64_t count;
};

/// Queues the kernel for some of its split's items. The run's second input is a convolution's filter.
using Launch = std::function<void(const Run&, Items)>;

struct Launcher {
  Launch launch{};
  std::size_t table_bytes = 0;
};

/// These compile the design's kernel, unless a cache has it.
Launcher build_launcher(const Design& design, const Factors& factors, const gpu::Device& device);

Candidate candidate_of(const Design& design, const Factors& factors, const gpu::Device& device);

}  // namespace tilefly::pass
