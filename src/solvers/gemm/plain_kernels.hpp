// The launches of the kernels in kernels/gemm/plain_product.cu.
#pragma once

#include <functional>

#include "gpu/device.hpp"
#include "kernels/gemm/plain_shape.cuh"
#include "solvers/gemm/arranged.hpp"

namespace tilefly {

/// Queues work on a whole batch, given its first product.
using ProductLaunch = std::function<void(const kernels::Product&, const Run&)>;

/// The problem's batch as kernels take it. The product is left to each run.
kernels::PlainArguments batch_arguments(const GemmProblem& problem);

/// Queues the part of a batch that its selection names.
using SelectedLaunch = std::function<void(const kernels::PlainArguments&, const Run&)>;

SelectedLaunch plain_tiles_launch(const gpu::Device& device, const GemmProblem& problem);

/// The product itself.
ProductLaunch plain_product_launch(const gpu::Device& device, const GemmProblem& problem);

/// The same as a dot product for each output. Not in half precision.
ProductLaunch dots_launch(const gpu::Device& device, const GemmProblem& problem);

/// Only the last step of a product. Its sums are in the type of the scalars: dense, in the order rows,
/// columns, batch, and then so many `partials` that add up to each.
using UpdateLaunch = std::function<void(kernels::Product, const void* sums, int partials, const Run&)>;

UpdateLaunch update_launch(const gpu::Device& device, GemmProblem problem);

/// The product that leaves its bare sums at `sums`, laid out for that step.
kernels::Product with_bare_sums(kernels::Product product, void* sums);

/// The same under split-k, as a batch of products that are `depth` deep, but for the last.
kernels::PlainArguments with_partial_sums(const kernels::Product& product, std::int64_t depth, void* sums);

/// The time of that step.
double update_seconds(const gpu::Device& device, double sum_bytes);

}  // namespace tilefly
