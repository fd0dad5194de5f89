// The pipeline's main loop on Hopper. Its warps are specialised: one thread of the producer warpgroup fills a
// ring of stages by bulk copies, so that one tile's panels arrive while the last one's outputs leave.
#pragma once

#include "kernels/gemm/hopper.cuh"
#include "kernels/gemm/pipeline.cuh"

namespace tilefly::kernels {

/// A position in the ring of stages. The producer and each consumer keep their own.
template <class Layout>
class StageRing {
 public:
  TILEFLY_DEVICE_INLINE void initialize() {
    for (int stage = 0; stage < Layout::stages; ++stage, advance()) {
      initialize_barrier(full(), 1);
      initialize_barrier(empty(), consumer_threads / warp_threads);
    }
  }

  TILEFLY_DEVICE_INLINE void fill(const char* a, const char* b) const {
    wait_for_phase(empty(), parity_ ^ 1);
    arrive_expecting(full(), Block::stage_bytes);
    copy_in_bulk(shared_memory() + a_offset(), a, Layout::A::step_bytes, full());
    copy_in_bulk(shared_memory() + b_offset(), b, Layout::B::step_bytes, full());
  }

  TILEFLY_DEVICE_INLINE void wait_until_full() const { wait_for_phase(full(), parity_); }

  /// Every consumer warp calls this when it is done with the stage.
  TILEFLY_DEVICE_INLINE void release() const {
    if (thread_index() % warp_threads == 0) arrive_at(empty());
  }

  TILEFLY_DEVICE_INLINE void advance() {
    if (++stage_ < Layout::stages) return;
    stage_ = 0;
    parity_ ^= 1;
  }

  [[nodiscard]] TILEFLY_DEVICE_INLINE int a_offset() const { return stage_ * Block::stage_bytes; }
  [[nodiscard]] TILEFLY_DEVICE_INLINE int b_offset() const { return a_offset() + Layout::A::step_bytes; }

 private:
  using Block = WgmmaBlock<Layout>;

  [[nodiscard]] TILEFLY_DEVICE_INLINE Barrier* full() const {
    return reinterpret_cast<Barrier*>(shared_memory() + Block::barrier_offset) + stage_;
  }
  [[nodiscard]] TILEFLY_DEVICE_INLINE Barrier* empty() const { return full() + Layout::stages; }

  int stage_ = 0;
  int parity_ = 0;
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

  /// Calls consume(warpgroup, is_packed, main loop) in each consumer thread.
  template <class Consume>
  TILEFLY_DEVICE_INLINE static void run(const Arguments& arguments, Consume consume) {
    if (thread_index() == 0) StageRing<Layout>().initialize();
    sync_block();
    const bool is_packed = Format::is_packed(arguments);
    // The shuffle shows the compiler that a warp's threads agree. Only then does it keep the ring's addresses
    // in the uniform registers that wgmma takes them from.
    const int warpgroup = shuffle(thread_index() / warpgroup_threads, 0);
    if (warpgroup == consumer_warpgroups) {
      shrink_registers<producer_registers>();
      if (is_packed && thread_index() % warpgroup_threads == 0) produce(arguments);
    } else {
      grow_registers<consumer_registers>();
      StageRing<Layout> ring;
      consume(warpgroup, is_packed,
              [&](Tile, Sums& sums) { main_loop(ring, arguments.steps, warpgroup, sums); });
    }
  }

 private:
  // Three accumulators of 64 sums take 192 registers, so the producer hands over most of its own.
  static constexpr int producer_registers = 24;
  static constexpr int consumer_registers = 240;
  static constexpr int sum_count = B::lines / 2;

  TILEFLY_DEVICE_INLINE static void produce(const Arguments& arguments) {
    StageRing<Layout> ring;
    const Int64 a_bytes = Int64{arguments.steps} * A::step_bytes;
    for_each_tile(arguments, [&](Tile tile) {
      const TilePanels panels = panels_of<Layout>(arguments, tile);
      for (Int64 a = 0, b = 0; a < a_bytes; a += A::step_bytes, b += B::step_bytes, ring.advance()) {
        ring.fill(panels.a + a, panels.b + b);
      }
    });
  }

  TILEFLY_DEVICE_INLINE static void main_loop(StageRing<Layout>& ring, int steps, int warpgroup, Sums& sums) {
    const SharedMatrix<A::slice_bytes> first_a(shared_memory());
    const SharedMatrix<B::slice_bytes> first_b(shared_memory());
    const int own_lines = warpgroup * warpgroup_lines * slice_line_bytes;
    Sums promoted{};
    Sums leading{};  // What one step adds to `promoted`.
    Sums others{};
    for (int step = 0; step < steps; ++step, ring.advance()) {
      const auto a = first_a + (ring.a_offset() + own_lines);
      const auto b = first_b + ring.b_offset();
      ring.wait_until_full();
      if constexpr (Format::promotes) fence_registers(leading);
      fence_registers(others);
      wgmma_fence();
      if constexpr (Format::promotes) {
        TILEFLY_UNROLL
        for (int mma = 0; mma < A::step_mmas; ++mma) {
          wgmma(leading, a + mma * A::mma_bytes, b + mma * B::mma_bytes,
                mma == 0 ? Accumulate::no : Accumulate::yes);
        }
        wgmma_commit();
      }
      TILEFLY_UNROLL
      for (int mma = 0; mma < A::step_mmas; ++mma) {
        Format::for_each_term([&](int a_plane, int b_plane) {
          wgmma(others, a + (mma * A::mma_bytes + a_plane * A::plane_bytes),
                b + (mma * B::mma_bytes + b_plane * B::plane_bytes), Accumulate::yes);
        });
      }
      wgmma_commit();
      if constexpr (Format::promotes) {
        // The leading term leaves the tensor cores while they are busy with the others.
        wgmma_wait<1>();
        fence_registers(leading);
        TILEFLY_UNROLL
        for (int index = 0; index < sum_count; ++index) promoted[index] += leading[index];
        fence_registers(promoted);
      }
      wgmma_wait<0>();
      ring.release();
      fence_registers(others);
    }
    TILEFLY_UNROLL
    for (int sum = 0; sum < sum_count; ++sum) {
      sums[sum] = Format::combine(promoted[accumulator_index(sum)], others[accumulator_index(sum)]);
    }
  }
};

}  // namespace tilefly::kernels
