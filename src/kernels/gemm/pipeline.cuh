// The tensor-core pipeline, a persistent kernel that multiplies packed panels (pipeline_shape.cuh) tile by
// tile. nvcc and NVRTC instantiate it from three independent parts:
//
// An Instruction, Wgmma or MmaSync, has the main loop. It brings panels to shared memory and sums the
// products of their planes.
//
// A Format, such as SplitFormat, says what the planes mean:
//   Layout                       A and B, each a PanelLayout; stages; scratch_bytes for each warpgroup
//   Arguments                    with PackedOperands a and b, batch.length and steps
//   Accumulator                  a thread's sums, whose type selects the overload of wgmma or mma_sync
//   for_each_term(mma)           calls mma(a's plane, b's plane) for each product that is accumulated in the
//                                tensor cores through all of k
//   promotes                     whether the product of the two planes 0 is summed apart, and added in
//                                ordinary arithmetic after each stage
//   combine(promoted, others)    a finished sum from those two
//   is_packed(arguments)         false if this launch has no panels, and multiplies none
//   compute_tile(...)            calls the main loop, turns its sums into results, and stores them
//
// An Epilogue (update.cuh) is applied to each result on its way to c.
#pragma once

#include "kernels/common/primitives.cuh"
#include "kernels/gemm/pipeline_shape.cuh"

namespace tilefly::kernels {

/// A tile, by the panels that meet in it.
struct Tile {
  unsigned member;
  unsigned row;
  unsigned column;
};

/// Tiles are rasterised in bands of this many rows, so that those in work at one time form a square and share
/// panels in the L2 cache.
inline constexpr unsigned band_rows = 8;

/// Calls visit(tile) for each of this block's tiles.
template <class Arguments, class Visit>
TILEFLY_DEVICE_INLINE void for_each_tile(const Arguments& arguments, Visit visit) {
  const auto rows = static_cast<unsigned>(arguments.a.panel_count);
  const auto columns = static_cast<unsigned>(arguments.b.panel_count);
  const unsigned tiles = rows * columns * static_cast<unsigned>(arguments.batch.length);
  for (unsigned index = block_index(); index < tiles; index += block_count()) {
    const unsigned in_member = index % (rows * columns);
    const unsigned first_row = in_member / columns / band_rows * band_rows;
    const unsigned height = rows - first_row < band_rows ? rows - first_row : band_rows;
    const unsigned in_band = in_member - first_row * columns;
    visit(Tile{index / (rows * columns), first_row + in_band % height, in_band / height});
  }
}

/// The number of a member's panel among all that are packed.
TILEFLY_DEVICE_INLINE Int64 panel_number(const PackedOperand& operand, unsigned member, unsigned panel) {
  return (operand.members == 1 ? 0 : member * operand.panel_count) + panel;
}

struct TilePanels {
  const char* a;
  const char* b;
};

template <class Layout, class Arguments>
TILEFLY_DEVICE_INLINE TilePanels panels_of(const Arguments& arguments, Tile tile) {
  const Int64 a_bytes = Int64{arguments.steps} * Layout::A::step_bytes;
  const Int64 b_bytes = Int64{arguments.steps} * Layout::B::step_bytes;
  return {arguments.a.panels + panel_number(arguments.a, tile.member, tile.row) * a_bytes,
          arguments.b.panels + panel_number(arguments.b, tile.member, tile.column) * b_bytes};
}

// The main loop leaves a thread with the sums of 2 neighbouring lines of a with a quarter of b's lines, which
// come in runs of 4. Sum number 2 column + row belongs to the thread's `row` and its `column`.
inline constexpr int column_run = 4;

/// The first of a thread's two lines of a, from its warpgroup's first.
TILEFLY_DEVICE_INLINE int first_row_line(int thread) { return thread / column_run * 2; }

TILEFLY_DEVICE_INLINE int column_line(int thread, int column) {
  return (column / column_run * column_run + thread % column_run) * column_run + column % column_run;
}

/// Where the tensor cores' accumulator has that sum.
TILEFLY_DEVICE_INLINE constexpr int accumulator_index(int sum) {
  const int column = sum / 2;
  return column / column_run * 8 + column % 2 * 4 + sum % 2 * 2 + column / 2 % 2;
}

/// A thread of a warpgroup that multiplies.
struct Consumer {
  int warpgroup;
  int thread;     ///< Within the warpgroup.
  char* scratch;  ///< The warpgroup's own shared memory, while no main loop runs.
};

/// The body of a kernel, which is launched with Instruction::Block's threads and shared memory.
template <class Format, template <class> class Instruction, class Epilogue>
TILEFLY_DEVICE_INLINE void run_pipeline(const typename Format::Arguments& arguments,
                                        const Epilogue& epilogue) {
  using Layout = typename Format::Layout;
  static_assert(Layout::A::lines == consumer_warpgroups * warpgroup_lines);
  static_assert(Layout::A::step_mmas == Layout::B::step_mmas);
  static_assert(sizeof(typename Format::Accumulator) / sizeof(unsigned) == Layout::B::lines / 2);

  Instruction<Format>::run(arguments, [&](int warpgroup, bool is_packed, auto main_loop) {
    const Consumer consumer{
        warpgroup, thread_index() % warpgroup_threads,
        shared_memory() + Instruction<Format>::Block::scratch_offset + warpgroup * Layout::scratch_bytes};
    for_each_tile(arguments, [&](Tile tile) {
      Format::compute_tile(
          arguments, is_packed, tile, consumer,
          [&](typename Format::Accumulator& sums) { main_loop(tile, sums); }, epilogue);
    });
  });
}

}  // namespace tilefly::kernels
