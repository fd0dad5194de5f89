// One way to run an unpacked product; kernels/gemm/unpacked_shape.cuh has the idea.
#pragma once

#include <cstdint>
#include <string>

#include "kernels/gemm/unpacked_shape.cuh"
#include "solvers/gemm/arranged.hpp"
#include "solvers/gemm/product_kernel.hpp"

namespace tilefly::unpacked {

enum class Method : std::uint8_t { dmma, dmma_hopper, dmma_tail, bf16x6 };

struct Design {
  Method method;
  kernels::UnpackedShape shape;
  bool is_flipped = false;  ///< Whether it computes the transpose, to give the tile's rows to b.
  double seconds = 0;
};

kernels::Orientations orientations_of(const GemmProblem& problem);

std::int64_t tile_count(const kernels::UnpackedShape& shape, std::int64_t rows, std::int64_t columns);

gpu::BlockShape block_of(const Design& design, DType type);

std::string variant_of(const Design& design);

ProductCode code_of(const Design& design, DType type);

ProductKernel kernel_of(const Design& design, const GemmProblem& problem, const gpu::Device& device);

}  // namespace tilefly::unpacked
