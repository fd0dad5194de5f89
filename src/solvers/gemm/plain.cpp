// Any product on the GPU, in plain arithmetic and with no workspace. It takes what nothing else does.
#include <algorithm>

#include "base/checked.hpp"
#include "kernels/gemm/plain_shape.cuh"
#include "solvers/gemm/plain_kernels.hpp"
#include "solvers/gemm/product_kernel.hpp"
#include "solvers/gpu_cost.hpp"

namespace tilefly {
namespace {

constexpr double arithmetic_efficiency = 0.45;

/// Its loads and stores are one element wide.
constexpr double memory_efficiency = 0.5;

/// Tiles go in waves, and the last takes as long as a full one.
double tiles_seconds(const GemmProblem& problem, const gpu::Device& device) {
  const kernels::PlainShape shape = kernels::plain_shape(static_cast<int>(size_of(problem.input_type)));
  const int multiprocessors = device.properties().multiprocessors;
  const std::int64_t tiles =
      divide_up(problem.m, shape.rows) * divide_up(problem.n, shape.columns) * batch_count(problem);
  const double tile_seconds =
      operations_of(problem.input_type, shape.rows, shape.columns,
                    round_up(problem.k, kernels::plain_depth)) /
      (arithmetic_efficiency * plain_peak(device, problem.input_type) / multiprocessors);
  return 1.5 * launch_seconds + static_cast<double>(divide_up(tiles, multiprocessors)) * tile_seconds +
         memory_seconds(device, traffic_of(problem)) / memory_efficiency;
}

/// With more terms than this, tiles are always faster.
constexpr double most_dot_terms = 1 << 26;

/// Each term is two loads from L1, few of which coalesce, and each output some 64-bit divisions.
double dots_seconds(const GemmProblem& problem, double terms, const gpu::DeviceProperties& gpu) {
  constexpr double output_cycles = 4;
  constexpr double round_cycles = 2300;  // For the loads that a thread has in flight at once.
  const double term_cycles = problem.input_type == DType::c128 ? 2.6 : 1.2;
  const double outputs = terms / static_cast<double>(std::max<std::int64_t>(problem.k, 1));
  const auto rounds =
      static_cast<double>(divide_up(problem.k, kernels::warp_threads * kernels::terms_in_flight));
  const double cycles =
      rounds * round_cycles + (terms * term_cycles + outputs * output_cycles) / gpu.multiprocessors;
  return 0.7 * launch_seconds + cycles / gpu.clock_hertz;
}

Offer offer(const GemmProblem& given, const Target& target, Planner& /*planner*/) {
  const ArrangedProduct problem = arranged(given);
  Offer offer;
  const auto add = [&](const char* variant, double seconds, auto launch_for) {
    const auto build = [problem, launch_for, device = target.device] {
      return Plan{.run = [problem, launch = launch_for(*device, problem)](const Run& run) {
        launch(product_of(problem, run), run);
      }};
    };
    offer.candidates.push_back({.variant = variant, .seconds = seconds, .build = build});
  };
  add("tiles", tiles_seconds(problem, *target.device), plain_product_launch);
  const double terms = operations_of(DType::f32, problem.m, problem.n, std::max<std::int64_t>(problem.k, 1)) /
                       2 * static_cast<double>(batch_count(problem));
  if (!is_half(problem.input_type) && terms <= most_dot_terms)
    add("dots", dots_seconds(problem, terms, target.device->properties()), dots_launch);
  return offer;
}

}  // namespace

extern const Solver plain_product_solver = make_product_solver<offer>("plain");

}  // namespace tilefly
