// Batches of tiny products, and skinny ones, on a kernel that is compiled to fit them. Where c has too few
// tiles to fill the GPU, it uses split-k, and a second launch adds the partial sums in a fixed order.
#include <algorithm>
#include <ranges>

#include "solvers/gemm/fitted/search.hpp"
#include "solvers/gemm/plain_kernels.hpp"
#include "solvers/gpu_cost.hpp"

namespace tilefly {
namespace {

using fitted::Design;
using fitted::Work;

/// With both sides of c longer than this, arithmetic bounds a product, and other kernels do that better.
constexpr std::int64_t longest_short_side = 128;

/// How far the model, or cuBLAS's, is typically off. Latency, which both know less of, rules a short product.
double error_of(const Design& design) {
  constexpr double short_seconds = 20 * launch_seconds;
  return design.seconds < short_seconds ? 0.25 : 0.07;
}

std::size_t workspace_bytes_of(const Work& work, const Design& design) {
  return static_cast<std::size_t>(design.partials > 1 ? work.outputs() * design.partials * work.value_bytes()
                                                      : 0);
}

kernels::FittedArguments arguments_of(const Work& work, const Design& design) {
  kernels::FittedArguments arguments{.looped = batch_arguments(work.looped),
                                     .batch = batch_of(work.batch),
                                     .blocks = {},
                                     .partial_stride = 0};
  std::ranges::copy(fitted::blocks_of(work, design).values, std::begin(arguments.blocks.values));
  if (design.partials == 1) return arguments;
  arguments.batch.c_stride = work.partial_sums.strides[kernels::member_role];
  arguments.partial_stride = arguments.batch.c_stride * work.batch.length;
  for (kernels::Batch& axis : std::span(arguments.looped.batch, work.looped.batch.size())) {
    axis.c_stride = arguments.partial_stride;
    arguments.partial_stride *= axis.length;
  }
  return arguments;
}

Plan build(const Work& work, const Design& design, const gpu::Device& device) {
  const ProductKernel kernel(device,
                             design.partials == 1 ? GemmProblem(work.looped) : storing_plainly(work.looped),
                             fitted::code_of(work, design),
                             {.threads = kernels::block_threads(design.shape),
                              .shared_bytes = fitted::shared_bytes_of(work, design.shape)});
  const kernels::FittedArguments fixed = arguments_of(work, design);
  std::int64_t blocks = batch_count(work.looped);
  for (const unsigned count : fixed.blocks.values) blocks *= count;
  const auto multiply = [=](const kernels::Product& product, const Run& run) {
    kernels::FittedArguments arguments = fixed;
    arguments.looped.product = product;
    kernel.launch(blocks, arguments, run);
  };
  if (design.partials == 1) {
    return {.run = [=, problem = work.looped](const Run& run) { multiply(product_of(problem, run), run); }};
  }
  GemmProblem whole = work.looped;
  whole.batch.push_back(work.batch);
  const auto run_both = [=, problem = work.looped, partials = design.partials,
                         update = update_launch(device, whole)](const Run& run) {
    const kernels::Product product = product_of(problem, run);
    if (!has_zero_alpha(product)) multiply(with_bare_sums(product, run.workspace), run);
    update(product, run.workspace, partials, run);
  };
  return {.run = run_both, .workspace_bytes = workspace_bytes_of(work, design)};
}

Offer offer(const GemmProblem& given, const Target& target, Planner& /*planner*/) {
  if (is_half(given.input_type)) return decline("it takes no half precision");
  if (given.k == 0) return decline("k is 0");
  const auto work = std::make_shared<const Work>(arranged(given));
  if (std::min(work->looped.m, work->looped.n) > longest_short_side && !has_tables(given)) {
    return decline("m and n are both over {}", longest_short_side);
  }
  Offer offer{.candidates = {}, .reason = "no tile fits the GPU"};
  for (const Design& design : fitted::best_designs(*work, target)) {
    offer.candidates.push_back(
        {.variant = fitted::variant_of(design),
         .seconds = design.seconds,
         .workspace_bytes = workspace_bytes_of(*work, design),
         .build = [=, device = target.device] { return build(*work, design, *device); },
         .compiles = true,
         .estimate_error = error_of(design)});
  }
  if (!offer.candidates.empty()) offer.reason.clear();
  return offer;
}

}  // namespace

extern const Solver fitted_product_solver = make_product_solver<offer>("fitted");

}  // namespace tilefly
