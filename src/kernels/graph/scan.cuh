// A scan in one pass. A block holds a tile of its lines in registers, scans it, and adds what came before.
//
// Decoupled look-back takes whichever sums are ready, so its rounding depends on timing. Here the tiles of a
// line form a fixed tree. Each posts its total, the last of each `fan` posts that of the group, and so on up.
// What precedes a tile is then fewer than `fan` totals from each level. Blocks take tickets from an atomic
// counter, and wait only for lower ones, so they cannot deadlock.
#pragma once

#include "kernels/graph/combine.cuh"
#include "kernels/graph/lines.cuh"

namespace tilefly::kernels {

/// The totals of one block's lines, in scratch memory that starts as zeros, after the ticket counter.
/// Each word has 32 bits of a total and a ready flag, so that no fence has to order the two.
template <class Tiling, class Combine, class Value>
class ScanTree {
 public:
  using Index = typename Tiling::Index;
  static constexpr int fan = 1 << Tiling::fan_bits;

  TILEFLY_DEVICE_INLINE ScanTree(const StepArguments& arguments, Index set, Index tile)
      : words_(scratch_at<Uint64>(arguments, sizeof(Uint64) * warp_lanes) +
               static_cast<Uint64>(set) * Tiling::totals * Words::count * Tiling::columns + Tiling::column()),
        tile_(tile) {}

  /// Posts the tile's total, and that of each group that it ends. A whole warp takes part.
  TILEFLY_DEVICE_INLINE void post(Value total) const {
    TILEFLY_KEEP_LOOP
    for (int level = 0; level < Tiling::levels; ++level) {
      if (lane_row() == 0) {
        const auto words = with_bits_of<Words>(total);
        TILEFLY_UNROLL
        for (int word = 0; word < Words::count; ++word) {
          post_word(word_of(first_of(level) + own(level), word), ready_flag | words.at[word]);
        }
      }
      if (own(level) % fan != fan - 1) break;
      total = Combine::apply(earlier_in_group(level), total);
    }
  }

  /// Waits for the totals before this tile's own in its group of this level, and combines them in the lanes
  /// of the first row. A whole warp takes part.
  TILEFLY_DEVICE_INLINE Value earlier_in_group(int level) const {
    constexpr int items = fan / Tiling::warp_rows;
    const int earlier = static_cast<int>(own(level) % fan);
    const Index first = first_of(level) + own(level) - earlier;
    Value totals[items];
    for (bool has_all = false; !has_all;) {
      has_all = true;
      TILEFLY_UNROLL
      for (int item = 0; item < items; ++item) {
        const int member = item * Tiling::warp_rows + lane_row();
        auto words = with_bits_of<Words>(Combine::template identity<Value>());
        TILEFLY_UNROLL
        for (int word = 0; word < Words::count; ++word) {
          Uint64 seen = ready_flag | words.at[word];
          if (member < earlier) seen = watch_word(word_of(first + member, word));
          has_all &= seen >= ready_flag;
          words.at[word] = static_cast<unsigned>(seen);
        }
        totals[item] = with_bits_of<Value>(words);
      }
    }
    return combine_lanes<Combine, Tiling::columns, Tiling::warp_rows>(combine_all<Combine, items>(totals));
  }

  static TILEFLY_DEVICE_INLINE int lane_row() { return Tiling::row() % Tiling::warp_rows; }

 private:
  using Words = WordsOf<Value>;
  static constexpr Uint64 ready_flag = Uint64{1} << 32;

  /// The number, within its level, of the total that has this tile.
  TILEFLY_DEVICE_INLINE Index own(int level) const { return tile_ >> (Tiling::fan_bits * level); }

  static TILEFLY_DEVICE_INLINE Index first_of(int level) {
    Index first = 0;
    TILEFLY_UNROLL
    for (int lower = 0; lower < Tiling::levels; ++lower) {
      if (lower < level) first += Tiling::tiles >> (Tiling::fan_bits * lower);
    }
    return first;
  }

  TILEFLY_DEVICE_INLINE Uint64* word_of(Index total, int word) const {
    return words_ + (total * Words::count + word) * Tiling::columns;
  }

  Uint64* words_;
  Index tile_;
};

/// An inclusive scan over the rows that a warp has.
template <class Tiling, class Combine, int Distance = 1, class Value>
TILEFLY_DEVICE_INLINE Value scan_lanes(Value value) {
  if constexpr (Distance == Tiling::warp_rows) {
    return value;
  } else {
    const Value earlier = value_in_lane(value, thread_index() - Distance * Tiling::columns);
    const bool has_earlier = Tiling::row() % Tiling::warp_rows >= Distance;
    return scan_lanes<Tiling, Combine, Distance * 2>(has_earlier ? Combine::apply(earlier, value) : value);
  }
}

/// Scans the places that a warp has of a line, and returns their total.
template <class Tiling, class Combine, class Value>
TILEFLY_DEVICE_INLINE Value scan_in_warp(Value* values) {
  const int last_lane = thread_index() | ((Tiling::warp_rows - 1) * Tiling::columns);
  Value carry{};
  TILEFLY_UNROLL
  for (int item = 0; item < Tiling::items; ++item) {
    const Value value = scan_lanes<Tiling, Combine>(values[item]);
    const Value total = Tiling::warp_rows == 1 ? value : value_in_lane(value, last_lane);
    values[item] = item == 0 ? value : Combine::apply(carry, value);
    carry = item == 0 ? total : Combine::apply(carry, total);
  }
  return carry;
}

/// All that precedes a warp's places. Shared memory has a value for each thread, and for each column of each
/// level.
template <class Tiling, class Combine, class Value, class Index>
TILEFLY_DEVICE_INLINE Value before_warp(const StepArguments& arguments, Value own_total, Index set,
                                        Index tile, Value* shared) {
  constexpr int warps = Tiling::rows / Tiling::warp_rows;
  const int own_warp = Tiling::row() / Tiling::warp_rows;
  shared[thread_index()] = own_total;
  sync_block();
  auto before = Combine::template identity<Value>();
  Value total = before;
  TILEFLY_UNROLL
  for (int warp = 0; warp < warps; ++warp) {
    if (warp == own_warp) before = total;
    total = Combine::apply(total, shared[thread_index() + (warp - own_warp) * warp_lanes]);
  }
  if constexpr (Tiling::levels > 0) {
    // The levels are polled at once, each by a warp, since each poll costs a trip to L2.
    const ScanTree<Tiling, Combine, Value> tree(arguments, set, tile);
    Value* const by_level = shared + step_threads + Tiling::column();
    if (own_warp == warps - 1) {
      if (tile + 1 < Tiling::tiles) tree.post(total);
    } else {
      TILEFLY_KEEP_LOOP
      for (int level = own_warp; level < Tiling::levels; level += warps - 1) {
        const Value earlier = tree.earlier_in_group(level);
        if (tree.lane_row() == 0) by_level[level * Tiling::columns] = earlier;
      }
    }
    sync_block();
    TILEFLY_UNROLL
    for (int level = 0; level < Tiling::levels; ++level) {
      before = Combine::apply(by_level[level * Tiling::columns], before);
    }
  }
  return before;
}

template <class Tiling>
TILEFLY_DEVICE_INLINE unsigned draw_scan_ticket(const StepArguments& arguments) {
  if constexpr (Tiling::levels == 0) return block_index();
  auto* const ticket = reinterpret_cast<unsigned*>(shared_memory());
  if (thread_index() == 0) *ticket = atomic_add(scratch_at<unsigned>(arguments, 0), 1U);
  sync_block();
  return *ticket;
}

template <class Tiling, class Combine, class Load, class Index, class Value>
TILEFLY_DEVICE_INLINE void load_tile(const StepArguments& arguments, Index first_set, Index first,
                                     Value (*values)[Tiling::items]) {
  constexpr bool tiles_are_whole = Tiling::length % (Tiling::rows * Tiling::items) == 0;
  TILEFLY_UNROLL
  for (int repeat = 0; repeat < Tiling::repeats; ++repeat) {
    const Index line = Tiling::template line_in<Tiling::repeats>(first_set + repeat).number;
    TILEFLY_UNROLL
    for (int item = 0; item < Tiling::items; ++item) {
      // What lies past the end reaches no result, so any value will do there.
      Index place = first + item * Tiling::warp_rows;
      if (!tiles_are_whole && place >= Tiling::length) place = Tiling::length - 1;
      // An exclusive scan is the inclusive one of the line moved up by one.
      const bool is_first = Tiling::is_exclusive && item == 0 && place == 0;
      if (Tiling::is_exclusive && !is_first) --place;
      const Value value = Load::load(arguments.bindings, line, place);
      values[repeat][item] = is_first ? Combine::template identity<Value>() : value;
    }
  }
}

/// `Tiling` is a LineLayout with more constants. A thread takes `items` places of each of `repeats` lines. A
/// warp's places are consecutive. If a line has several warps there are no repeats, and each warp is full.
template <class Tiling, class Combine, class Load, class Store>
TILEFLY_DEVICE_INLINE void scan_lines(const StepArguments& arguments) {
  using Index = typename Tiling::Index;
  using Value = typename Load::Value;
  constexpr int repeats = Tiling::repeats;
  constexpr int items = Tiling::items;
  constexpr int step = Tiling::warp_rows;
  constexpr Index tile_length = Tiling::rows * items;
  constexpr bool tiles_are_whole = Tiling::length % tile_length == 0;
  constexpr Index across = Tiling::template blocks_across<repeats>;

  // Other lines come first, which gives a tile's predecessor time to finish.
  const unsigned ticket = draw_scan_ticket<Tiling>(arguments);
  const Index tile = Tiling::tiles > 1 ? ticket / across : 0;
  const Index first_set = (ticket - tile * across) * repeats;
  const Index first = tile * tile_length + Tiling::row() / step * step * items + Tiling::row() % step;

  // The test always holds. Its branch ends the basic block, or ptxas would wait for some of the
  // loads before it issued the rest.
  Value values[repeats][items]{};
  if (ticket < across * Tiling::tiles) load_tile<Tiling, Combine, Load>(arguments, first_set, first, values);

  TILEFLY_UNROLL
  for (int repeat = 0; repeat < repeats; ++repeat) {
    [[maybe_unused]] const Value total = scan_in_warp<Tiling, Combine>(values[repeat]);
    if constexpr (Tiling::rows > step) {
      Value* const after_ticket = reinterpret_cast<Value*>(shared_memory()) + sizeof ticket;
      const Value before = before_warp<Tiling, Combine>(arguments, total, first_set, tile, after_ticket);
      TILEFLY_UNROLL
      for (Value& value : values[repeat]) value = Combine::apply(before, value);
    }
  }

  TILEFLY_UNROLL
  for (int repeat = 0; repeat < repeats; ++repeat) {
    const auto line = Tiling::template line_in<repeats>(first_set + repeat);
    if (!line.exists) continue;
    const auto store = [&](bool is_whole) {
      TILEFLY_UNROLL
      for (int item = 0; item < items; ++item) {
        const Index place = first + item * step;
        if (is_whole || place < Tiling::length) {
          Store::store(arguments.bindings, values[repeat][item], line.number, place);
        }
      }
    };
    // Whatever the stores read can be read at once only where no tests stand between them.
    if (tiles_are_whole || tile + 1 < Tiling::tiles) {
      store(true);
    } else {
      store(false);
    }
  }
}

}  // namespace tilefly::kernels
