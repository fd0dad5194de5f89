#include "solvers/gemm/plain_way.hpp"

#include <algorithm>

#include "solvers/gpu_cost.hpp"

namespace tilefly {
namespace {

kernels::UnpackedShape shape_for(unpacked::Method method, DType type, kernels::Orientations along_depth) {
  const int parts = parts_of(type);
  if (method == unpacked::Method::bf16x6) return kernels::selective_bf16x6_shape(parts, along_depth);
  if (method == unpacked::Method::dmma_hopper) return kernels::hopper_dmma_shape(parts, along_depth);
  return kernels::selective_dmma_shape(static_cast<int>(size_of(type)), parts, along_depth);
}

}  // namespace

SelectedLaunch plain_way_launch(const gpu::Device& device, const GemmProblem& problem,
                                unpacked::Method method) {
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

kernels::PlainArguments selected(const kernels::Product& product, const kernels::Batch& batch,
                                 kernels::Selection selection) {
  return {.product = product,
          .batch = {batch},
          .members = batch.length,
          .missing_depth = 0,
          .selection = selection};
}

}  // namespace tilefly
