// A block's way through the tiles of a split product, whichever instructions multiply them.
#pragma once

#include "kernels/gemm/split_finish.cuh"

namespace tilefly::kernels {

static_assert(plain_threads == group_threads, "a group computes its part of a tile plainly on its own");
static_assert(plain_shape(sizeof(Complex<float>)).shared_bytes <= split_plain_bytes,
              "complex and real tiles use the same shared memory");

inline constexpr int group_lines = panel_lines / split_computing_groups;

/// A product on the tensor cores is two slices deep.
inline constexpr int product_bytes = 2 * slice_bytes;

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

struct TilePanels {
  const char* a;
  const char* b;
};

TILEFLY_DEVICE_INLINE TilePanels panels_of(const SplitArguments& arguments, Tile tile) {
  const Int64 panel_bytes = Int64{arguments.steps} * step_bytes;
  return {arguments.a.panels + panel_number(arguments.a, tile.member, tile.row) * panel_bytes,
          arguments.b.panels + panel_number(arguments.b, tile.member, tile.column) * panel_bytes};
}

/// The vote only shows the compiler that the answer is uniform.
template <class Value>
TILEFLY_DEVICE_INLINE bool needs_packing(const SplitArguments& arguments) {
  return lanes_where(is_zero(value_of<Value>(arguments.product.alpha))) == 0;
}

/// A group's half of each of the block's tiles. multiply(tile, sums) gives the scaled sums, in the order that
/// finish_tile takes.
template <class Value, class Multiply>
TILEFLY_DEVICE_INLINE void compute_tiles(const SplitArguments& arguments, bool packed, int group,
                                         char* plain_memory, Multiply multiply) {
  constexpr int parts = parts_of<Value>;
  const int thread = thread_index() % group_threads;
  for_each_tile(arguments, [&](Tile tile) {
    const Corner corner{(Int64{tile.row} * panel_lines + group * group_lines) / parts,
                        Int64{tile.column} * panel_lines / parts};
    if (packed) {
      const TileRecords records(
          arguments.a.records + panel_number(arguments.a, tile.member, tile.row) * panel_lines +
              group * group_lines,
          arguments.b.records + panel_number(arguments.b, tile.member, tile.column) * panel_lines, thread);
      Accumulator sums;
      multiply(tile, sums);
      if (finish_tile<Value>(split_member<Value>(arguments, tile.member), corner, sums, records, group,
                             thread))
        return;
    }
    multiply_plain_tile<Value, Value>(split_member<Value>(arguments, tile.member), corner, thread,
                                      plain_memory + group * split_plain_bytes,
                                      [&] { any_in_group(group, false); });
  });
}

}  // namespace tilefly::kernels
