// The product of dmma.cuh for large tiles on Hopper. Its warps are specialised, so those that multiply never
// load or wait for each other, and keep the tensor cores as busy as cuBLAS does.
#pragma once

#include "kernels/gemm/dmma.cuh"
#include "kernels/gemm/slab_feed.cuh"

namespace tilefly::kernels {

/// The body of a kernel.
template <class Value, UnpackedShape Shape, class Epilogue>
TILEFLY_DEVICE_INLINE void multiply_dmma_on_hopper(const PlainArguments& arguments,
                                                   const Epilogue& epilogue) {
  constexpr UnpackedShape shape = Shape;
  using Feed = SlabFeed<Value, Shape, ring_bytes(shape, sizeof(Value))>;
  using Ring = typename Feed::Ring;
  if (Feed::is_idle(arguments)) return;
  if (thread_index() == 0) Feed::initialize(shape.row_warps * shape.column_warps);
  sync_block();
  // The shuffle shows the compiler that a warp's threads agree.
  const int warp = shuffle(warp_index() - warpgroup_threads / warp_threads, 0);
  constexpr int loader_registers = 72;
  constexpr int consumer_registers = 216;
  if (warp < 0) {
    shrink_registers<loader_registers>();
    return Feed::load(arguments);
  }

  grow_registers<consumer_registers>();
  constexpr int rows = shape.rows / shape.row_warps;
  constexpr int columns = shape.columns / shape.column_warps;
  const Product& product = arguments.product;
  const int first_row = warp % shape.row_warps * rows;
  const int first_column = warp / shape.row_warps * columns;
  const typename Ring::ReaderA a(product.a, first_row, 0);
  const typename Ring::ReaderB b(product.b, first_column, 0);
  wait_for_predecessor();
  typename Feed::SlabRing slabs;
  TILEFLY_KEEP_LOOP
  for (SlabTag tag{}; Feed::receive(slabs, tag);) {
    FragmentSums<Value, double, rows, columns> sums;
    TILEFLY_KEEP_LOOP
    do {
      const int stage = slabs.stage() * Ring::bytes;
      TILEFLY_UNROLL
      for (int step = 0; step < shape.depth * parts_of<Value> / fragment_side; ++step)
        add_dmma_step(sums, a, stage, b, stage + Ring::b_offset, step);
      slabs.release();
      slabs.advance();
    } while (Feed::receive_more(slabs, tag));

    // k is long, so the outputs leave straight from their fragments.
    const Corner own{first_row + lane_index() / 4, first_column + lane_index() % 4 * 2};
    const Factors<Value> factors = factors_of<Value>(product);
    Value* const start = static_cast<Value*>(tag.start) +
                         (own.row * product.c_row_stride + own.column * product.c_column_stride);
    TILEFLY_UNROLL
    for (int first = 0; first < rows; first += fragment_side) {
      constexpr int count = columns / 4;
      const auto column_of = [](int index) { return index / 2 * fragment_side + index % 2; };
      Value values[count];
      sums.for_each([&](int row, int column, Value sum) {
        if (row == first) values[column / fragment_side * 2 + column % 2] = sum;
      });
      store_sums(
          values, factors,
          [&](int index) {
            return first < tag.rows - own.row && column_of(index) < tag.columns - own.column;
          },
          [&](int index) {
            return start + (first * product.c_row_stride + column_of(index) * product.c_column_stride);
          },
          epilogue);
    }
  }
}

}  // namespace tilefly::kernels
