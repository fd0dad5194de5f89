// The order in which a product's tiles are computed.
#pragma once

#include "kernels/gemm/arguments.cuh"

#include "kernels/common/bits.cuh"
#include "kernels/common/primitives.cuh"

namespace tilefly::kernels {

/// Rows and columns count tiles.
struct TileIndex {
  unsigned member;
  unsigned row;
  unsigned column;
};

/// Tiles are rasterised in bands of this many rows, so that those in work at one time form a square and share
/// their operands in the L2 cache.
inline constexpr unsigned band_rows = 8;

/// Tile number `index` of a batch whose members have so many `rows` and `columns` of them.
TILEFLY_INLINE TileIndex tile_at(unsigned index, unsigned rows, unsigned columns) {
  const unsigned in_member = index % (rows * columns);
  const unsigned first_row = in_member / columns / band_rows * band_rows;
  const unsigned height = rows - first_row < band_rows ? rows - first_row : band_rows;
  const unsigned in_band = in_member - first_row * columns;
  return {index / (rows * columns), first_row + in_band % height, in_band / height};
}

/// Calls visit(number) for each of this block's tiles that is_wanted(number). Whole warps call it, and their
/// lanes ask about a tile each, so that a launch with nothing to do ends soon.
template <class Index, class IsWanted, class Visit>
TILEFLY_DEVICE_INLINE void for_each_wanted_tile(Index tiles, IsWanted is_wanted, Visit visit) {
  const Index step = block_count();
  TILEFLY_KEEP_LOOP
  for (Index first = block_index(); first < tiles; first += warp_threads * step) {
    const Index own = first + static_cast<unsigned>(thread_index()) % warp_threads * step;
    TILEFLY_KEEP_LOOP
    for (unsigned lanes = lanes_where(own < tiles && is_wanted(own)); lanes != 0; lanes &= lanes - 1)
      visit(first + lowest_bit(lanes) * step);
  }
}

}  // namespace tilefly::kernels
