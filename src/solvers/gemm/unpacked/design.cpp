#include "solvers/gemm/unpacked/design.hpp"

#include "base/checked.hpp"
#include "gpu/source.hpp"

namespace tilefly::unpacked {

std::int64_t tile_count(const kernels::UnpackedShape& shape, std::int64_t rows, std::int64_t columns) {
  return divide_up(rows, shape.rows) * divide_up(columns, shape.columns);
}

gpu::BlockShape block_of(const Design& design, DType type) {
  if (design.method == Method::dmma) {
    return {.threads = kernels::dmma_threads(design.shape),
            .shared_bytes = static_cast<std::size_t>(
                kernels::dmma_shared_bytes(design.shape, static_cast<int>(size_of(type)))),
            .cluster_blocks = design.shape.partials};
  }
  const kernels::Bf16x6Block block(design.shape, is_complex(type) ? 2 : 1);
  return {.threads = block.threads, .shared_bytes = static_cast<std::size_t>(block.shared_bytes)};
}

std::string variant_of(const Design& design) {
  const kernels::UnpackedShape& shape = design.shape;
  return format("tile {}x{}x{}, warps {}x{}x{}, stages {}, blocks {}, partial sums {}{}", shape.rows,
                shape.columns, shape.depth, shape.row_warps, shape.column_warps, shape.depth_warps,
                shape.stages, shape.resident, shape.partials, design.is_flipped ? ", transposed" : "");
}

ProductCode code_of(const Design& design, DType type) {
  const kernels::UnpackedShape& shape = design.shape;
  const bool is_dmma = design.method == Method::dmma;
  const auto text = [](kernels::Contiguous axis) {
    return format("Contiguous{{{}}}", static_cast<int>(axis));
  };
  ProductCode code{
      .header = is_dmma ? "kernels/gemm/dmma.cuh" : "kernels/gemm/bf16x6.cuh",
      .constants =
          format("constexpr UnpackedShape shape{{{}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}}};\n",
                 shape.rows, shape.columns, shape.depth, shape.row_warps, shape.column_warps,
                 shape.depth_warps, shape.stages, is_dmma ? shape.partials : 1, shape.resident, text(shape.a),
                 text(shape.b), text(shape.c), shape.is_selective),
      .function = is_dmma ? format("multiply_dmma<{}, shape>", gpu::device_type(type))
                          : format("Bf16x6<{}, shape>::run", gpu::device_type(type)),
      .arguments = "PlainArguments",
      .least_blocks = shape.resident};
  if (shape.is_selective) {
    code.file = is_dmma ? "dmma_product" : "bf16x6_product";
    code.name = format("{}_{}", is_dmma ? "dmma" : "bf16x6", name_of(type));
  }
  return code;
}

ProductKernel kernel_of(const Design& design, const GemmProblem& problem, const gpu::Device& device) {
  return {device, problem, code_of(design, problem.input_type), block_of(design, problem.input_type)};
}

}  // namespace tilefly::unpacked
