// The split product's second kernel. Each block stays on its multiprocessor and works through many tiles, so
// that one tile's panels arrive while the last one's outputs leave.
#pragma once

#include "kernels/gemm/split_tiles.cuh"

namespace tilefly::kernels {

/// A place in the ring of stages. The feeding thread and the computing groups each walk it on their own.
class Ring {
 public:
  TILEFLY_DEVICE_INLINE explicit Ring(char* shared) : shared_(shared) {}

  TILEFLY_DEVICE_INLINE void initialize() {
    for (int stage = 0; stage < split_stages; ++stage, advance()) {
      initialize_barrier(filled(), 1);
      initialize_barrier(emptied(), split_computing_groups * group_threads / warp_threads);
    }
  }

  TILEFLY_DEVICE_INLINE void fill(const char* a, const char* b) const {
    wait_for_phase(emptied(), parity_ ^ 1);
    arrive_expecting(filled(), 2 * step_bytes);
    copy_in_bulk(shared_ + a_offset(), a, step_bytes, filled());
    copy_in_bulk(shared_ + b_offset(), b, step_bytes, filled());
  }

  TILEFLY_DEVICE_INLINE void wait_until_filled() const { wait_for_phase(filled(), parity_); }

  /// Every computing warp calls this when it is done with the stage.
  TILEFLY_DEVICE_INLINE void release(int lane) const {
    if (lane == 0) arrive_at(emptied());
  }

  TILEFLY_DEVICE_INLINE void advance() {
    if (++stage_ < split_stages) return;
    stage_ = 0;
    parity_ ^= 1;
  }

  [[nodiscard]] TILEFLY_DEVICE_INLINE int a_offset() const { return stage_ * 2 * step_bytes; }
  [[nodiscard]] TILEFLY_DEVICE_INLINE int b_offset() const { return a_offset() + step_bytes; }

 private:
  [[nodiscard]] TILEFLY_DEVICE_INLINE Barrier* filled() const {
    return reinterpret_cast<Barrier*>(shared_ + split_shared_bytes) - 2 * split_stages + stage_;
  }
  [[nodiscard]] TILEFLY_DEVICE_INLINE Barrier* emptied() const { return filled() + split_stages; }

  char* shared_;
  int stage_ = 0;
  int parity_ = 0;
};

TILEFLY_DEVICE_INLINE void feed_tiles(const SplitArguments& arguments) {
  Ring ring(shared_memory());
  const Int64 panel_bytes = Int64{arguments.steps} * step_bytes;
  for_each_tile(arguments, [&](Tile tile) {
    const TilePanels panels = panels_of(arguments, tile);
    for (Int64 offset = 0; offset < panel_bytes; offset += step_bytes, ring.advance()) {
      ring.fill(panels.a + offset, panels.b + offset);
    }
  });
}

using StageMatrix = SharedMatrix<slice_bytes>;

TILEFLY_DEVICE_INLINE void start_leading(Accumulator& leading, StageMatrix a, StageMatrix b) {
  TILEFLY_UNROLL
  for (int offset = 0; offset < step_bytes; offset += product_bytes) {
    start_product(leading, a + offset, b + offset, offset == 0 ? Sums::replace : Sums::add);
  }
}

TILEFLY_DEVICE_INLINE void start_correction(Accumulator& correction, StageMatrix a, StageMatrix b) {
  TILEFLY_UNROLL
  for (int offset = 0; offset < step_bytes; offset += product_bytes) {
    start_product(correction, a + offset, b + (offset + slice_half_bytes), Sums::add);
    start_product(correction, a + (offset + slice_half_bytes), b + offset, Sums::add);
  }
}

/// The scaled sums of a group's part of the next tile, in the order that finish_tile takes.
TILEFLY_DEVICE_INLINE void multiply_panels(Ring& ring, int steps, int group, int lane, Accumulator& sums) {
  const StageMatrix start(shared_memory());
  const int own_lines = group * group_lines * slice_line_bytes;
  Accumulator total{};
  Accumulator leading{};
  Accumulator correction{};
  for (int step = 0; step < steps; ++step, ring.advance()) {
    const StageMatrix a = start + (ring.a_offset() + own_lines);
    const StageMatrix b = start + ring.b_offset();
    ring.wait_until_filled();
    pin(leading);
    pin(correction);
    begin_products();
    start_leading(leading, a, b);
    commit_products();
    start_correction(correction, a, b);
    commit_products();
    wait_for_products<1>();
    // The large term leaves the tensor cores while they are busy with the small ones.
    pin(leading);
    TILEFLY_UNROLL
    for (int index = 0; index < 2 * thread_columns; ++index) total[index] += leading[index];
    pin(total);
    wait_for_products<0>();
    ring.release(lane);
    pin(correction);
  }
  TILEFLY_UNROLL
  for (int sum = 0; sum < 2 * thread_columns; ++sum) {
    sums[sum] = total[accumulator_index(sum)] + correction[accumulator_index(sum)] * (1 / split_low_scale);
  }
}

// Three accumulators take 192 registers, so the feeding group hands over most of its own.
inline constexpr int feeding_registers = 24;
inline constexpr int computing_registers = 240;

template <class Value>
TILEFLY_DEVICE_INLINE void multiply_packed(const SplitArguments& arguments) {
  if (thread_index() == 0) Ring(shared_memory()).initialize();
  sync_block();
  const bool packed = needs_packing<Value>(arguments);
  // The shuffle shows the compiler that a warp's threads agree. Only then does it keep the ring's addresses
  // in the uniform registers that tensor cores take them from.
  const int group = shuffle(thread_index() / group_threads, 0);
  if (group == split_computing_groups) {
    shrink_registers<feeding_registers>();
    if (packed && thread_index() % group_threads == 0) feed_tiles(arguments);
  } else {
    grow_registers<computing_registers>();
    Ring ring(shared_memory());
    compute_tiles<Value>(arguments, packed, group, shared_memory() + split_ring_bytes,
                         [&](Tile, Accumulator& sums) {
                           multiply_panels(ring, arguments.steps, group, thread_index() % warp_threads, sums);
                         });
  }
}

}  // namespace tilefly::kernels
