// Products on tensor cores that read a and b where they lie, with a kernel that is compiled for its tile:
// kernels/gemm/unpacked_shape.cuh has the idea, and docs/accuracy.md the contract.
#include "base/checked.hpp"
#include "solvers/gemm/parts.hpp"
#include "solvers/gemm/plain_kernels.hpp"
#include "solvers/gemm/unpacked/search.hpp"
#include "solvers/gpu_cost.hpp"

namespace tilefly {
namespace {

using unpacked::Design;
using unpacked::Method;

/// From here on, bf16x6's bound of (24 + k / 16) u is inside the usual k u.
constexpr std::int64_t bf16x6_least_depth = 32;

/// How far the model, or cuBLAS's, is typically off. In double precision cuBLAS has the same tensor cores,
/// and quick kernels for some short products that its model does not know, though none that takes under a
/// launch.
double error_of(const Design& design, DType type) {
  constexpr double short_seconds = 20 * launch_seconds;
  return is_double(type) && design.seconds > launch_seconds && design.seconds < short_seconds ? 0.5 : 0.05;
}

/// dmma adds its partial sums within a cluster.
std::size_t workspace_bytes_of(const GemmProblem& problem, const Design& design) {
  const bool has_partials = design.method == Method::bf16x6 && design.shape.partials > 1;
  return has_partials ? static_cast<std::size_t>(problem.m * problem.n * design.shape.partials) *
                            size_of(problem.input_type)
                      : 0;
}

Plan build(const ArrangedProduct& problem, const Design& design, const gpu::Device& device) {
  const std::size_t workspace_bytes = workspace_bytes_of(problem, design);
  const ProductKernel kernel = unpacked::kernel_of(
      design, workspace_bytes == 0 ? GemmProblem(problem) : storing_plainly(problem), device);
  std::int64_t blocks =
      unpacked::tile_count(design.shape, problem.m, problem.n) * batch_count(problem) * design.shape.partials;
  if (design.method == Method::bf16x6) blocks = std::min<std::int64_t>(blocks, kernel.resident_blocks());
  if (workspace_bytes == 0) {
    return {.run = [=, batch = batch_arguments(problem)](const Run& run) {
      kernels::PlainArguments arguments = batch;
      arguments.product = product_of(problem, run);
      kernel.launch(blocks, arguments, run);
    }};
  }
  const std::int64_t depth = round_up(divide_up(problem.k, design.shape.partials), design.shape.depth);
  const auto run_both = [=, update = update_launch(device, problem)](const Run& run) {
    const kernels::Product product = product_of(problem, run);
    const kernels::PlainArguments arguments = with_partial_sums(product, depth, run.workspace);
    if (!has_zero_alpha(product)) kernel.launch(blocks, arguments, run);
    update(product, run.workspace, static_cast<int>(arguments.members), run);
  };
  return {.run = run_both, .workspace_bytes = workspace_bytes};
}

Offer offer(const GemmProblem& given, const Target& target, Method method) {
  if (given.k > most_kernel_count || std::max(given.m, given.n) > most_kernel_count)
    return decline("a side is over {}", most_kernel_count);
  const ArrangedProduct problem = arranged(given);
  Offer offer;
  for (const Design& design : unpacked::best_designs(method, problem, target)) {
    offer.candidates.push_back({.variant = unpacked::variant_of(design),
                                .seconds = design.seconds,
                                .workspace_bytes = workspace_bytes_of(problem, design),
                                .build =
                                    [=, device = target.device] {
                                      return build(design.is_flipped ? flipped(problem) : problem, design,
                                                   *device);
                                    },
                                .compiles = true,
                                .estimate_error = error_of(design, problem.input_type)});
  }
  if (offer.candidates.empty()) return decline("it has too many tiles");
  return offer;
}

Offer offer_dmma(const GemmProblem& problem, const Target& target, Planner& /*planner*/) {
  if (profile_of(*target.device).dmma_rate == 0)
    return decline("it needs fast double-precision tensor cores");
  if (is_half(problem.input_type)) return decline("it takes no half precision");
  if (target.accuracy == Accuracy::ieee && !is_double(problem.input_type))
    return decline("the accuracy is ieee");
  if (problem.k == 0) return decline("k is 0");
  return offer(problem, target, Method::dmma);
}

Offer offer_bf16x6(const GemmProblem& problem, const Target& target, Planner& /*planner*/) {
  if (profile_of(*target.device).wgmma_rate == 0) return decline("it needs a Hopper GPU");
  if (real_of(problem.input_type) != DType::f32) return decline("it takes only f32 and c64");
  if (target.accuracy == Accuracy::ieee) return decline("the accuracy is ieee");
  if (problem.k < bf16x6_least_depth) return decline("k is {}, under {}", problem.k, bf16x6_least_depth);
  return offer(problem, target, Method::bf16x6);
}

}  // namespace

extern const Solver dmma_product_solver = make_product_solver<offer_dmma>("dmma");
extern const Solver bf16x6_product_solver = make_product_solver<offer_bf16x6>("bf16x6");

}  // namespace tilefly
