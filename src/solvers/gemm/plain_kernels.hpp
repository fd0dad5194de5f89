// The launches of the kernels in kernels/gemm/plain_product.cu.
#pragma once

#include <functional>

#include "gpu/device.hpp"
#include "solvers/gemm/arranged.hpp"

namespace tilefly {

/// Queues work on a whole batch, given its first product.
using ProductLaunch = std::function<void(const kernels::Product&, gpu::Stream)>;

/// The product itself.
ProductLaunch plain_product_launch(const gpu::Device& device, const GemmProblem& problem);

/// Only its last step. The launch's `a` points at the sums, dense, in the order rows, columns, batch, and in
/// the type of the scalars.
ProductLaunch update_launch(const gpu::Device& device, GemmProblem problem);

}  // namespace tilefly
