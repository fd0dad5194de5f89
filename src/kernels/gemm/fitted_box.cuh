// Moves a tile of the fitted product between device and shared memory. Neighbouring threads take neighbouring
// elements, whatever the layout.
#pragma once

#include "kernels/gemm/async_copy.cuh"
#include "kernels/gemm/fitted_shape.cuh"
#include "kernels/gemm/update.cuh"

namespace tilefly::kernels {

/// Where a block is working.
struct TilePlace {
  ByRole<Int64> first;
  ByRole<int> inside;  ///< How much of the tile lies within the product.
};

/// One array's tile in device memory.
template <class Value, Box Tile, int Threads>
class BoxMover {
 public:
  /// For a table, `data` is its first entry, and the members' stride counts entries.
  TILEFLY_DEVICE_INLINE BoxMover(const void* data, const ByRole<Int64>& strides, const TilePlace& place)
      : inside_(place.inside) {
    constexpr Box box = Tile;
    ByRole<Int64> steps = strides;
    if constexpr (box.is_table) {
      table_ = static_cast<Value* const*>(data) + place.first[member_role] * strides[member_role];
      table_stride_ = strides[member_role];
      steps[member_role] = 0;
    }
    TILEFLY_UNROLL
    for (int role = 0; role < role_count; ++role) start_ += place.first[role] * steps[role];
    data_ = static_cast<Value*>(const_cast<void*>(data));
    inner_stride_ = box.inner.follows ? 1 : steps[box.inner.role];
    if (!box.middle.follows) middle_gap_ = steps[box.middle.role] - box.inner.extent * inner_stride_;
    if (!box.outer.follows) {
      outer_gap_ =
          steps[box.outer.role] - box.middle.extent * (box.inner.extent * inner_stride_ + middle_gap_);
    }
  }

  /// Starts the copy to shared memory, with zeros beyond the product's edges.
  TILEFLY_DEVICE_INLINE void start_loading(Value* shared) const {
    if (moves_in_pieces()) {
      for_each_piece([&](int, unsigned element) {
        start_copy<sizeof(Piece)>(shared + shared_offset(element), address(element));
      });
      return;
    }
    // A complex value may be aligned only as its parts are.
    constexpr unsigned parts = parts_of<Value>;
    TILEFLY_KEEP_LOOP
    for (unsigned index = thread_index(); index < count * parts; index += Threads) {
      auto* const to =
          reinterpret_cast<RealOf<Value>*>(shared + shared_offset(index / parts)) + index % parts;
      if (is_inside(index / parts)) {
        start_copy<sizeof *to>(to, reinterpret_cast<RealOf<Value>*>(address(index / parts)) + index % parts);
      } else {
        *to = 0;
      }
    }
  }

  /// c = alpha sums + beta c, where shared memory has `Copies` tiles that add up to the sums.
  template <int Copies, class Epilogue>
  TILEFLY_DEVICE_INLINE void store(const Value* shared, Factors<Value> factors,
                                   const Epilogue& epilogue) const {
    if (Epilogue::is_plain && moves_in_pieces()) return store_pieces<Copies>(shared, factors);
    constexpr int in_flight = count < 4 * Threads ? 1 : 4;  // Loads of the old c.
    TILEFLY_KEEP_LOOP
    for (unsigned first = thread_index(); first < count; first += in_flight * Threads) {
      const auto wanted = [&](int index) {
        return first + index * Threads < count && is_inside(first + index * Threads);
      };
      const auto place = [&](int index) { return address(first + index * Threads); };
      Value sums[in_flight]{};
      TILEFLY_UNROLL
      for (int index = 0; index < in_flight; ++index) {
        if (wanted(index)) sums[index] = total<1, Copies>(shared, first + index * Threads).values[0];
      }
      apply_factors(sums, factors, wanted, place, epilogue);
      store_results(sums, wanted, place, epilogue);
    }
  }

 private:
  static constexpr int width = Tile.width;
  static constexpr unsigned count = count_of(Tile);
  static constexpr int pieces_each = tiles_over(count / width, Threads);
  using Piece = Vector<Value, width>;

  [[nodiscard]] TILEFLY_DEVICE_INLINE bool moves_in_pieces() const {
    constexpr Box box = Tile;
    return !box.is_table && inside_[box.inner.role] >= box.inner.extent &&
           inside_[box.middle.role] >= box.middle.extent && inside_[box.outer.role] >= box.outer.extent &&
           reinterpret_cast<Uint64>(data_ + start_) % sizeof(Piece) == 0;
  }

  /// Calls visit(number among the thread's, first element) for each of its pieces.
  template <class Visit>
  TILEFLY_DEVICE_INLINE static void for_each_piece(Visit visit) {
    TILEFLY_UNROLL
    for (int piece = 0; piece < pieces_each; ++piece) {
      const unsigned element = (thread_index() + piece * Threads) * width;
      if ((piece + 1) * Threads * width <= count || element < count) visit(piece, element);
    }
  }

  TILEFLY_DEVICE_INLINE static ByRole<int> place_of(unsigned element) {
    constexpr Box box = Tile;
    ByRole<int> place{};
    place[box.inner.role] = element % box.inner.extent;
    place[box.middle.role] = element / box.inner.extent % box.middle.extent;
    place[box.outer.role] = element / box.inner.extent / box.middle.extent;
    return place;
  }

  [[nodiscard]] TILEFLY_DEVICE_INLINE bool is_inside(unsigned element) const {
    constexpr Box box = Tile;
    const ByRole<int> place = place_of(element);
    return place[box.inner.role] < inside_[box.inner.role] &&
           place[box.middle.role] < inside_[box.middle.role] &&
           place[box.outer.role] < inside_[box.outer.role];
  }

  // Both offsets are written as the element's number plus gaps, so that no division is left where there are
  // none.
  TILEFLY_DEVICE_INLINE static unsigned shared_offset(unsigned element) {
    constexpr Box box = Tile;
    const unsigned line = element / box.inner.extent;
    return element + line * (box.middle.pitch - box.inner.extent) +
           line / box.middle.extent * (box.outer.pitch - box.middle.extent * box.middle.pitch);
  }

  [[nodiscard]] TILEFLY_DEVICE_INLINE Value* address(unsigned element) const {
    constexpr Box box = Tile;
    const unsigned line = element / box.inner.extent;
    Value* const data = box.is_table ? table_[place_of(element)[member_role] * table_stride_] : data_;
    return data +
           (start_ + element * inner_stride_ + line * middle_gap_ + line / box.middle.extent * outer_gap_);
  }

  template <int Width, int Copies>
  TILEFLY_DEVICE_INLINE static Vector<Value, Width> total(const Value* shared, unsigned element) {
    constexpr int room = Tile.room;
    const auto copy = [&](int number) {
      return *reinterpret_cast<const Vector<Value, Width>*>(shared + number * room + shared_offset(element));
    };
    Vector<Value, Width> sums = copy(0);
    TILEFLY_UNROLL
    for (int number = 1; number < Copies; ++number) {
      const Vector<Value, Width> more = copy(number);
      TILEFLY_UNROLL
      for (int index = 0; index < Width; ++index)
        sums.values[index] = sums.values[index] + more.values[index];
    }
    return sums;
  }

  template <int Copies>
  TILEFLY_DEVICE_INLINE void store_pieces(const Value* shared, Factors<Value> factors) const {
    // No store comes between these loads, so they are all in flight at once.
    Piece old[pieces_each]{};
    if (!is_zero(factors.beta)) {
      for_each_piece(
          [&](int piece, unsigned element) { old[piece] = *reinterpret_cast<Piece*>(address(element)); });
    }
    for_each_piece([&](int piece, unsigned element) {
      const Piece sums = total<width, Copies>(shared, element);
      TILEFLY_UNROLL
      for (int index = 0; index < width; ++index)
        update_output(&old[piece].values[index], sums.values[index], factors);
      store_whole(address(element), old[piece]);
    });
  }

  ByRole<int> inside_;
  Value* data_ = nullptr;
  Value* const* table_ = nullptr;
  Int64 table_stride_ = 0;
  Int64 start_ = 0;
  Int64 inner_stride_ = 0;
  Int64 middle_gap_ = 0;
  Int64 outer_gap_ = 0;
};

}  // namespace tilefly::kernels
