// Which tiles of an unpacked product a block computes.
#pragma once

#include "kernels/gemm/tile_order.cuh"
#include "kernels/gemm/unpacked_shape.cuh"
#include "kernels/gemm/update.cuh"

namespace tilefly::kernels {

/// Calls visit(a member's product, the tile's corner) for each of the block's tiles, or for its only one
/// unless it `Loops`. With alpha = 0 that product has no depth. The sides and the number of tiles are under
/// 2^30.
template <class Value, UnpackedShape Shape, bool Loops, class Visit>
TILEFLY_DEVICE_INLINE void for_each_unpacked_tile(const PlainArguments& arguments, Visit visit) {
  const Product& first = arguments.product;
  // A short product's time is mostly latency, so what needs no memory is done before the launch's turn has
  // come.
  if (Shape.is_selective || first.alpha.address != nullptr || first.tables.a || first.tables.b ||
      first.tables.c)
    wait_for_predecessor();
  // The vote only shows the compiler that the branches are uniform.
  const bool reads_operands = lanes_where(is_zero(value_of<Value>(first.alpha))) == 0;
  const auto tiles_along = [](Int64 lines, unsigned side) {
    return (static_cast<unsigned>(lines) + side - 1) / side;
  };
  const unsigned rows = tiles_along(first.a.lines, Shape.rows);
  const unsigned columns = tiles_along(first.b.lines, Shape.columns);
  const auto corner_of = [](TileIndex tile) {
    return Corner{Int64{tile.row} * Shape.rows, Int64{tile.column} * Shape.columns};
  };
  const auto compute = [&](unsigned index) {
    const TileIndex tile = tile_at(index, rows, columns);
    Product product = looked_up(product_in_batch<Value, Value>(arguments, tile.member));
    if (!reads_operands) product.depth = 0;
    visit(product, corner_of(tile));
  };
  const auto is_wanted = [&](unsigned index) {
    if (!Shape.is_selective || !reads_operands) return true;
    const TileIndex tile = tile_at(index, rows, columns);
    return is_selected(arguments.selection, tile.member, corner_of(tile));
  };
  if constexpr (Loops) {
    for_each_wanted_tile(rows * columns * static_cast<unsigned>(arguments.members), is_wanted, compute);
  } else {
    compute(block_index() / Shape.partials);
  }
}

}  // namespace tilefly::kernels
