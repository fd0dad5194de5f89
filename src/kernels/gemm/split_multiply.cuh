// The split product's second kernel. Each block stays on its multiprocessor and works through many tiles, so
// that one tile's panels arrive while the last one's outputs leave.
#pragma once

#include "kernels/gemm/split_finish.cuh"

namespace tilefly::kernels {

static_assert(plain_threads == group_threads, "a group computes its part of a tile plainly on its own");
static_assert(plain_shape(sizeof(Complex<float>)).shared_bytes <= split_plain_bytes,
              "complex and real tiles use the same shared memory");

inline constexpr int group_lines = panel_lines / split_computing_groups;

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

/// A tile, by the panels that meet in it.
struct Tile {
  unsigned member;
  unsigned row;
  unsigned column;
};

/// Tiles go in bands of this many rows, so that those in work at one time form a square and share panels in
/// the L2 cache.
inline constexpr unsigned band_rows = 8;

/// Calls visit(tile) for each of this block's tiles.
template <class Visit>
TILEFLY_DEVICE_INLINE void for_each_tile(const SplitArguments& arguments, Visit visit) {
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

TILEFLY_DEVICE_INLINE void feed_tiles(const SplitArguments& arguments) {
  Ring ring(shared_memory());
  const Int64 panel_bytes = Int64{arguments.steps} * step_bytes;
  for_each_tile(arguments, [&](Tile tile) {
    const char* const a = arguments.a.panels + panel_number(arguments.a, tile.member, tile.row) * panel_bytes;
    const char* const b =
        arguments.b.panels + panel_number(arguments.b, tile.member, tile.column) * panel_bytes;
    for (Int64 offset = 0; offset < panel_bytes; offset += step_bytes, ring.advance()) {
      ring.fill(a + offset, b + offset);
    }
  });
}

using StageMatrix = SharedMatrix<slice_bytes>;

/// A product on the tensor cores is two slices deep.
inline constexpr int product_bytes = 2 * slice_bytes;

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

template <class Value>
TILEFLY_DEVICE_INLINE void compute_tiles(const SplitArguments& arguments, bool packed, int group) {
  constexpr int parts = parts_of<Value>;
  const int thread = thread_index() % group_threads;
  Ring ring(shared_memory());
  for_each_tile(arguments, [&](Tile tile) {
    const Product product = batch_member<Value, Value>(arguments.product, arguments.batch, tile.member);
    const Corner corner{(Int64{tile.row} * panel_lines + group * group_lines) / parts,
                        Int64{tile.column} * panel_lines / parts};
    if (packed) {
      const TileRecords records(
          arguments.a.records + panel_number(arguments.a, tile.member, tile.row) * panel_lines +
              group * group_lines,
          arguments.b.records + panel_number(arguments.b, tile.member, tile.column) * panel_lines, thread);
      Accumulator sums;
      multiply_panels(ring, arguments.steps, group, thread % warp_threads, sums);
      if (finish_tile<Value>(product, corner, sums, records, group, thread)) return;
    }
    multiply_plain_tile<Value, Value>(product, corner, thread,
                                      shared_memory() + split_ring_bytes + group * split_plain_bytes,
                                      [&] { any_in_group(group, false); });
  });
}

// Three accumulators take 192 registers, so the feeding group hands over most of its own.
inline constexpr int feeding_registers = 24;
inline constexpr int computing_registers = 240;

template <class Value>
TILEFLY_DEVICE_INLINE void multiply_packed(const SplitArguments& arguments) {
  if (thread_index() == 0) Ring(shared_memory()).initialize();
  sync_block();
  // The ballot and the shuffle show the compiler that a warp's threads agree. Only then does it keep the
  // ring's addresses in the uniform registers that tensor cores take them from.
  const bool packed = ballot(is_zero(value_of<Value>(arguments.product.alpha))) == 0;
  const int group = shuffle(thread_index() / group_threads, 0);
  if (group == split_computing_groups) {
    shrink_registers<feeding_registers>();
    if (packed && thread_index() % group_threads == 0) feed_tiles(arguments);
  } else {
    grow_registers<computing_registers>();
    compute_tiles<Value>(arguments, packed, group);
  }
}

}  // namespace tilefly::kernels
