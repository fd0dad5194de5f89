// Any product on the GPU, in plain arithmetic and with no workspace. It takes what nothing else does.
#include <algorithm>

#include "base/checked.hpp"
#include "kernels/gemm/plain_shape.cuh"
#include "planner/solver.hpp"
#include "solvers/gemm/plain_kernels.hpp"
#include "solvers/gpu_cost.hpp"

namespace tilefly {
namespace {

constexpr double arithmetic_efficiency = 0.45;

/// Its loads and stores are one element wide.
constexpr double memory_efficiency = 0.5;

/// Tiles go in waves, and the last takes as long as a full one.
double estimate(const GemmProblem& problem, const gpu::Device& device) {
  const kernels::PlainShape shape = kernels::plain_shape(static_cast<int>(size_of(problem.input_type)));
  const int multiprocessors = device.properties().multiprocessors;
  const std::int64_t tiles =
      divide_up(problem.m, shape.rows) * divide_up(problem.n, shape.columns) * batch_count(problem);
  const double tile_seconds =
      operations_of(problem.input_type, shape.rows, shape.columns,
                    round_up(problem.k, kernels::plain_depth)) /
      (arithmetic_efficiency * plain_peak(device, problem.input_type) / multiprocessors);
  return 2 * launch_seconds + static_cast<double>(divide_up(tiles, multiprocessors)) * tile_seconds +
         memory_seconds(device, traffic_of(problem)) / memory_efficiency;
}

Offer offer(const GemmProblem& given, const Target& target, Planner& /*planner*/) {
  const ArrangedProduct problem = arranged(given);
  const auto build = [problem, device = target.device] {
    return Plan{.run = [problem, launch = plain_product_launch(*device, problem)](const Run& run) {
      launch(product_of(problem, run), run.stream);
    }};
  };
  return offer_one({.variant = "tiles", .seconds = estimate(problem, *target.device), .build = build});
}

}  // namespace

extern const Solver plain_product_solver = make_solver<GemmProblem, offer>("plain", Place::gpu);

}  // namespace tilefly
