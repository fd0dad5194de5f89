// The pipeline's main loop on Hopper. Its warps are specialised: one thread of the producer warpgroup fills a
// ring of stages by bulk copies, so that one tile's panels arrive while the last one's outputs leave.
//
// The two blocks of a cluster may take neighbouring tiles. Each then copies half of the panel that they
// share, to both, which saves traffic from L2 and with it power.
#pragma once

#include "kernels/gemm/barrier_ring.cuh"
#include "kernels/gemm/pipeline.cuh"
#include "kernels/gemm/wgmma.cuh"

namespace tilefly::kernels {

/// A stage has a step of both panels.
template <class Layout>
class StageRing : public BarrierRing<Layout::stages, WgmmaBlock<Layout>::barrier_offset> {
 public:
  /// `partner` has the panels of the cluster's other block.
  TILEFLY_DEVICE_INLINE void fill(TilePanels own, TilePanels partner, int step) const {
    this->wait_until_empty();
    arrive_expecting(this->full(), Block::stage_bytes);
    copy<Layout::A::step_bytes>(a_offset(), own.a, own.a == partner.a, step);
    copy<Layout::B::step_bytes>(b_offset(), own.b, own.b == partner.b, step);
  }

  TILEFLY_DEVICE_INLINE void release_in_cluster() const { this->template release<Block::cluster_blocks>(); }

  [[nodiscard]] TILEFLY_DEVICE_INLINE int a_offset() const { return this->stage() * Block::stage_bytes; }
  [[nodiscard]] TILEFLY_DEVICE_INLINE int b_offset() const { return a_offset() + Layout::A::step_bytes; }

 private:
  using Block = WgmmaBlock<Layout>;

  template <int Bytes>
  TILEFLY_DEVICE_INLINE void copy(int offset, const char* panel, bool is_shared, int step) const {
    char* const to = shared_memory() + offset;
    const char* const from = panel + Int64{step} * Bytes;
    if (!Layout::multicasts || !is_shared) return copy_in_bulk(to, from, Bytes, this->full());
    const int half = static_cast<int>(block_index() % 2) * (Bytes / 2);
    multicast_in_bulk(to + half, from + half, Bytes / 2, this->full());
  }
};

template <class Format>
class Wgmma {
  using Layout = typename Format::Layout;
  using A = typename Layout::A;
  using B = typename Layout::B;
  using Arguments = typename Format::Arguments;
  using Sums = typename Format::Accumulator;

 public:
  using Block = WgmmaBlock<Layout>;

  /// The promoted sums' registers are free until a tile's first step is done. So the last tile's sums wait
  /// there, and are stored while the tensor cores work on that step.
  static constexpr bool stores_late = Format::promotes;

  /// Calls consume(warpgroup, main loop, what takes its place past the last tile) in each consumer thread.
  template <class Consume>
  TILEFLY_DEVICE_INLINE static void run(const Arguments& arguments, unsigned layers, Consume consume) {
    if (thread_index() == 0) StageRing<Layout>().initialize(1, Block::cluster_blocks * consumer_warps);
    sync_block();
    if constexpr (Layout::multicasts) {
      announce_barriers();
      wait_cluster();
    }
    // The shuffle shows the compiler that a warp's threads agree. Only then does it keep the ring's addresses
    // in the uniform registers that wgmma takes them from.
    const int warpgroup = shuffle(thread_index() / warpgroup_threads, 0);
    StageRing<Layout> ring;
    if (warpgroup == consumer_warpgroups) {
      shrink_registers<producer_registers>();
      if (thread_index() % warpgroup_threads == 0) produce(ring, arguments, layers);
    } else {
      grow_registers<consumer_registers>();
      consume(
          warpgroup,
          [&](const Share& share, Sums& sums, [[maybe_unused]] auto store_last) {
            if constexpr (Format::promotes) {
              promoting_loop(ring, share.steps, warpgroup, sums, store_last);
            } else {
              plain_loop(ring, share.steps, warpgroup, sums);
            }
          },
          [&] {
            for (int step = 0; step < arguments.steps; ++step, ring.advance()) {
              ring.wait_until_full();
              ring.release_in_cluster();
            }
          });
    }
  }

 private:
  // Three accumulators of 64 sums take 192 registers, so the producer hands over most of its own.
  static constexpr int producer_registers = 40;
  static constexpr int consumer_registers = 232;
  static constexpr int sum_count = B::lines / 2;

  TILEFLY_DEVICE_INLINE static void produce(StageRing<Layout>& ring, const Arguments& arguments,
                                            unsigned layers) {
    for_each_tile<Block::cluster_blocks>(arguments, layers, [&](const Share& share, unsigned tiles) {
      const auto panels = [&](unsigned number) {
        return panels_of<Layout>(arguments, tile_at(arguments, number < tiles ? number : tiles - 1),
                                 share.first_step);
      };
      const TilePanels own = panels(share.tile);
      const TilePanels partner = Layout::multicasts ? panels(share.tile ^ 1) : TilePanels{};
      TILEFLY_KEEP_LOOP
      for (int step = 0; step < share.steps; ++step, ring.advance()) ring.fill(own, partner, step);
    });
    // The block's barriers must last until its partner's consumers have released every stage.
    for (int stage = 0; Layout::multicasts && stage < Layout::stages; ++stage, ring.advance())
      ring.wait_until_empty();
  }

  /// Queues the terms that `for_each_term` names, for a whole stage.
  template <class ForEachTerm>
  TILEFLY_DEVICE_INLINE static void queue_step(const StageRing<Layout>& ring, int warpgroup, Sums& sums,
                                               Accumulate first, ForEachTerm for_each_term) {
    const auto a = SharedMatrix<A::slice_bytes>(shared_memory()) +
                   (ring.a_offset() + warpgroup * warpgroup_lines * slice_line_bytes);
    const auto b = SharedMatrix<B::slice_bytes>(shared_memory()) + ring.b_offset();
    TILEFLY_UNROLL
    for (int mma = 0; mma < A::step_mmas; ++mma) {
      for_each_term([&](int a_plane, int b_plane) {
        wgmma(sums, a + (mma * A::mma_bytes + a_plane * A::plane_bytes),
              b + (mma * B::mma_bytes + b_plane * B::plane_bytes), first);
        first = Accumulate::yes;
      });
    }
    wgmma_commit();
  }

  /// With nothing to promote, a step is queued before the last one ends.
  TILEFLY_DEVICE_INLINE static void plain_loop(StageRing<Layout>& ring, int steps, int warpgroup,
                                               Sums& sums) {
    Sums running{};
    StageRing<Layout> before = ring;
    for (int step = 0; step < steps; ++step, ring.advance()) {
      ring.wait_until_full();
      wgmma_fence();
      queue_step(ring, warpgroup, running, Accumulate::yes, [](auto mma) { Format::for_each_term(mma); });
      wgmma_wait<1>();
      if (step > 0) before.release_in_cluster();
      before = ring;
    }
    wgmma_wait<0>();
    before.release_in_cluster();
    fence_registers(running);
    TILEFLY_UNROLL
    for (int sum = 0; sum < sum_count; ++sum) sums[sum] = running[sum];
  }

  template <class StoreLast>
  TILEFLY_DEVICE_INLINE static void promoting_loop(StageRing<Layout>& ring, int steps, int warpgroup,
                                                   Sums& sums, StoreLast store_last) {
    Sums leading;  // What one step adds to `sums`.
    Sums others;
    const auto take_step = [&](bool is_first) {
      ring.wait_until_full();
      fence_registers(leading);
      fence_registers(others);
      wgmma_fence();
      queue_step(ring, warpgroup, leading, Accumulate::no, [](auto mma) { mma(0, 0); });
      queue_step(ring, warpgroup, others, is_first ? Accumulate::no : Accumulate::yes,
                 [](auto mma) { Format::for_each_term(mma); });
      if (is_first) store_last();
      // The leading term leaves the tensor cores while they are busy with the others.
      wgmma_wait<1>();
      fence_registers(leading);
      TILEFLY_UNROLL
      for (int index = 0; index < sum_count; ++index)
        sums[index] = (is_first ? 0 : sums[index]) + leading[index];
      fence_registers(sums);
      wgmma_wait<0>();
      ring.release_in_cluster();
      fence_registers(others);
      ring.advance();
    };
    take_step(true);
    for (int step = 1; step < steps; ++step) take_step(false);
    TILEFLY_UNROLL
    for (int sum = 0; sum < sum_count; ++sum) sums[sum] = Format::combine(sums[sum], others[sum]);
  }
};

}  // namespace tilefly::kernels
