// The tensor-core pipeline, a persistent kernel that multiplies packed panels (pipeline_shape.cuh) tile by
// tile. nvcc and NVRTC instantiate it from three independent parts:
//
// An Instruction, Wgmma or MmaSync, has the main loop. It brings panels to shared memory and sums the
// products of their planes.
//
// A Format, SplitFormat or ResidueFormat, says what the planes mean:
//   Layout                       A and B, each a PanelLayout; stages; whether a pair of blocks multicasts
//   Arguments                    with PackedOperands a and b, and steps
//   Accumulator                  a thread's sums, whose type selects the overload of wgmma or mma_sync
//   for_each_term(mma)           calls mma(a's plane, b's plane) for each product that is accumulated in the
//                                tensor cores through all of k
//   promotes                     whether the product of the two planes 0 is summed apart, and added in
//                                ordinary arithmetic after each stage
//   combine(promoted, others)    a finished sum from those two
//   layers(arguments)            how many products of panels this launch has, which may be none
//   compute_tile(...)            calls the main loop, turns its sums into results, and stores them.
//                                Or it leaves the sums as they are, and says so in the Unstored it returns.
//   store(...)                   stores such sums: at once, or during the next tile's main loop if the
//                                Instruction `stores_late`
// If its Arguments have a StreamK `tail`, the main loop returns false where another block finishes the tile.
//
// An Epilogue (update.cuh) stores each result in c.
#pragma once

#include "kernels/common/primitives.cuh"
#include "kernels/gemm/pipeline_shape.cuh"
#include "kernels/gemm/stream_k.cuh"
#include "kernels/gemm/tile_order.cuh"

namespace tilefly::kernels {

/// A tile's `member` is its layer.
template <class Arguments>
TILEFLY_DEVICE_INLINE TileIndex tile_at(const Arguments& arguments, unsigned index) {
  return tile_at(index, arguments.a.panel_count, arguments.b.panel_count);
}

template <class Arguments>
inline constexpr bool has_stream_k = requires(Arguments arguments) { arguments.tail; };

/// Calls visit(share, number of all tiles) for each of this block's shares.
template <int ClusterBlocks, class Arguments, class Visit>
TILEFLY_DEVICE_INLINE void for_each_tile(const Arguments& arguments, unsigned layers, Visit visit) {
  const unsigned tiles = arguments.a.panel_count * arguments.b.panel_count * layers;
  StreamK tail;
  if constexpr (has_stream_k<Arguments>) tail = arguments.tail;
  static_assert(ClusterBlocks == 1 || !has_stream_k<Arguments>);
  for_each_share<ClusterBlocks>(tiles, arguments.steps, tail,
                                [&](const Share& share) { visit(share, tiles); });
}

struct TilePanels {
  const char* a;
  const char* b;
};

template <class Layout, class Arguments>
TILEFLY_DEVICE_INLINE TilePanels panels_of(const Arguments& arguments, TileIndex tile, int first_step) {
  const auto step_of = [&](const PackedOperand& operand, unsigned panel) {
    return panel_number(operand, tile.member, panel) * arguments.steps + first_step;
  };
  return {arguments.a.panels + step_of(arguments.a, tile.row) * Layout::A::step_bytes,
          arguments.b.panels + step_of(arguments.b, tile.column) * Layout::B::step_bytes};
}

/// A thread of a warpgroup that multiplies.
struct Consumer {
  int warpgroup;
  int thread;  ///< Within the warpgroup.
};

/// The body of a kernel, which is launched with Instruction::Block's threads, shared memory and cluster.
template <class Format, template <class> class Instruction, class Epilogue>
TILEFLY_DEVICE_INLINE void run_pipeline(const typename Format::Arguments& arguments,
                                        const Epilogue& epilogue) {
  using Layout = typename Format::Layout;
  static_assert(Layout::A::lines == consumer_warpgroups * warpgroup_lines);
  static_assert(Layout::A::step_mmas == Layout::B::step_mmas);
  static_assert(sizeof(typename Format::Accumulator) / sizeof(unsigned) == Layout::B::lines / 2);

  overlap_launches();
  // The shuffle only shows the compiler that the count is uniform.
  const unsigned layers = shuffle(Format::layers(arguments), 0);
  if (layers == 0) return;
  Instruction<Format>::run(arguments, layers, [&](int warpgroup, auto main_loop, auto skip_tile) {
    const Consumer consumer{warpgroup, thread_index() % warpgroup_threads};
    constexpr bool stores_late = Instruction<Format>::stores_late;
    typename Format::Accumulator sums{};
    typename Format::Unstored unstored{};
    const auto store = [&] { Format::store(arguments, unstored, consumer, sums, epilogue); };
    for_each_tile<Instruction<Format>::Block::cluster_blocks>(
        arguments, layers, [&](const Share& share, unsigned tiles) {
          if (share.tile >= tiles) return skip_tile();
          const auto sum = [&] {
            main_loop(share, sums, store);
            if constexpr (has_stream_k<typename Format::Arguments>)
              return join_shares(arguments.tail, share, sums);
          };
          unstored =
              Format::compute_tile(arguments, tile_at(arguments, share.tile), consumer, sum, sums, epilogue);
          if constexpr (!stores_late) store();
        });
    if constexpr (stores_late) store();
  });
}

}  // namespace tilefly::kernels
