#include "solvers/gemm/plain_kernels.hpp"

#include <algorithm>
#include <bit>
#include <ranges>

#include "base/checked.hpp"
#include "gpu/source.hpp"
#include "solvers/gemm/product_kernel.hpp"
#include "solvers/gpu_cost.hpp"

namespace tilefly {
namespace {

/// Fills any GPU many times over; blocks loop over what is left.
constexpr std::int64_t most_blocks = 1 << 20;

ProductKernel kernel_for(const gpu::Device& device, const GemmProblem& problem, ProductCode code,
                         int shared_bytes) {
  code.file = "plain_product";
  code.header = "kernels/gemm/plain_product.cuh";
  return {device,
          problem,
          code,
          {.threads = kernels::plain_threads, .shared_bytes = static_cast<std::size_t>(shared_bytes)}};
}

void launch_sums(const ProductKernel& kernel, kernels::PlainArguments whole, const kernels::Product& product,
                 int terms, const Run& run) {
  const int lanes =
      std::min(kernels::warp_threads,
               static_cast<int>(std::bit_ceil<unsigned>(divide_up(terms, kernels::terms_in_flight))));
  whole.product = product;
  const std::int64_t outputs = product.a.lines * product.b.lines * whole.members;
  kernel.launch(std::min(divide_up(outputs, kernels::plain_threads / lanes), most_blocks),
                kernels::UpdateArguments{.whole = whole, .partials = terms, .lanes = lanes}, run);
}

}  // namespace

kernels::PlainArguments batch_arguments(const GemmProblem& problem) {
  if (problem.batch.size() > kernels::most_batch_axes) {
    fail(Status::unsupported, "a product has {} batch axes; the most is {}", problem.batch.size(),
         kernels::most_batch_axes);
  }
  kernels::PlainArguments arguments{};
  arguments.members = batch_count(problem);
  std::ranges::transform(std::views::reverse(problem.batch), std::begin(arguments.batch), batch_of);
  return arguments;
}

SelectedLaunch plain_tiles_launch(const gpu::Device& device, const GemmProblem& problem) {
  const kernels::PlainShape shape = kernels::plain_shape(static_cast<int>(size_of(problem.input_type)));
  const ProductKernel kernel = kernel_for(
      device, problem,
      {.name = format("plain_product_{}_{}", name_of(problem.input_type), name_of(problem.output_type)),
       .function = format("multiply_plainly<{}>", gpu::device_type(scalar_type(problem))),
       .arguments = "PlainArguments",
       .least_blocks = 2},
      shape.shared_bytes);
  return [=, resident = kernel.resident_blocks()](const kernels::PlainArguments& arguments, const Run& run) {
    const std::int64_t tiles = divide_up(arguments.product.a.lines, shape.rows) *
                               divide_up(arguments.product.b.lines, shape.columns) * arguments.members;
    kernel.launch(
        std::min<std::int64_t>(tiles, arguments.selection.flags != nullptr ? resident : most_blocks),
        arguments, run);
  };
}

ProductLaunch plain_product_launch(const gpu::Device& device, const GemmProblem& problem) {
  return [launch = plain_tiles_launch(device, problem), batch = batch_arguments(problem)](
             const kernels::Product& product, const Run& run) {
    kernels::PlainArguments arguments = batch;
    arguments.product = product;
    launch(arguments, run);
  };
}

ProductLaunch dots_launch(const gpu::Device& device, const GemmProblem& problem) {
  const ProductKernel kernel = kernel_for(device, problem,
                                          {.name = format("dots_{}", name_of(problem.input_type)),
                                           .function = "multiply_by_dots",
                                           .arguments = "UpdateArguments"},
                                          0);
  return [=, batch = batch_arguments(problem)](const kernels::Product& product, const Run& run) {
    launch_sums(kernel, batch, product, static_cast<int>(product.depth), run);
  };
}

UpdateLaunch update_launch(const gpu::Device& device, GemmProblem problem) {
  for (BatchAxis& axis : problem.batch) axis.a_stride = axis.b_stride = 0;
  const ProductKernel kernel = kernel_for(device, problem,
                                          {.name = format("update_{}", name_of(problem.output_type)),
                                           .function = "update_from_sums",
                                           .arguments = "UpdateArguments"},
                                          0);
  return [=, batch = batch_arguments(problem)](kernels::Product product, const void* sums, int partials,
                                               const Run& run) {
    product.a.data = sums;
    product.tables.a = product.tables.b = false;
    launch_sums(kernel, batch, product, partials, run);
  };
}

kernels::Product with_bare_sums(kernels::Product product, void* sums) {
  product.c = sums;
  product.c_row_stride = 1;
  product.c_column_stride = product.a.lines;
  product.alpha = {.value = {1, 0}, .address = nullptr, .conjugate = false};
  product.beta = {};
  product.tables.c = false;
  return product;
}

kernels::PlainArguments with_partial_sums(const kernels::Product& product, std::int64_t depth, void* sums) {
  const std::int64_t partials = divide_up(product.depth, depth);
  kernels::PlainArguments arguments{.product = with_bare_sums(product, sums),
                                    .batch = {{.length = partials,
                                               .a_stride = depth * product.a.depth_stride,
                                               .b_stride = depth * product.b.depth_stride,
                                               .c_stride = product.a.lines * product.b.lines}},
                                    .members = partials,
                                    .missing_depth = partials * depth - product.depth,
                                    .selection = {}};
  arguments.product.depth = depth;
  return arguments;
}

double update_seconds(const gpu::Device& device, double sum_bytes) {
  // It reads the sums, and may read c as well as write it.
  return launch_seconds + memory_seconds(device, 3 * sum_bytes);
}

}  // namespace tilefly
