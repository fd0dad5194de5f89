// From a design to a plan that launches its kernel.
#pragma once

#include <vector>

#include "gpu/kernel.hpp"
#include "planner/solver.hpp"
#include "solvers/fft/pass/design.hpp"
#include "solvers/fft/pass/tables.hpp"

namespace tilefly::pass {

/// An expression's functions, and the steps that they take over. Each is given the offset that the element
/// would have in the input, the filter's spectrum or the output. A run's pointer for that is not followed.
struct FusedFunctions {
  bool load = false;
  bool middle = false;
  bool store = false;
  std::string text{};  ///< Defines Load, Middle and Store, as far as they are used.

  [[nodiscard]] bool any() const { return load || middle || store; }
};

/// What a kernel does to values on their way in and out.
struct Factors {
  bool conjugate_input = false;
  bool conjugate_output = false;
  double scale = 1;
  /// Takes the place of the last two, and spares the kernel their multiplications.
  bool only_conjugates = false;
  /// The run then has a `screen`.
  kernels::outliers::Screening screening = kernels::outliers::Screening::none;
  FusedFunctions hooks{};
};

Factors factors_of(const FftProblem& problem);

/// A design's kernel constants, with shared memory padded, and the tables that they point into.
struct KernelConstants {
  kernels::FftShape shape;
  Tables tables;
  gpu::BlockShape block;
  std::vector<std::int64_t> ragged_lengths;
};

KernelConstants constants_of(const Design& design, const gpu::DeviceProperties& device);

/// A plan that runs `kernel`, which must be an instance of the constants's shape.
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
Plan build_plan(const Design& design, const Factors& factors, const gpu::Device& device);

Candidate candidate_of(const Design& design, const Factors& factors, const gpu::Device& device);

/// What no design of some kind undercuts, in trips to memory or in launches.
struct Bound {
  double trips;
  double launches;
};

/// An offer that saves the search for such designs, if an earlier solver is already as quick.
std::optional<Offer> decline_if_beaten(Bound bound, const FftProblem& problem, const Target& target,
                                       const Planner& planner);

/// The best of the designs as candidates, or `reason` if there are none.
Offer offer_designs(std::vector<Design> designs, const FftProblem& problem, const Target& target,
                    std::string_view reason);

}  // namespace tilefly::pass
