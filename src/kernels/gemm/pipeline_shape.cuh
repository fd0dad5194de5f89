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

/// Where a line lies in its panel. Even lines go before odd ones in each run of 16, so that the tensor cores
/// hand each thread neighbouring rows and columns, and all four parts of a complex output.
TILEFLY_INLINE constexpr int position_in_panel(int line) {
  return line / 16 * 16 + line % 2 * 8 + line % 16 / 2;
}

/// What packing found out about a line, such as its scale. Each format gives it its own meaning.
using LineRecord = int;

/// One operand in the workspace, for each member of the batch in turn.
struct PackedOperand {
  char* panels;
  LineRecord* records;
  Int64 panel_count;  ///< Of one member.
  Int64 members;      ///< 1 if the whole batch shares it.
};

/// Wgmma's block has a further warpgroup, the producer. Its shared memory is a ring of stages with a step of
/// both panels each, then the consumers' scratch, then two barriers for each stage.
template <class Layout>
struct WgmmaBlock {
  static constexpr int threads = consumer_threads + warpgroup_threads;
  static constexpr int stage_bytes = Layout::A::step_bytes + Layout::B::step_bytes;
  static constexpr int scratch_offset = Layout::stages * stage_bytes;
  static constexpr int barrier_offset = scratch_offset + consumer_warpgroups * Layout::scratch_bytes;
  static constexpr int shared_bytes = barrier_offset + 2 * Layout::stages * sizeof(Uint64);
};

/// MmaSync's stages are half a step deep, so that the ring fits the 99 KiB of the smallest such GPUs. The
/// scratch overlays the ring's far end.
template <class Layout>
struct MmaSyncBlock {
  static constexpr int threads = consumer_threads;
  static constexpr int step_stages = 2;
  static constexpr int a_bytes = Layout::A::step_bytes / step_stages;
  static constexpr int b_bytes = Layout::B::step_bytes / step_stages;
  static constexpr int shared_bytes = Layout::stages * (a_bytes + b_bytes);
  static constexpr int scratch_offset = shared_bytes - consumer_warpgroups * Layout::scratch_bytes;
};

}  // namespace tilefly::kernels
