// The packed operands and the blocks of the tensor-core pipeline (pipeline.cuh), as the host sees them too.
#pragma once

#include "kernels/gemm/arguments.cuh"

namespace tilefly::kernels {

/// Four warps form a warpgroup, which issues wgmma as one.
inline constexpr int warpgroup_threads = 128;

/// A block has this many warpgroups that multiply, and each has so many rows of its tile.
inline constexpr int consumer_warpgroups = 2;
inline constexpr int warpgroup_lines = 64;
inline constexpr int consumer_threads = consumer_warpgroups * warpgroup_threads;
inline constexpr int consumer_warps = consumer_threads / warp_threads;

/// A thread's part of a 64 x 128 product. Lane l of the warpgroup's warp w holds, at index i, the row
/// 16 w + l / 4 + 8 (i / 2 % 2) and the column 8 (i / 4) + 2 (l % 4) + i % 2.
using Accumulator = float[64];

/// The same for 64 x 256.
using IntegerAccumulator = unsigned[128];

/// A line's share of a slice: one row of the tensor cores' core matrices, whatever the element type.
inline constexpr int slice_line_bytes = 16;

/// How an operand is packed. A line is a row of a or a column of b, and a panel is the lines of one tile.
/// Along k, a panel is a run of slices. A slice has one plane for each piece that a value is stored as, and a
/// plane has slice_line_bytes of each line. The main loop takes `StepSlices` slices in a step.
template <int Lines, int Planes, int StepSlices>
struct PanelLayout {
  static constexpr int lines = Lines;
  static constexpr int planes = Planes;
  static constexpr int plane_bytes = Lines * slice_line_bytes;
  static constexpr int slice_bytes = Planes * plane_bytes;
  static constexpr int mma_bytes = 2 * slice_bytes;  ///< An instruction is two slices deep.
  static constexpr int step_mmas = StepSlices / 2;
  static constexpr int step_bytes = StepSlices * slice_bytes;
};

/// One operand in the workspace. A layer is one product of panels, such as a member of the batch.
struct PackedOperand {
  char* panels;
  unsigned panel_count;  ///< Of one layer.
  unsigned sharing;      ///< How many layers in a row use the same panels.
};

/// The number of a layer's panel among all that are packed.
TILEFLY_INLINE Int64 panel_number(const PackedOperand& operand, unsigned layer, unsigned panel) {
  return Int64{layer / operand.sharing} * operand.panel_count + panel;
}

/// How the last tiles of a launch are shared out along k: see stream_k.cuh. The others must be whole waves.
struct StreamK {
  unsigned tiles = 0;
  unsigned pieces = 0;  ///< That helpers take of each tile. Its owner has the steps after them.
  int piece_steps = 0;
  Complex<float>* sums = nullptr;  ///< An Accumulator for each consumer thread and piece.
  unsigned* counters = nullptr;    ///< Of finished pieces, for each tile and consumer warp.
};

/// Wgmma's block has a further warpgroup, the producer. Its shared memory is a ring of stages with a step of
/// both panels each, and then two barriers for each stage.
template <class Layout>
struct WgmmaBlock {
  static constexpr int threads = consumer_threads + warpgroup_threads;
  static constexpr int cluster_blocks = Layout::multicasts ? 2 : 1;
  static constexpr int stage_bytes = Layout::A::step_bytes + Layout::B::step_bytes;
  static constexpr int barrier_offset = Layout::stages * stage_bytes;
  static constexpr int shared_bytes = barrier_offset + 2 * Layout::stages * sizeof(Uint64);
};

/// MmaSync's stages are half a step deep, so that the ring fits the 99 KiB of the smallest such GPUs.
template <class Layout>
struct MmaSyncBlock {
  static constexpr int threads = consumer_threads;
  static constexpr int cluster_blocks = 1;
  static constexpr int step_stages = 2;
  static constexpr int a_bytes = Layout::A::step_bytes / step_stages;
  static constexpr int b_bytes = Layout::B::step_bytes / step_stages;
  static constexpr int shared_bytes = Layout::stages * (a_bytes + b_bytes);
};

}  // namespace tilefly::kernels
