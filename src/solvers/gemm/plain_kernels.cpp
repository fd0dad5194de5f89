#include "solvers/gemm/plain_kernels.hpp"

#include <algorithm>
#include <bit>
#include <ranges>

#include "base/checked.hpp"
#include "gpu/kernel.hpp"
#include "solvers/gpu_cost.hpp"

namespace tilefly {
namespace {

/// Fills any GPU many times over; blocks loop over what is left.
constexpr std::int64_t most_blocks = 1 << 20;

gpu::Kernel kernel_named(const gpu::Device& device, const std::string& name, int shared_bytes) {
  return gpu::built_in_kernel(
      device, "plain_product", name,
      {.threads = kernels::plain_threads, .shared_bytes = static_cast<std::size_t>(shared_bytes)});
}

void launch_sums(const gpu::Kernel& kernel, kernels::PlainArguments whole, const kernels::Product& product,
                 int terms, gpu::Stream stream) {
  const int lanes =
      std::min(kernels::warp_threads,
               static_cast<int>(std::bit_ceil<unsigned>(divide_up(terms, kernels::terms_in_flight))));
  whole.product = product;
  const std::int64_t outputs = product.a.lines * product.b.lines * whole.members;
  kernel.launch(std::min(divide_up(outputs, kernels::plain_threads / lanes), most_blocks),
                kernels::UpdateArguments{.whole = whole, .partials = terms, .lanes = lanes}, stream);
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

ProductLaunch plain_product_launch(const gpu::Device& device, const GemmProblem& problem) {
  const kernels::PlainShape shape = kernels::plain_shape(static_cast<int>(size_of(problem.input_type)));
  const gpu::Kernel kernel = kernel_named(
      device, format("plain_product_{}_{}", name_of(problem.input_type), name_of(problem.output_type)),
      shape.shared_bytes);
  const std::int64_t tiles =
      divide_up(problem.m, shape.rows) * divide_up(problem.n, shape.columns) * batch_count(problem);
  return [=, batch = batch_arguments(problem)](const kernels::Product& product, gpu::Stream stream) {
    kernels::PlainArguments arguments = batch;
    arguments.product = product;
    kernel.launch(std::min(tiles, most_blocks), arguments, stream);
  };
}

ProductLaunch dots_launch(const gpu::Device& device, const GemmProblem& problem) {
  const gpu::Kernel kernel = kernel_named(device, format("dots_{}", name_of(problem.input_type)), 0);
  return [=, batch = batch_arguments(problem)](const kernels::Product& product, gpu::Stream stream) {
    launch_sums(kernel, batch, product, static_cast<int>(product.depth), stream);
  };
}

UpdateLaunch update_launch(const gpu::Device& device, GemmProblem problem) {
  for (BatchAxis& axis : problem.batch) axis.a_stride = axis.b_stride = 0;
  const gpu::Kernel kernel = kernel_named(device, format("update_{}", name_of(problem.output_type)), 0);
  return [=, batch = batch_arguments(problem)](kernels::Product product, const void* sums, int partials,
                                               gpu::Stream stream) {
    product.a.data = sums;
    product.tables.a = product.tables.b = false;
    launch_sums(kernel, batch, product, partials, stream);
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

double update_seconds(const gpu::Device& device, double sum_bytes) {
  // It reads the sums, and may read c as well as write it.
  return launch_seconds + memory_seconds(device, 3 * sum_bytes);
}

}  // namespace tilefly
