// Which steps of which tiles a block of the pipeline multiplies. The last wave of tiles seldom fills the GPU,
// so under stream-K the blocks that it would leave idle become helpers. They take pieces of its tiles' depth,
// and leave the sums in the workspace for the tile's owner, which adds them in a fixed order.
//
// All tiles are cut at the same depths, so that blocks still meet the same panels in the L2 cache. Helpers
// are the first blocks and wait for no one, so the launch ends even if its blocks are not all resident.
#pragma once

#include "kernels/common/primitives.cuh"
#include "kernels/gemm/pipeline_shape.cuh"

namespace tilefly::kernels {

/// A block's work on one tile.
struct Share {
  enum class Role { alone, helper, owner };

  unsigned tile;
  int first_step;
  int steps;
  Role role = Role::alone;
  unsigned piece = 0;  ///< A helper's among all pieces, or an owner's first.
};

/// Calls visit(share) for each of this block's. The blocks of a cluster work in step, so the last may get a
/// tile past the end; they have no stream-K.
template <int ClusterBlocks, class Visit>
TILEFLY_DEVICE_INLINE void for_each_share(unsigned tiles, int steps, const StreamK& tail, Visit visit) {
  const unsigned whole = tiles - tail.tiles;
  const unsigned helpers = block_count() - tail.tiles;
  const bool owns = block_index() >= helpers;
  const unsigned end = whole + (owns ? block_count() : tail.tiles * tail.pieces);
  const auto is_whole = [&](unsigned index) { return tail.tiles == 0 || index < whole; };
  const auto share_at = [&](unsigned index) -> Share {
    if (is_whole(index)) return {.tile = index, .first_step = 0, .steps = steps};
    const unsigned piece = index - whole - (owns ? helpers : 0);
    const int first_step = static_cast<int>(owns ? tail.pieces : piece / tail.tiles) * tail.piece_steps;
    return {.tile = whole + piece % tail.tiles,
            .first_step = first_step,
            .steps = owns ? steps - first_step : tail.piece_steps,
            .role = owns ? Share::Role::owner : Share::Role::helper,
            .piece = piece};
  };
  for (unsigned index = block_index(); index - index % ClusterBlocks < end;
       index += is_whole(index) || owns ? block_count() : helpers)
    visit(share_at(index));
}

/// Passes a helper's sums to the owner. Whole warps call it. True if `sums` are then those of the whole
/// depth.
TILEFLY_DEVICE_INLINE bool join_shares(const StreamK& tail, const Share& share, Accumulator& sums) {
  if (share.role == Share::Role::alone) return true;
  constexpr int pairs = sizeof(Accumulator) / sizeof(Complex<float>);
  const auto place = [&](unsigned piece, int pair) {
    return tail.sums + ((piece * pairs + pair) * consumer_threads + thread_index());
  };
  unsigned* const counter =
      tail.counters + (share.piece % tail.tiles * consumer_warps + thread_index() / warp_threads);
  if (share.role == Share::Role::helper) {
    TILEFLY_UNROLL
    for (int pair = 0; pair < pairs; ++pair)
      store_aligned(place(share.piece, pair), {sums[2 * pair], sums[2 * pair + 1]});
    sync_warp();
    if (thread_index() % warp_threads == 0) signal_counter(counter);
    return false;
  }
  wait_for_counter(counter, tail.pieces);
  sync_warp();
  TILEFLY_KEEP_LOOP
  for (unsigned piece = share.piece; piece < tail.pieces * tail.tiles; piece += tail.tiles) {
    TILEFLY_UNROLL
    for (int pair = 0; pair < pairs; ++pair) {
      const Complex<float> term = load_coherent(place(piece, pair));
      sums[2 * pair] += term.re;
      sums[2 * pair + 1] += term.im;
    }
  }
  return true;
}

/// One block of an earlier kernel calls it.
TILEFLY_DEVICE_INLINE void clear_counters(const StreamK& tail, int threads) {
  TILEFLY_KEEP_LOOP
  for (unsigned index = thread_index(); index < tail.tiles * consumer_warps; index += threads)
    tail.counters[index] = 0;
}

}  // namespace tilefly::kernels
