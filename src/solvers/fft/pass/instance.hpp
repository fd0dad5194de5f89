// The source text of an FFT kernel: its constants, and one instantiation.
#pragma once

#include "base/dtype.hpp"
#include "gpu/kernel.hpp"
#include "kernels/direct/shape.cuh"

namespace tilefly::pass {

/// A kernel never reads the last extent. Leaving it out lets one kernel serve every batch size.
inline void forget_batch_size(kernels::GridDimensions& dimensions) {
  if (dimensions.count > 0) dimensions.at[dimensions.count - 1].extent = 1;
}

/// The compiler holds each thread to the registers that let `least_blocks` share a multiprocessor. A shape
/// that calls fused functions needs their source in `functions`.
gpu::KernelInstance kernel_instance(const kernels::FftShape& shape, DType precision, int least_blocks,
                                    const std::string& functions = {});

/// The direct convolution, whose constants are made of the same parts.
gpu::KernelInstance kernel_instance(const kernels::DirectShape& shape, DType signal, DType filter);

}  // namespace tilefly::pass
