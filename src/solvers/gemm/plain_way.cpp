#include "solvers/gemm/plain_way.hpp"

#include <algorithm>

#include "solvers/gemm/unpacked/design.hpp"
#include "solvers/gpu_cost.hpp"

namespace tilefly {

SelectedLaunch plain_way_launch(const gpu::Device& device, const GemmProblem& problem, Inputs inputs) {
  const machine::GpuProfile& profile = profile_of(device);
  const int parts = is_complex(problem.input_type) ? 2 : 1;
  const bool is_single = !is_double(problem.input_type);
  const bool has_bf16x6 = is_single && profile.wgmma_rate > 0 && inputs == Inputs::mostly_finite;
  if (is_single && !has_bf16x6 && profile.dmma_rate == 0) return plain_tiles_launch(device, problem);
  kernels::Orientations along_depth = unpacked::orientations_of(problem);
  along_depth.c = false;
  const unpacked::Design design{
      .method = has_bf16x6 ? unpacked::Method::bf16x6 : unpacked::Method::dmma,
      .shape = has_bf16x6 ? kernels::selective_bf16x6_shape(parts, along_depth)
                          : kernels::selective_dmma_shape(static_cast<int>(size_of(problem.input_type)),
                                                          parts, along_depth)};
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
