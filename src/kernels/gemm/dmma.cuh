// The unpacked product on the double-precision tensor cores. Their arithmetic is that of fused multiply-adds
// in double precision, so it takes any input. Single-precision values are widened as they are read.
#pragma once

#include "kernels/gemm/ampere.cuh"
#include "kernels/gemm/output_tile.cuh"
#include "kernels/gemm/unpacked_grid.cuh"

namespace tilefly::kernels {

/// A warp's sums for `Rows` by `Columns` outputs, as fragments of 16 by 8 real ones. A complex product is a
/// real one that is twice as deep, in which a fragment of real parts and one of imaginary parts take turns.
template <class Value, class Sum, int Rows, int Columns>
struct FragmentSums {
  static constexpr int parts = parts_of<Value>;
  static constexpr int rows = Rows / warp_rows;
  static constexpr int columns = Columns / fragment_side * parts;

  /// Calls visit(row, column, sum), counting from the thread's first output.
  template <class Visit>
  TILEFLY_DEVICE_INLINE void for_each(Visit visit) const {
    TILEFLY_UNROLL
    for (int row = 0; row < rows; ++row) {
      TILEFLY_UNROLL
      for (int column = 0; column < columns; column += parts) {
        TILEFLY_UNROLL
        for (int index = 0; index < 4; ++index) {
          const auto part = [&](int number) {
            return static_cast<RealOf<Value>>(at[row][column + number][index]);
          };
          Value sum{part(0)};
          if constexpr (parts == 2) sum.im = part(1);
          visit(row * warp_rows + index / 2 * fragment_side, column / parts * fragment_side + index % 2, sum);
        }
      }
    }
  }

  Sum at[rows][columns][4]{};
};

/// Adds one step of a stage to a warp's sums, which start at `first_column`.
template <class Value, int Rows, int Columns, class ReaderA, class ReaderB>
TILEFLY_DEVICE_INLINE void add_dmma_step(FragmentSums<Value, double, Rows, Columns>& sums,
                                         const ReaderA& left, int a_offset, const ReaderB& right,
                                         int b_offset, int step, int first_column = 0) {
  using Sums = FragmentSums<Value, double, Rows, Columns>;
  double a[Sums::rows][4];
  double b[Sums::columns][2];
  DepthPair<RealOf<Value>> rows[2 * Sums::rows];
  DepthPair<RealOf<Value>> columns[Columns / fragment_side];
  left.template read<2 * Sums::rows>(a_offset, 0, step, rows);
  right.template read<Columns / fragment_side>(b_offset, first_column, step, columns);
  TILEFLY_UNROLL
  for (int group = 0; group < 2 * Sums::rows; ++group) {
    const auto pair = rows[group];
    a[group / 2][group % 2] = pair.first;
    a[group / 2][group % 2 + 2] = pair.second;
  }
  TILEFLY_UNROLL
  for (int column = 0; column < Sums::columns; column += Sums::parts) {
    const auto pair = columns[column / Sums::parts];
    b[column][0] = pair.first;
    b[column][1] = pair.second;
    if constexpr (Sums::parts == 2) {
      b[column + 1][0] = b[column][1];
      b[column + 1][1] = b[column][0];
      b[column][1] = flip_sign(b[column][1], sign_bit);
    }
  }
  mma_doubles(sums.at, a, b);
}

/// A barrier for the blocks that share a tile.
template <int Partials>
TILEFLY_DEVICE_INLINE void sync_partials() {
  if constexpr (Partials == 1) {
    sync_block();
  } else {
    arrive_cluster();
    wait_cluster();
  }
}

/// Every warp both loads and multiplies.
template <class Value, UnpackedShape Shape, class Epilogue>
TILEFLY_DEVICE_INLINE void multiply_dmma_tile(const Product& product, Corner corner,
                                              const Epilogue& epilogue) {
  using Ring = Stages<Value, Shape>;
  constexpr UnpackedShape shape = Shape;
  constexpr int threads = dmma_threads(shape);
  constexpr int rows = shape.rows / shape.row_warps;
  constexpr int columns = shape.columns / shape.column_warps;
  constexpr int steps = shape.depth * parts_of<Value> / fragment_side / shape.depth_warps;
  const int first_row = warp_index() % shape.row_warps * rows;
  const int first_column = warp_index() / shape.row_warps % shape.column_warps * columns;
  const int copy = shape.depth_warps == 1 ? 0 : warp_index() / (shape.row_warps * shape.column_warps);
  const typename Ring::ReaderA a(product.a, first_row, copy * steps);
  const typename Ring::ReaderB b(product.b, first_column, copy * steps);

  const auto slabs_over = [](int depths) { return (depths + Shape.depth - 1) / Shape.depth; };
  const auto depth = static_cast<int>(product.depth);
  const int share =
      shape.partials == 1 ? depth : (slabs_over(depth) + shape.partials - 1) / shape.partials * shape.depth;
  const int first_depth = static_cast<int>(block_index() % shape.partials) * share;
  const int depths = at_most(depth - first_depth, share);
  SlabLoader<Value, Shape, threads> loader(product, corner, first_depth, depths);
  overlap_launches();

  FragmentSums<Value, double, rows, columns> sums;
  int free = 0;
  TILEFLY_KEEP_LOOP
  for (int slab = 1 - shape.stages; slab < slabs_over(depths); ++slab) {
    const int full = free == (shape.stages - 1) * Ring::bytes ? 0 : free + Ring::bytes;
    const auto add_steps = [&](int first, int end) {
      TILEFLY_UNROLL
      for (int step = first; step < end; ++step) add_dmma_step(sums, a, full, b, full + Ring::b_offset, step);
    };
    if (slab >= 0) {
      wait_for_copies<shape.stages - 2>();
      sync_block();
      // Amid the steps, the warps are no longer in step, and one's loads hide behind another's products.
      add_steps(0, steps / 2);
    }
    if (loader.has_more()) loader.start_loading(free);
    commit_copies();
    if (slab >= 0) add_steps(steps / 2, steps);
    free = full;
  }

  const OutputTile<Value, Shape, shape.rows, shape.columns, threads, shape.depth_warps, shape.partials>
      outputs(product, 0);
  sync_block();
  sums.for_each(outputs.writer(copy, first_row, first_column));
  sync_partials<shape.partials>();
  outputs.store(output_place<Value, Shape>(product, corner), epilogue);
  if constexpr (shape.partials > 1 || shape.is_selective) sync_partials<shape.partials>();
}

/// The body of a kernel.
template <class Value, UnpackedShape Shape, class Epilogue>
TILEFLY_DEVICE_INLINE void multiply_dmma(const PlainArguments& arguments, const Epilogue& epilogue) {
  for_each_unpacked_tile<Value, Shape, Shape.is_selective>(
      arguments, [&](const Product& product, Corner corner) {
        multiply_dmma_tile<Value, Shape>(product, corner, epilogue);
      });
}

/// Defines a built-in instance.
// NOLINTBEGIN(bugprone-macro-parentheses): a type
#define TILEFLY_DMMA_KERNEL(name, Value, shape)                                 \
  TILEFLY_KERNEL(name, PlainArguments, dmma_threads(shape), (shape.resident)) { \
    multiply_dmma<Value, shape>(arguments, NoEpilogue<Value>{});                \
  }
// NOLINTEND(bugprone-macro-parentheses)

}  // namespace tilefly::kernels
