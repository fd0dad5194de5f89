#include "solvers/gemm/plain_way.hpp"

#include <algorithm>

#include "base/checked.hpp"
#include "solvers/gemm/arranged.hpp"
#include "solvers/gpu_cost.hpp"

namespace tilefly {
namespace {

kernels::UnpackedShape shape_for(unpacked::Method method, DType type, kernels::Orientations along_depth) {
  const int parts = parts_of(type);
  if (method == unpacked::Method::bf16x6) return kernels::selective_bf16x6_shape(parts, along_depth);
  if (method == unpacked::Method::dmma_hopper) return kernels::hopper_dmma_shape(parts, along_depth);
  if (method == unpacked::Method::dmma_tail)
    return kernels::tail_dmma_shape(static_cast<int>(size_of(type)), parts, along_depth);
  return kernels::selective_dmma_shape(static_cast<int>(size_of(type)), parts, along_depth);
}

/// How many columns the large tiles should take, so that they fill their waves and small ones do the rest.
std::int64_t columns_in_waves(const kernels::PlainArguments& arguments, DType type, int multiprocessors) {
  constexpr double small_tile_time = 1 / (8 * 0.7);  // An eighth of the outputs, at 0.7 of the speed.
  const kernels::UnpackedShape large = shape_for(unpacked::Method::dmma_hopper, type, {});
  const kernels::UnpackedShape small = shape_for(unpacked::Method::dmma_tail, type, {});
  const std::int64_t rows = arguments.product.a.lines;
  const std::int64_t columns = arguments.product.b.lines;
  const auto tiles = [&](const kernels::UnpackedShape& shape, std::int64_t width) {
    return unpacked::tile_count(shape, rows, width) * arguments.members;
  };
  const auto time_with = [&](std::int64_t taken) {
    return static_cast<double>(divide_up(tiles(large, taken), multiprocessors)) +
           static_cast<double>(divide_up(tiles(small, columns - taken), multiprocessors)) * small_tile_time;
  };
  const std::int64_t in_whole_waves = tiles(large, columns) / multiprocessors * multiprocessors;
  const auto taken = std::min<std::int64_t>(in_whole_waves / tiles(large, 1) * large.columns, columns);
  return time_with(taken) < time_with(columns) ? taken : columns;
}

SelectedLaunch launch_of(const gpu::Device& device, const GemmProblem& problem, unpacked::Method method) {
  if (!is_double(problem.input_type) && profile_of(device).dmma_rate == 0)
    return plain_tiles_launch(device, problem);
  kernels::Orientations along_depth = unpacked::orientations_of(problem);
  along_depth.c = false;
  const unpacked::Design design{.method = method,
                                .shape = shape_for(method, problem.input_type, along_depth)};
  const ProductKernel kernel = unpacked::kernel_of(design, problem, device);
  return [=, resident = kernel.resident_blocks()](const kernels::PlainArguments& arguments, const Run& run) {
    const std::int64_t tiles =
        unpacked::tile_count(design.shape, arguments.product.a.lines, arguments.product.b.lines) *
        arguments.members;
    kernel.launch(std::min<std::int64_t>(tiles, resident), arguments, run);
  };
}

}  // namespace

SelectedLaunch plain_way_launch(const gpu::Device& device, const GemmProblem& problem,
                                unpacked::Method method) {
  SelectedLaunch whole = launch_of(device, problem, method);
  if (method != unpacked::Method::dmma_hopper) return whole;
  return [=, tail = launch_of(device, problem, unpacked::Method::dmma_tail),
          multiprocessors = device.properties().multiprocessors](const kernels::PlainArguments& arguments,
                                                                 const Run& run) {
    const kernels::Product& product = arguments.product;
    const std::int64_t taken = columns_in_waves(arguments, problem.input_type, multiprocessors);
    kernels::PlainArguments part = arguments;
    part.product.b.lines = taken;
    if (taken > 0) whole(part, run);
    part.product =
        moved_within(problem, product, 0, taken * product.b.line_stride, taken * product.c_column_stride);
    part.product.b.lines -= taken;
    if (part.product.b.lines > 0) tail(part, run);
  };
}

kernels::PlainArguments selected(const kernels::Product& product, const kernels::Batch& batch,
                                 kernels::Selection selection) {
  return {.product = product,
          .batch = {batch},
          .members = batch.length,
          .missing_depth = 0,
          .selection = selection};
}

}  // namespace tilefly
