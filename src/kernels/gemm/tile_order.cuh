// The order in which a product's tiles are computed.
#pragma once

#include "kernels/gemm/arguments.cuh"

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

}  // namespace tilefly::kernels
