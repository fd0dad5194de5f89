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
  static constexpr auto slices = static_cast<int>(Elements.at[Elements.count - 1].extent);
  static constexpr int slice = count / slices;

  // Where few threads then idle, each slice starts a round, so that all slices share their arithmetic.
  static constexpr int slice_rounds = (slice + Threads - 1) / Threads;
  static constexpr bool by_slices = 8 * slice_rounds * Threads <= 9 * slice;
  static constexpr int rounds = by_slices ? slices * slice_rounds : (count + Threads - 1) / Threads;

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
      const int first =
          by_slices ? round / slice_rounds * slice + round % slice_rounds * Threads : round * Threads;
      const auto whole = locate<Elements>(static_cast<unsigned>(first - first % slice));
      const auto rest = locate<Elements>(static_cast<unsigned>(first % slice + thread));
      // In this form slices share their condition too. One for each would use up the predicate registers.
      const int room = by_slices && first < count ? slice - first % slice : count - first;
      const bool in_tile = Threads <= room || thread < room;
      return Place{computed_once(tile.template source_start<Element, From>()) + rest.in + whole.in,
                   computed_once(tile.template sink_start<Element, To>()) + rest.out + whole.out, in_tile,
                   ends_early ? (in_tile || !by_slices) && first < left
                              : in_tile && (!has_holes || rest.ragged < ragged_limit)};
    };
    constexpr bool loads = To == Space::shared;
    const auto move_all = [&](auto batch, auto aligned, auto place_in) {
      TILEFLY_KEEP_LOOP
      for (int round = 0; round < rounds; round += decltype(batch)::value)
        move<decltype(batch)::value, decltype(aligned)::value>(tile, place_in, round);
    };
    by_alignment_at<Element, loads ? From : To, loads>(tile, [&](auto aligned) {
      // Misaligned arrays are too rare to be worth the code of a whole batch. So are partial tiles on the way
      // out, where a condition on each store would make a branch for each.
      if constexpr (!decltype(aligned)::value) {
        move_all(Constant<1>{}, aligned, place_of);
      } else if constexpr (loads || !is_ragged(Elements)) {
        move_all(Constant<rounds>{}, aligned, place_of);
      } else if (ragged_limit < ragged_extent(Elements)) {
        move_all(Constant<4>{}, aligned, place_of);
      } else {
        move_all(Constant<rounds>{}, aligned, [&](int round) {
          const Place place = place_of(round);
          return Place{place.from, place.to, place.in_tile, place.in_tile};
        });
      }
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
