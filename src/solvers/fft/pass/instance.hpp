// The source text of an FFT kernel: its constants, and one instantiation.
#pragma once

#include "base/dtype.hpp"
#include "gpu/kernel.hpp"
#include "kernels/fft/shape.cuh"

namespace tilefly::pass {

/// The compiler holds each thread to the registers that let `least_blocks` share a multiprocessor.
gpu::KernelInstance kernel_instance(const kernels::FftShape& shape, DType precision, int least_blocks);

}  // namespace tilefly::pass
