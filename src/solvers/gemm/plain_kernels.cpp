#include "solvers/gemm/plain_kernels.hpp"

#include <algorithm>
#include <ranges>

#include "base/checked.hpp"
#include "gpu/kernel.hpp"
#include "kernels/gemm/plain_shape.cuh"

namespace tilefly {
namespace {

/// Fills any GPU many times over; blocks loop over what is left.
constexpr std::int64_t most_blocks = 1 << 20;

ProductLaunch launch_of(const gpu::Device& device, const GemmProblem& problem, const std::string& name,
                        int shared_bytes, std::int64_t blocks) {
  if (problem.batch.size() > kernels::most_batch_axes) {
    fail(Status::unsupported, "a product has {} batch axes; the most is {}", problem.batch.size(),
         kernels::most_batch_axes);
  }
  kernels::PlainArguments arguments{};
  arguments.members = batch_count(problem);
  std::ranges::transform(std::views::reverse(problem.batch), std::begin(arguments.batch), batch_of);
  const gpu::Kernel kernel = gpu::built_in_kernel(
      device, "plain_product", name,
      {.threads = kernels::plain_threads, .shared_bytes = static_cast<std::size_t>(shared_bytes)});
  return [=](const kernels::Product& product, gpu::Stream stream) {
    kernels::PlainArguments filled = arguments;
    filled.product = product;
    kernel.launch(std::min(blocks, most_blocks), filled, stream);
  };
}

}  // namespace

ProductLaunch plain_product_launch(const gpu::Device& device, const GemmProblem& problem) {
  const kernels::PlainShape shape = kernels::plain_shape(static_cast<int>(size_of(problem.input_type)));
  return launch_of(
      device, problem,
      format("plain_product_{}_{}", name_of(problem.input_type), name_of(problem.output_type)),
      shape.shared_bytes,
      divide_up(problem.m, shape.rows) * divide_up(problem.n, shape.columns) * batch_count(problem));
}

ProductLaunch update_launch(const gpu::Device& device, GemmProblem problem) {
  for (BatchAxis& axis : problem.batch) axis.a_stride = axis.b_stride = 0;
  return launch_of(device, problem, format("update_{}", name_of(problem.output_type)), 0,
                   divide_up(problem.m * problem.n * batch_count(problem), kernels::plain_threads));
}

}  // namespace tilefly
