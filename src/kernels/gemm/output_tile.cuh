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
template <class Value, UnpackedShape Shape, int Rows, int Columns, int Threads, int Copies = 1,
          int Partials = 1>
class OutputTile {
  using Stored = Vector<Value, 1>;
  static constexpr bool along_depth = Shape.along_depth.c;
  static constexpr int value_bytes = sizeof(Value);
  static constexpr int pitch = sums_pitch(Rows, Columns, along_depth, value_bytes);

 public:
  static constexpr int bytes = sums_bytes(Rows, Columns, along_depth, value_bytes);

  /// The tile is at `offset` in shared memory. Only `product`'s factors and c's strides count.
  TILEFLY_DEVICE_INLINE OutputTile(const Product& product, int offset)
      : product_(product), start_(shared_memory() + offset) {}

  /// A function that puts a sum so many rows and columns from the thread's first.
  [[nodiscard]] TILEFLY_DEVICE_INLINE auto writer(int copy, int warp_row, int warp_column) const {
    char* const own =
        start_ + (copy * bytes + offset_of(warp_row + lane_index() / 4, warp_column + lane_index() % 4 * 2));
    return [own](int row, int column, Value sum) {
      *reinterpret_cast<Stored*>(own + offset_of(row, column)) = {{sum}};
    };
  }

  template <class Epilogue>
  TILEFLY_DEVICE_INLINE void store(OutputPlace place, const Epilogue& epilogue) const {
    store_share(static_cast<Value*>(place.start), along_depth ? place.columns : place.rows,
                along_depth ? place.rows : place.columns, epilogue);
  }

 private:
  TILEFLY_DEVICE_INLINE static int offset_of(int row, int column) {
    return along_depth ? row * pitch + column * value_bytes : column * pitch + row * value_bytes;
  }

  TILEFLY_DEVICE_INLINE static Value total(const char* place) {
    Value sum{};
    TILEFLY_UNROLL
    for (int partial = 0; partial < Partials; ++partial) {
      const char* from = place;
      if constexpr (Partials > 1) from = in_cluster_block(place, partial);
      TILEFLY_UNROLL
      for (int copy = 0; copy < Copies; ++copy) {
        const Value term = reinterpret_cast<const Stored*>(from + copy * bytes)->values[0];
        sum = partial + copy == 0 ? term : sum + term;
      }
    }
    return sum;
  }

  template <class Epilogue>
  TILEFLY_DEVICE_INLINE void store_share(Value* to, int inner_inside, int outer_inside,
                                         const Epilogue& epilogue) const {
    const Strides<along_depth, Shape.has_unit_strides> strides(product_.c_row_stride,
                                                               product_.c_column_stride);
    constexpr int inner_length = along_depth ? Columns : Rows;
    constexpr int outer_length = along_depth ? Rows : Columns;
    constexpr int most_in_flight = 8;  // Loads of the old c.
    constexpr int lanes = lanes_for(inner_length, warp_threads);
    constexpr int runs = tiles_over(inner_length, lanes);
    constexpr int outer_step = Threads / lanes * Partials;
    constexpr int lines = at_most(tiles_over(outer_length, outer_step), tiles_over(most_in_flight, runs));
    const auto near = [](int index) { return index % runs * lanes; };
    const auto far = [](int index) { return index / runs * outer_step; };
    const unsigned thread = static_cast<unsigned>(thread_index()) % Threads;
    const int own_inner = static_cast<int>(thread % lanes);
    const int own_outer =
        static_cast<int>(thread / lanes) * Partials + static_cast<int>(block_index() % Partials);
    const char* from = start_ + (own_outer * pitch + own_inner * value_bytes);
    to += (Int64{own_outer} * strides.outer + own_inner * strides.inner);
    const Factors<Value> factors = factors_of<Value>(product_);
    TILEFLY_KEEP_LOOP
    for (int left = outer_inside - own_outer; left > 0; left -= lines * outer_step) {
      const auto wanted = [&](int index) {
        return near(index) < inner_inside - own_inner && far(index) < left;
      };
      Value values[lines * runs]{};
      TILEFLY_UNROLL
      for (int index = 0; index < lines * runs; ++index) {
        if (wanted(index)) values[index] = total(from + (far(index) * pitch + near(index) * value_bytes));
      }
      store_sums(
          values, factors, wanted,
          [&](int index) { return to + Int64{strides.outer} * far(index) + near(index) * strides.inner; },
          epilogue);
      from += lines * outer_step * pitch;
      to += Int64{strides.outer} * (lines * outer_step);
    }
  }

  const Product& product_;
  char* start_;
};

}  // namespace tilefly::kernels
