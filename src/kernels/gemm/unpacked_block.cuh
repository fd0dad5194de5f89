// A block of an unpacked product; unpacked_shape.cuh has the idea. A Method, Dmma or Bf16x6, has the main
// loop:
//
//   multiply(ring)         adds up all the ring's slabs
//   for_each_sum(visit)    calls visit(row, column, sum) for each of the thread's sums
#pragma once

#include "kernels/gemm/store.cuh"
#include "kernels/gemm/tile_order.cuh"
#include "kernels/gemm/unpacked_tile.cuh"

namespace tilefly::kernels {

/// Sums pass through shared memory on their way to c. There the warps and the cluster's blocks that shared
/// out k add theirs up, in a fixed order, and neighbouring threads get neighbouring outputs.
template <class Value, UnpackedShape Shape>
class OutputTile {
  using Shared = SharedTile<Value, Shape.rows, Shape.columns, Shape.c>;
  using Axis = typename Shared::Axis;
  using Stored = Vector<Value, 1>;

 public:
  TILEFLY_DEVICE_INLINE OutputTile(const Product& product, Corner corner)
      : product_(product),
        corner_(corner),
        shared_({.data = nullptr,
                 .lines = 0,
                 .line_stride = product.c_row_stride,
                 .depth_stride = product.c_column_stride,
                 .conjugate = false}) {}

  template <class Method>
  TILEFLY_DEVICE_INLINE void take(const Method& method) const {
    Stored* const own = sums() + thread_index() / (threads / copies) * Shared::room;
    method.for_each_sum([&](int row, int column, Value sum) { own[shared_.offset(row, column)] = {{sum}}; });
  }

  template <class Epilogue>
  TILEFLY_DEVICE_INLINE void store(int partial, const Epilogue& epilogue) const {
    const Axis rows{product_.c_row_stride, at_most(product_.a.lines - corner_.row, Shape.rows)};
    const Axis columns{product_.c_column_stride, at_most(product_.b.lines - corner_.column, Shape.columns)};
    shared_.orient(rows, columns,
                   [&]<int Inner, int Outer, int Pitch>(Constant<Inner>, Constant<Outer>, Constant<Pitch>,
                                                        Axis inner, Axis outer) {
                     store_share<Inner, Outer, Pitch>(partial, inner, outer, epilogue);
                   });
  }

 private:
  static constexpr int threads = block_threads(Shape);
  static constexpr int copies = Shape.depth_warps;
  static constexpr int partials = Shape.partials;

  TILEFLY_DEVICE_INLINE static Stored* sums() { return reinterpret_cast<Stored*>(shared_memory()); }

  TILEFLY_DEVICE_INLINE static Value total(int offset) {
    Value sum{};
    TILEFLY_UNROLL
    for (int partial = 0; partial < partials; ++partial) {
      const Stored* from = sums();
      if constexpr (partials > 1) from = in_cluster_block(from, partial);
      TILEFLY_UNROLL
      for (int copy = 0; copy < copies; ++copy) {
        const Value term = from[copy * Shared::room + offset].values[0];
        sum = partial + copy == 0 ? term : sum + term;
      }
    }
    return sum;
  }

  template <int Inner, int Outer, int Pitch, class Epilogue>
  TILEFLY_DEVICE_INLINE void store_share(int partial, Axis inner, Axis outer,
                                         const Epilogue& epilogue) const {
    constexpr int most_in_flight = 8;  // Loads of the old c.
    constexpr int lanes = lanes_for(Inner, warp_threads);
    constexpr int runs = tiles_over(Inner, lanes);
    constexpr int outer_step = threads / lanes * partials;
    constexpr int lines = tiles_over(Outer, outer_step) < tiles_over(most_in_flight, runs)
                              ? tiles_over(Outer, outer_step)
                              : tiles_over(most_in_flight, runs);
    const unsigned thread = thread_index();
    const int own_inner = static_cast<int>(thread % lanes);
    auto* const start = output_at<typename Epilogue::Output>(product_, corner_.row, corner_.column) +
                        own_inner * inner.stride;
    const Factors<Value> factors = factors_of<Value>(product_);
    TILEFLY_KEEP_LOOP
    for (int first = static_cast<int>(thread / lanes) * partials + partial; first < outer.inside;
         first += lines * outer_step) {
      const auto near = [](int index) { return index % runs * lanes; };
      const auto far = [](int index) { return index / runs * outer_step; };
      const auto wanted = [&](int index) {
        return near(index) < inner.inside - own_inner && far(index) < outer.inside - first;
      };
      Value values[lines * runs]{};
      TILEFLY_UNROLL
      for (int index = 0; index < lines * runs; ++index) {
        if (wanted(index)) values[index] = total((first + far(index)) * Pitch + own_inner + near(index));
      }
      store_sums(
          values, factors, wanted,
          [&](int index) {
            return start + first * outer.stride + far(index) * outer.stride + near(index) * inner.stride;
          },
          epilogue);
    }
  }

  const Product& product_;
  Corner corner_;
  Shared shared_;
};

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

template <template <class, UnpackedShape> class Method, class Value, UnpackedShape Shape, class Epilogue>
TILEFLY_DEVICE_INLINE void multiply_unpacked_tile(const PlainArguments& arguments, unsigned member,
                                                  Corner corner, bool reads_operands,
                                                  const Epilogue& epilogue) {
  constexpr int partials = Shape.partials;
  const auto partial = static_cast<int>(block_index() % partials);
  const Product product = looked_up(product_in_batch<Value, Value>(arguments, member));
  const int depth = reads_operands ? static_cast<int>(product.depth) : 0;
  const int share =
      partials == 1 ? depth : static_cast<int>(tiles_over(depth, partials * Shape.depth)) * Shape.depth;
  SlabRing<Value, Shape> ring(product, corner, partial * share, at_most(depth - partial * share, share));
  Method<Value, Shape> method;
  method.multiply(ring);

  const OutputTile<Value, Shape> outputs(product, corner);
  sync_block();
  outputs.take(method);
  sync_partials<partials>();
  outputs.store(partial, epilogue);
  if constexpr (partials > 1 || Shape.is_selective) sync_partials<partials>();
}

/// The body of a kernel. k and the number of tiles are under 2^30.
template <template <class, UnpackedShape> class Method, class Value, UnpackedShape Shape, class Epilogue>
TILEFLY_DEVICE_INLINE void multiply_unpacked(const PlainArguments& arguments, const Epilogue& epilogue) {
  const auto tiles = [](Int64 lines, unsigned side) {
    return (static_cast<unsigned>(lines) + side - 1) / side;
  };
  const unsigned rows = tiles(arguments.product.a.lines, Shape.rows);
  const unsigned columns = tiles(arguments.product.b.lines, Shape.columns);
  // The votes only show the compiler that the branches are uniform.
  const bool reads_operands = lanes_where(is_zero(value_of<Value>(arguments.product.alpha))) == 0;
  const auto visit = [&](unsigned index) {
    const TileIndex tile = tile_at(index, rows, columns);
    const Corner corner{Int64{tile.row} * Shape.rows, Int64{tile.column} * Shape.columns};
    if (Shape.is_selective && reads_operands &&
        lanes_where(is_selected(arguments.selection, tile.member, corner)) == 0)
      return;
    multiply_unpacked_tile<Method, Value, Shape>(arguments, tile.member, corner, reads_operands, epilogue);
  };
  if constexpr (Shape.is_selective) {
    for (unsigned index = block_index(); index < rows * columns * arguments.members; index += block_count())
      visit(index);
  } else {
    visit(block_index() / Shape.partials);
  }
}

}  // namespace tilefly::kernels
