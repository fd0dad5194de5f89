// The two instructions that the tensor-core pipeline runs on, as its solvers see them.
#pragma once

#include <algorithm>
#include <string_view>

#include "base/checked.hpp"
#include "gpu/kernel.hpp"
#include "kernels/gemm/pipeline_shape.cuh"
#include "machine/gpu_profile.hpp"

namespace tilefly {

struct PipelineForm {
  std::string_view instruction;
  gpu::BlockShape block;
  machine::Figure machine::GpuProfile::* rate;  ///< 0 on a GPU that lacks the instruction.
  std::string_view need;

  /// How many blocks share out so many tiles, if the GPU holds `resident`.
  [[nodiscard]] std::int64_t blocks(std::int64_t tiles, int resident) const {
    return std::min<std::int64_t>(round_up(tiles, block.cluster_blocks), resident);
  }
};

template <class Block>
inline constexpr gpu::BlockShape pipeline_block{
    .threads = Block::threads, .shared_bytes = Block::shared_bytes, .cluster_blocks = Block::cluster_blocks};

template <class Layout>
inline constexpr PipelineForm wgmma_form{.instruction = "Wgmma",
                                         .block = pipeline_block<kernels::WgmmaBlock<Layout>>,
                                         .rate = &machine::GpuProfile::wgmma_rate,
                                         .need = "a Hopper GPU"};

template <class Layout>
inline constexpr PipelineForm mma_sync_form{.instruction = "MmaSync",
                                            .block = pipeline_block<kernels::MmaSyncBlock<Layout>>,
                                            .rate = &machine::GpuProfile::mma_rate,
                                            .need = "compute capability 8.0"};

}  // namespace tilefly
