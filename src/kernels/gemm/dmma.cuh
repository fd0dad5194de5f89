// The unpacked product on the double-precision tensor cores. Their arithmetic is that of fused multiply-adds
// in double precision, so it takes any input. Single-precision values are widened as they are read.
#pragma once

#include "kernels/gemm/ampere.cuh"
#include "kernels/gemm/unpacked_block.cuh"

namespace tilefly::kernels {

/// A warp's sums for `Rows` by `Columns` outputs, as fragments of 16 by 8 real ones. A complex product is a
/// real one that is twice as deep, in which a fragment of real parts and one of imaginary parts take turns.
template <class Value, class Sum, int Rows, int Columns>
struct FragmentSums {
  static constexpr int parts = parts_of<Value>;
  static constexpr int rows = Rows / warp_rows;
  static constexpr int columns = Columns / fragment_side * parts;

  /// Calls visit(row, column, sum), given the warp's first output.
  template <class Visit>
  TILEFLY_DEVICE_INLINE void for_each(int first_row, int first_column, Visit visit) const {
    const int lane = thread_index() % warp_threads;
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
          visit(first_row + lane / 4 + (row * warp_rows + index / 2 * fragment_side),
                first_column + lane % 4 * 2 + (column / parts * fragment_side + index % 2), sum);
        }
      }
    }
  }

  Sum at[rows][columns][4]{};
};

/// Adds one step of a slab to the sums of a warp whose first output is at `first_row` and `first_column`.
template <class Value, int Rows, int Columns, class Ring>
TILEFLY_DEVICE_INLINE void add_dmma_step(FragmentSums<Value, double, Rows, Columns>& sums, const Ring& ring,
                                         int slab, int step, int first_row, int first_column) {
  using Sums = FragmentSums<Value, double, Rows, Columns>;
  double a[Sums::rows][4];
  double b[Sums::columns][2];
  TILEFLY_UNROLL
  for (int group = 0; group < 2 * Sums::rows; ++group) {
    const auto pair = ring.read_a(slab, first_row + group * fragment_side, step);
    a[group / 2][group % 2] = pair.first;
    a[group / 2][group % 2 + 2] = pair.second;
  }
  TILEFLY_UNROLL
  for (int column = 0; column < Sums::columns; column += Sums::parts) {
    const auto pair = ring.read_b(slab, first_column + column / Sums::parts * fragment_side, step);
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

template <class Value, UnpackedShape Shape>
class Dmma {
  using Ring = SlabRing<Value, Shape>;
  static constexpr int row_warps = Shape.row_warps;
  static constexpr int column_warps = Shape.column_warps;
  static constexpr int rows = Shape.rows / row_warps;
  static constexpr int columns = Shape.columns / column_warps;

 public:
  TILEFLY_DEVICE_INLINE void multiply(Ring& ring) {
    constexpr int stages = Shape.stages;
    constexpr int steps = Shape.depth / Ring::A::fragment_depth / Shape.depth_warps;
    const int first_step = Shape.depth_warps == 1 ? 0 : warp() / (row_warps * column_warps) * steps;
    TILEFLY_KEEP_LOOP
    for (int slab = 1 - stages; slab < ring.slabs(); ++slab) {
      if (slab >= 0) {
        wait_for_copies<stages - 2>();
        sync_block();
      }
      ring.start_loading(slab + stages - 1);
      if (slab < 0) continue;
      TILEFLY_UNROLL
      for (int step = 0; step < steps; ++step)
        add_dmma_step(sums_, ring, slab, first_step + step, first_row(), first_column());
    }
  }

  template <class Visit>
  TILEFLY_DEVICE_INLINE void for_each_sum(Visit visit) const {
    sums_.for_each(first_row(), first_column(), visit);
  }

 private:
  TILEFLY_DEVICE_INLINE static int warp() {
    return static_cast<int>(static_cast<unsigned>(thread_index()) / warp_threads);
  }
  TILEFLY_DEVICE_INLINE static int first_row() { return warp() % row_warps * rows; }
  TILEFLY_DEVICE_INLINE static int first_column() { return warp() / row_warps % column_warps * columns; }

  FragmentSums<Value, double, rows, columns> sums_;
};

}  // namespace tilefly::kernels
