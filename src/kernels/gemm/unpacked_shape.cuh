// The unpacked products read a and b where they lie, and so need no workspace. A block copies them to a ring
// of stages in shared memory, one slab of the depth at a time, and multiplies them on tensor cores by one of
// two methods: dmma.cuh or bf16x6.cuh. This file is what the kernels and their solvers agree on.
#pragma once

#include "kernels/gemm/pipeline_shape.cuh"
#include "kernels/gemm/plain_shape.cuh"

namespace tilefly::kernels {

/// Along which of its two axes a matrix has a stride of 1. c's lines are its rows, and its depth its columns.
enum class Contiguous { lines, depth, unknown };

/// A fragment is what one instruction takes of a or b: 8 lines (a takes two such), and 8 real numbers of
/// each.
inline constexpr int fragment_side = 8;
inline constexpr int warp_rows = 2 * fragment_side;

/// Sizes count values, complex or real.
struct UnpackedShape {
  int rows;
  int columns;
  int depth;  ///< Of a slab.
  // How the warps share out a slab's product.
  int row_warps;
  int column_warps;
  int depth_warps;
  int stages;
  int partials = 1;  ///< The blocks of a cluster, which share out k.
  Contiguous a = Contiguous::unknown;
  Contiguous b = Contiguous::unknown;
  Contiguous c = Contiguous::unknown;
  bool is_selective = false;  ///< Its blocks loop over the tiles of a Selection. Otherwise each has one tile.
};

TILEFLY_INLINE constexpr int block_threads(const UnpackedShape& shape) {
  return shape.row_warps * shape.column_warps * shape.depth_warps * warp_threads;
}

/// The least odd multiple of `unit` from `length` on.
TILEFLY_INLINE constexpr int odd_multiple(int length, int unit) {
  return (static_cast<int>(tiles_over(length, unit)) | 1) * unit;
}

// A tile in shared memory keeps its orientation. A warp reads 8 lines by 4 depths of it, which these pitches
// spread over all banks.
TILEFLY_INLINE constexpr int pitch_of_lines(int depth) { return odd_multiple(depth, 4); }
TILEFLY_INLINE constexpr int pitch_of_depths(int lines, int value_bytes) {
  return odd_multiple(lines, 32 / value_bytes);
}

/// In values.
TILEFLY_INLINE constexpr int tile_room(int lines, int depth, Contiguous contiguous, int value_bytes) {
  const int by_lines = contiguous == Contiguous::lines ? 0 : lines * pitch_of_lines(depth);
  const int by_depths = contiguous == Contiguous::depth ? 0 : depth * pitch_of_depths(lines, value_bytes);
  return by_lines > by_depths ? by_lines : by_depths;
}

TILEFLY_INLINE constexpr int ring_bytes(const UnpackedShape& shape, int value_bytes) {
  return shape.stages * value_bytes *
         (tile_room(shape.rows, shape.depth, shape.a, value_bytes) +
          tile_room(shape.columns, shape.depth, shape.b, value_bytes));
}

/// The method's own bytes follow the ring. At the end, the sums of each warp along the depth overlay both.
TILEFLY_INLINE constexpr int unpacked_shared_bytes(const UnpackedShape& shape, int value_bytes,
                                                   int method_bytes) {
  const int operands = ring_bytes(shape, value_bytes) + method_bytes;
  const int sums =
      shape.depth_warps * tile_room(shape.rows, shape.columns, shape.c, value_bytes) * value_bytes;
  return operands > sums ? operands : sums;
}

/// A slab of bf16x6 is this many real numbers deep, and each of them becomes this many pieces.
inline constexpr int bf16x6_depth = 32;
inline constexpr int bf16x6_pieces = 3;

/// Each warp has its own rows, and all the columns.
TILEFLY_INLINE constexpr UnpackedShape bf16x6_shape(int rows, int columns, int parts, int stages) {
  return {.rows = rows,
          .columns = columns,
          .depth = bf16x6_depth / parts,
          .row_warps = rows / warp_rows,
          .column_warps = 1,
          .depth_warps = 1,
          .stages = stages};
}

/// It keeps the pieces of two slabs of b.
TILEFLY_INLINE constexpr int bf16x6_bytes(const UnpackedShape& shape, int parts) {
  return 2 * bf16x6_pieces * shape.columns * parts * bf16x6_depth * 2;
}

// The kernels that are built in, for the tiles that `split` and `residue` hand over. They divide those of
// `split`.
inline constexpr int selective_resident_blocks = 2;

TILEFLY_INLINE constexpr UnpackedShape selective_bf16x6_shape(int parts) {
  UnpackedShape shape = bf16x6_shape(128 / parts, 64, parts, 3);
  shape.is_selective = true;
  return shape;
}

/// It fits the 99 KiB of the smallest GPUs that have the instruction.
TILEFLY_INLINE constexpr UnpackedShape selective_dmma_shape(int parts) {
  return {.rows = 128 / parts,
          .columns = 64,
          .depth = 16 / parts,
          .row_warps = 2,
          .column_warps = 2,
          .depth_warps = 1,
          .stages = 2 + parts,
          .is_selective = true};
}

}  // namespace tilefly::kernels
