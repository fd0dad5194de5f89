// The unpacked products read a and b where they lie. A block copies them to a ring of stages in shared
// memory, one slab of the depth at a time, and multiplies them on tensor cores by one of two methods:
// dmma.cuh or bf16x6.cuh. This file is what the kernels and their solvers agree on.
#pragma once

#include "kernels/gemm/pipeline_shape.cuh"
#include "kernels/gemm/plain_shape.cuh"

namespace tilefly::kernels {

/// Whether neighbours lie closer along the depth than along the lines. c's lines are its rows, and its depth
/// its columns.
struct Orientations {
  bool a;
  bool b;
  bool c;
};

/// A fragment is what one instruction takes of a or b: 8 lines (a takes two such), and 8 real numbers of
/// each.
inline constexpr int fragment_side = 8;
inline constexpr int warp_rows = 2 * fragment_side;

inline constexpr Int64 most_unit_pitch = 1 << 30;

/// Sizes count values, complex or real.
struct UnpackedShape {
  int rows;
  int columns;
  int depth;  ///< Of a slab.
  // How the warps that multiply share out a slab's product.
  int row_warps;
  int column_warps;
  int depth_warps;
  int stages;
  int partials = 1;  ///< Of a split-k. Those of dmma are the blocks of a cluster, and those of bf16x6 the
                     ///< members of a batch.
  int resident = 1;  ///< Blocks on a multiprocessor.
  Orientations along_depth{};
  bool has_unit_strides =
      false;  ///< Whether each matrix has a stride of 1, and its other is under most_unit_pitch.
  bool is_selective = false;  ///< It computes only the tiles of a Selection.
};

TILEFLY_INLINE constexpr int dmma_threads(const UnpackedShape& shape) {
  return shape.row_warps * shape.column_warps * shape.depth_warps * warp_threads;
}

inline constexpr int bank_row_bytes = 128;

/// A slab in shared memory keeps its orientation, and each of its runs starts a row of banks.
TILEFLY_INLINE constexpr int slab_pitch(int lines, int depth, bool along_depth, int value_bytes) {
  return static_cast<int>(tiles_over((along_depth ? depth : lines) * value_bytes, bank_row_bytes)) *
         bank_row_bytes;
}

TILEFLY_INLINE constexpr int slab_bytes(int lines, int depth, bool along_depth, int value_bytes) {
  return (along_depth ? lines : depth) * slab_pitch(lines, depth, along_depth, value_bytes);
}

TILEFLY_INLINE constexpr int ring_bytes(const UnpackedShape& shape, int value_bytes) {
  return shape.stages * (slab_bytes(shape.rows, shape.depth, shape.along_depth.a, value_bytes) +
                         slab_bytes(shape.columns, shape.depth, shape.along_depth.b, value_bytes));
}

/// A warp writes 8 rows by every second of 8 columns of sums, which this pitch spreads over the banks.
TILEFLY_INLINE constexpr int sums_pitch(int rows, int columns, bool along_depth, int value_bytes) {
  return along_depth ? (columns + 4) * value_bytes : rows * value_bytes + 16;
}

TILEFLY_INLINE constexpr int sums_bytes(int rows, int columns, bool along_depth, int value_bytes) {
  return (along_depth ? rows : columns) * sums_pitch(rows, columns, along_depth, value_bytes);
}

/// At the end, the sums of each warp along the depth overlay the ring.
TILEFLY_INLINE constexpr int dmma_shared_bytes(const UnpackedShape& shape, int value_bytes) {
  const int sums =
      shape.depth_warps * sums_bytes(shape.rows, shape.columns, shape.along_depth.c, value_bytes);
  return ring_bytes(shape, value_bytes) > sums ? ring_bytes(shape, value_bytes) : sums;
}

inline constexpr int stage_notes_bytes = 32;  ///< Where warps are specialised: two barriers, and a tag.

/// A slab of bf16x6 is this many real numbers deep, and each of them becomes this many pieces.
inline constexpr int bf16x6_depth = 32;
inline constexpr int bf16x6_pieces = 3;

/// Each warp that multiplies has its own rows, and all the columns.
TILEFLY_INLINE constexpr UnpackedShape bf16x6_shape(int rows, int columns, int parts, int stages) {
  return {.rows = rows,
          .columns = columns,
          .depth = bf16x6_depth / parts,
          .row_warps = rows / warp_rows,
          .column_warps = 1,
          .depth_warps = 1,
          .stages = stages};
}

/// A block of bf16x6 has a warpgroup that loads, one that splits b, and those that multiply.
struct Bf16x6Block {
  static constexpr int loader_registers = 40;
  static constexpr int most_consumer_registers = 232;
  static constexpr int splitter_registers = 56;
  static constexpr int plane_stages = 2;
  static constexpr int output_columns = 32;  ///< Sums leave in strips of so many real ones.

  TILEFLY_INLINE constexpr Bf16x6Block(const UnpackedShape& shape, int parts)
      : consumers(shape.rows / warpgroup_lines),
        threads((2 + consumers) * warpgroup_threads),
        consumer_registers(((1 << 16) / (shape.resident * threads) / 8 * 8 * (2 + consumers) -
                            loader_registers - splitter_registers) /
                           consumers / 8 * 8),
        planes_offset(ring_bytes(shape, 4 * parts)),
        outputs_offset(planes_offset +
                       plane_stages * bf16x6_pieces * shape.columns * parts * bf16x6_depth * 2),
        notes_offset(outputs_offset + consumers * sums_bytes(warpgroup_lines, output_columns / parts,
                                                             shape.along_depth.c, 4 * parts)),
        shared_bytes(notes_offset + (shape.stages + plane_stages) * stage_notes_bytes) {
    // NOLINTNEXTLINE(readability-use-std-min-max): NVRTC has no standard library
    if (consumer_registers > most_consumer_registers) consumer_registers = most_consumer_registers;
  }

  int consumers;
  int threads;
  int consumer_registers;
  // Shared memory has the ring, two stages of b's pieces, each consumer's outputs, and the stages' notes.
  int planes_offset;
  int outputs_offset;
  int notes_offset;
  int shared_bytes;
};

// The kernels that are built in, for the tiles that `split` and `residue` hand over. They divide those of
// `split`.
TILEFLY_INLINE constexpr UnpackedShape selective_bf16x6_shape(int parts, Orientations along_depth) {
  UnpackedShape shape = bf16x6_shape(128 / parts, 128 / parts, parts, 4);
  shape.along_depth = along_depth;
  shape.is_selective = true;
  return shape;
}

/// It fits the 99 KiB of the smallest GPUs that have the instruction.
TILEFLY_INLINE constexpr UnpackedShape selective_dmma_shape(int value_bytes, int parts,
                                                            Orientations along_depth) {
  return {.rows = 128 / parts,
          .columns = 64,
          .depth = bank_row_bytes / value_bytes,
          .row_warps = 2,
          .column_warps = 2,
          .depth_warps = 1,
          .stages = 4,
          .resident = 2,
          .along_depth = along_depth,
          .is_selective = true};
}

/// Its block also has a warpgroup that loads, and the stages' notes follow its ring.
TILEFLY_INLINE constexpr UnpackedShape hopper_dmma_shape(int parts, Orientations along_depth) {
  return {.rows = 128,
          .columns = 128 / parts,
          .depth = 32 / parts,
          .row_warps = 2,
          .column_warps = 4,
          .depth_warps = 1,
          .stages = 2 + parts,
          .along_depth = along_depth,
          .is_selective = true};
}

/// An eighth of that tile, for what would leave most of its last wave idle.
TILEFLY_INLINE constexpr UnpackedShape tail_dmma_shape(int value_bytes, int parts, Orientations along_depth) {
  return {.rows = 32,
          .columns = 64 / parts,
          .depth = 2 * bank_row_bytes / value_bytes,
          .row_warps = 1,
          .column_warps = 2,
          .depth_warps = 2,
          .stages = 3,
          .resident = 3,
          .along_depth = along_depth,
          .is_selective = true};
}

inline constexpr int hopper_dmma_threads = dmma_threads(hopper_dmma_shape(1, {})) + warpgroup_threads;

/// Defines such a kernel for each orientation of a and b.
#define TILEFLY_EACH_ORIENTATION(KERNEL, name, Value)           \
  KERNEL(name##_00, Value, (Orientations{false, false, false})) \
  KERNEL(name##_01, Value, (Orientations{false, true, false}))  \
  KERNEL(name##_10, Value, (Orientations{true, false, false}))  \
  KERNEL(name##_11, Value, (Orientations{true, true, false}))

}  // namespace tilefly::kernels
