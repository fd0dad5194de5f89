#include "solvers/gemm/unpacked/design.hpp"

#include <array>

#include "base/checked.hpp"
#include "gpu/source.hpp"

namespace tilefly::unpacked {
namespace {

struct Source {
  std::string_view name;
  std::string_view file;
  std::string_view header;
  std::string_view function;
};

/// By Method.
// NOLINTBEGIN(modernize-use-designated-initializers): a table
constexpr auto sources = std::to_array<Source>(
    {{"dmma", "dmma_product", "kernels/gemm/dmma.cuh", "multiply_dmma"},
     {"dmma_hopper", "dmma_hopper_product", "kernels/gemm/dmma_hopper.cuh", "multiply_dmma_on_hopper"},
     {"dmma_tail", "dmma_hopper_product", "kernels/gemm/dmma.cuh", "multiply_dmma"},
     {"bf16x6", "bf16x6_product", "kernels/gemm/bf16x6.cuh", "multiply_bf16x6"}});
// NOLINTEND(modernize-use-designated-initializers)

}  // namespace

kernels::Orientations orientations_of(const GemmProblem& problem) {
  const auto along_depth = [](std::int64_t line_stride, std::int64_t depth_stride) {
    return kernels::runs_along_depth({.data = nullptr,
                                      .lines = 0,
                                      .line_stride = line_stride,
                                      .depth_stride = depth_stride,
                                      .conjugate = false});
  };
  return {.a = along_depth(problem.a.row_stride, problem.a.column_stride),
          .b = along_depth(problem.b.column_stride, problem.b.row_stride),
          .c = along_depth(problem.c.row_stride, problem.c.column_stride)};
}

std::int64_t tile_count(const kernels::UnpackedShape& shape, std::int64_t rows, std::int64_t columns) {
  return divide_up(rows, shape.rows) * divide_up(columns, shape.columns);
}

gpu::BlockShape block_of(const Design& design, DType type) {
  if (design.method == Method::dmma || design.method == Method::dmma_tail) {
    return {.threads = kernels::dmma_threads(design.shape),
            .shared_bytes = static_cast<std::size_t>(
                kernels::dmma_shared_bytes(design.shape, static_cast<int>(size_of(type)))),
            .cluster_blocks = design.shape.partials};
  }
  if (design.method == Method::dmma_hopper) {
    return {.threads = kernels::hopper_dmma_threads,
            .shared_bytes =
                static_cast<std::size_t>(kernels::ring_bytes(design.shape, static_cast<int>(size_of(type))) +
                                         design.shape.stages * kernels::stage_notes_bytes)};
  }
  const kernels::Bf16x6Block block(design.shape, parts_of(type));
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
  const auto [a, b, c] = shape.along_depth;
  const std::string_view value = gpu::device_type(type);
  const Source& source = sources.at(static_cast<std::size_t>(design.method));
  return {
      .file = shape.is_selective ? source.file : std::string_view(),
      .name = format("{}_{}_{:d}{:d}", source.name, name_of(type), a, b),
      .header = source.header,
      .constants = format(
          "constexpr UnpackedShape shape{{{}, {}, {}, {}, {}, {}, {}, {}, {}, {{{}, {}, {}}}, {}, {}}};\n",
          shape.rows, shape.columns, shape.depth, shape.row_warps, shape.column_warps, shape.depth_warps,
          shape.stages, is_dmma ? shape.partials : 1, shape.resident, a, b, c, shape.has_unit_strides,
          shape.is_selective),
      .function = format("{}<{}, shape>", source.function, value),
      .arguments = "PlainArguments",
      .least_blocks = shape.resident};
}

ProductKernel kernel_of(const Design& design, const GemmProblem& problem, const gpu::Device& device) {
  return {device, problem, code_of(design, problem.input_type), block_of(design, problem.input_type)};
}

}  // namespace tilefly::unpacked
