// An unpacked product's sums pass through shared memory on their way to c, so that neighbouring threads get
// neighbouring outputs.
#pragma once

#include "kernels/gemm/store.cuh"
#include "kernels/gemm/unpacked_tile.cuh"

namespace tilefly::kernels {

/// Where a tile of c starts, and how much of it exists.
struct OutputPlace {
  void* start;
  int rows;
  int columns;
};

template <class Value, UnpackedShape Shape>
TILEFLY_DEVICE_INLINE OutputPlace output_place(const Product& product, Corner corner) {
  return {output_at<Value>(product, corner.row, corner.column),
          at_most(product.a.lines - corner.row, Shape.rows),
          at_most(product.b.lines - corner.column, Shape.columns)};
}

/// Each of a cluster's `Partials` blocks has `Copies` of the tile, which are added up in a fixed order.
template <class Value, int Rows, int Columns, Contiguous Known, int Threads, int Copies = 1, int Partials = 1>
class OutputTile {
  using Shared = SharedTile<Value, Rows, Columns, Known>;
  using Stored = Vector<Value, 1>;

 public:
  static constexpr int bytes = Shared::bytes;

  /// The tile is at `offset` in shared memory. Only `product`'s factors and c's strides count.
  TILEFLY_DEVICE_INLINE OutputTile(const Product& product, int offset)
      : product_(product),
        start_(shared_memory() + offset),
        shared_({.data = nullptr,
                 .lines = 0,
                 .line_stride = product.c_row_stride,
                 .depth_stride = product.c_column_stride,
                 .conjugate = false}) {}

  /// A function that puts a sum so many rows and columns from those of the thread's first fragment.
  [[nodiscard]] TILEFLY_DEVICE_INLINE auto writer(int copy, int warp_row, int warp_column) const {
    char* const own = start_ + (copy * bytes + shared_.offset(warp_row + lane_index() / 4,
                                                              warp_column + lane_index() % 4 * 2));
    return [this, own](int row, int column, Value sum) {
      *reinterpret_cast<Stored*>(own + shared_.offset(row, column)) = {{sum}};
    };
  }

  template <class Epilogue>
  TILEFLY_DEVICE_INLINE void store(OutputPlace place, const Epilogue& epilogue) const {
    shared_.orient(product_.c_row_stride, product_.c_column_stride, [&](auto axes) {
      store_share(static_cast<Value*>(place.start), axes, axes.along_depth ? place.columns : place.rows,
                  axes.along_depth ? place.rows : place.columns, epilogue);
    });
  }

 private:
  TILEFLY_DEVICE_INLINE static Value total(const char* place) {
    Value sum{};
    TILEFLY_UNROLL
    for (int partial = 0; partial < Partials; ++partial) {
      const char* from = place;
      if constexpr (Partials > 1) from = in_cluster_block(place, partial);
      TILEFLY_UNROLL
      for (int copy = 0; copy < Copies; ++copy) {
        const Value term = reinterpret_cast<const Stored*>(from + copy * Shared::bytes)->values[0];
        sum = partial + copy == 0 ? term : sum + term;
      }
    }
    return sum;
  }

  template <class Axes, class Epilogue>
  TILEFLY_DEVICE_INLINE void store_share(Value* to, Axes axes, int inner_inside, int outer_inside,
                                         const Epilogue& epilogue) const {
    constexpr int most_in_flight = 8;  // Loads of the old c.
    constexpr int lanes = lanes_for(Axes::inner, warp_threads);
    constexpr int runs = tiles_over(Axes::inner, lanes);
    constexpr int outer_step = Threads / lanes * Partials;
    constexpr int lines = at_most(tiles_over(Axes::outer, outer_step), tiles_over(most_in_flight, runs));
    const auto near = [](int index) { return index % runs * lanes; };
    const auto far = [](int index) { return index / runs * outer_step; };
    const unsigned thread = static_cast<unsigned>(thread_index()) % Threads;
    const int own_inner = static_cast<int>(thread % lanes);
    const int own_outer =
        static_cast<int>(thread / lanes) * Partials + static_cast<int>(block_index() % Partials);
    const char* from = start_ + (own_outer * axes.pitch + own_inner * static_cast<int>(sizeof(Value)));
    to += (Int64{own_outer} * axes.outer_stride + own_inner * axes.inner_stride);
    const Factors<Value> factors = factors_of<Value>(product_);
    TILEFLY_KEEP_LOOP
    for (int left = outer_inside - own_outer; left > 0; left -= lines * outer_step) {
      const auto wanted = [&](int index) {
        return near(index) < inner_inside - own_inner && far(index) < left;
      };
      Value values[lines * runs]{};
      TILEFLY_UNROLL
      for (int index = 0; index < lines * runs; ++index) {
        if (wanted(index))
          values[index] =
              total(from + (far(index) * axes.pitch + near(index) * static_cast<int>(sizeof(Value))));
      }
      store_sums(
          values, factors, wanted,
          [&](int index) {
            return to + Int64{axes.outer_stride} * far(index) + near(index) * axes.inner_stride;
          },
          epilogue);
      from += lines * outer_step * axes.pitch;
      to += Int64{axes.outer_stride} * (lines * outer_step);
    }
  }

  const Product& product_;
  char* start_;
  Shared shared_;
};

}  // namespace tilefly::kernels
