#include "solvers/gemm/unpacked/design.hpp"

#include "base/checked.hpp"
#include "gpu/source.hpp"

namespace tilefly::unpacked {

std::int64_t tile_count(const kernels::UnpackedShape& shape, std::int64_t rows, std::int64_t columns) {
  return divide_up(rows, shape.rows) * divide_up(columns, shape.columns);
}

std::size_t shared_bytes_of(const Design& design, DType type) {
  const int own =
      design.method == Method::bf16x6 ? kernels::bf16x6_bytes(design.shape, is_complex(type) ? 2 : 1) : 0;
  return static_cast<std::size_t>(
      kernels::unpacked_shared_bytes(design.shape, static_cast<int>(size_of(type)), own));
}

std::string variant_of(const Design& design) {
  const kernels::UnpackedShape& shape = design.shape;
  return format("tile {}x{}x{}, warps {}x{}x{}, stages {}, partial sums {}{}", shape.rows, shape.columns,
                shape.depth, shape.row_warps, shape.column_warps, shape.depth_warps, shape.stages,
                shape.partials, design.is_flipped ? ", transposed" : "");
}

ProductCode code_of(const Design& design, DType type) {
  const kernels::UnpackedShape& shape = design.shape;
  const bool is_dmma = design.method == Method::dmma;
  const auto text = [](kernels::Contiguous axis) {
    return format("Contiguous{{{}}}", static_cast<int>(axis));
  };
  ProductCode code{
      .header = is_dmma ? "kernels/gemm/dmma.cuh" : "kernels/gemm/bf16x6.cuh",
      .constants = format(
          "constexpr UnpackedShape shape{{{}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}}};\n", shape.rows,
          shape.columns, shape.depth, shape.row_warps, shape.column_warps, shape.depth_warps, shape.stages,
          shape.partials, text(shape.a), text(shape.b), text(shape.c), shape.is_selective),
      .function =
          format("multiply_unpacked<{}, {}, shape>", is_dmma ? "Dmma" : "Bf16x6", gpu::device_type(type)),
      .arguments = "PlainArguments",
      .least_blocks = design.resident};
  if (shape.is_selective) {
    code.file = is_dmma ? "dmma_product" : "bf16x6_product";
    code.name = format("{}_{}", is_dmma ? "dmma" : "bf16x6", name_of(type));
  }
  return code;
}

ProductKernel kernel_of(const Design& design, const GemmProblem& problem, const gpu::Device& device) {
  return {device,
          problem,
          code_of(design, problem.input_type),
          {.threads = kernels::block_threads(design.shape),
           .shared_bytes = shared_bytes_of(design, problem.input_type),
           .cluster_blocks = design.shape.partials}};
}

}  // namespace tilefly::unpacked
