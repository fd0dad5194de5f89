// Copies a tile between device and shared memory, with neighbouring threads on neighbouring elements.
#pragma once

#include "kernels/fft/tile.cuh"

namespace tilefly::kernels {

/// The same place. If it is a fused function's offset, the compiler must keep it in registers, and cannot
/// compute it afresh under each element's condition.
template <class Element>
TILEFLY_DEVICE_INLINE Element* computed_once(Element* address) {
  return address;
}

TILEFLY_DEVICE_INLINE Int64 computed_once(Int64 offset) {
#ifndef TILEFLY_HOST_MODEL
  asm("" : "+l"(offset));
#endif
  return offset;
}

template <class Element, int Threads, TileDimensions Elements, Space From, Space To>
class TileCopy {
  static constexpr auto count = static_cast<int>(total_extent(Elements));
  static constexpr int rounds = (count + Threads - 1) / Threads;
  static constexpr auto slices = static_cast<int>(Elements.at[Elements.count - 1].extent);
  static constexpr int slice = count / slices;

  // Usually it is the slowest dimension that overhangs, and that only ends the copy early.
  static constexpr bool ends_early = Elements.at[Elements.count - 1].ragged != 0;
  static constexpr bool has_holes = is_ragged(Elements) && !ends_early;

  struct Place {
    Address<const Element, From> from;
    Address<Element, To> to;
    bool in_tile;
    bool in_array;
  };

 public:
  template <class Real>
  TILEFLY_DEVICE_INLINE static void run(const Tile<Real>& tile) {
    const int ragged_limit = tile.ragged_limit;
    const int thread = fresh_thread_index(Threads);
    const int left = (ends_early && ragged_limit < slices ? ragged_limit * slice : count) - thread;
    const auto place_of = [&](int round) {
      // Whole slices are a constant, and the rest is often the same in many rounds.
      const int first = round * Threads;
      const auto whole = locate<Elements>(static_cast<unsigned>(first - first % slice));
      const auto rest = locate<Elements>(static_cast<unsigned>(first % slice + thread));
      const bool in_tile = first + Threads <= count || first + thread < count;
      return Place{computed_once(tile.template source_start<Element, From>()) + whole.in + rest.in,
                   computed_once(tile.template sink_start<Element, To>()) + whole.out + rest.out, in_tile,
                   ends_early ? first < left : in_tile && (!has_holes || rest.ragged < ragged_limit)};
    };
    constexpr bool loads = To == Space::shared;
    by_alignment_at<Element, loads ? From : To, loads>(tile, [&](auto aligned) {
      // Misaligned arrays are too rare to be worth the code of a whole batch.
      constexpr int batch = decltype(aligned)::value ? rounds : 1;
      TILEFLY_KEEP_LOOP
      for (int round = 0; round < rounds; round += batch)
        move<batch, decltype(aligned)::value>(tile, place_of, round);
    });
  }

 private:
  /// Shared memory has room for the lines that overhang the array, so that side need not tell them apart.
  template <int Batch, bool Aligned, class Real, class PlaceOf>
  TILEFLY_DEVICE_INLINE static void move(const Tile<Real>& tile, PlaceOf place_of, int round) {
    Element values[Batch]{};
    TILEFLY_UNROLL
    for (int slot = 0; slot < Batch; ++slot) {
      const Place place = place_of(round + slot);
      if (From == Space::shared ? place.in_tile : place.in_array)
        values[slot] = load_from<From, Aligned>(tile, place.from);
    }
    TILEFLY_UNROLL
    for (int slot = 0; slot < Batch; ++slot) {
      const Place place = place_of(round + slot);
      if (To == Space::shared ? place.in_tile : place.in_array)
        store_to<To, Aligned>(tile, place.to, values[slot]);
    }
  }
};

}  // namespace tilefly::kernels
