// One stage of a reduction. A block combines a part of each of its lines, in an order that the shape fixes.
// If a line has several parts, the next stage takes their results as its lines. A place is an index along a
// line.
//
// A source has a `State`, the `Combine` of two, and `State get(arguments, line, place)`. A sink has
// `put(arguments, state, line, part)`.
#pragma once

#include "kernels/graph/combine.cuh"
#include "kernels/graph/lines.cuh"

namespace tilefly::kernels {

template <class Value, class Index>
struct IndexedValue {
  Value value;
  Index place;
};

/// The first NaN, or else the first of the least or the greatest values.
template <class Extreme, bool IsGreatest>
struct FirstExtreme {
  template <class State>
  static TILEFLY_INLINE State identity() {
    return {Extreme::template identity<decltype(State::value)>(), ~decltype(State::place){0}};
  }

  template <class State>
  static TILEFLY_INLINE State apply(State left, State right) {
    // NOLINTBEGIN(misc-redundant-expression): true only of NaN
    const bool left_is_nan = left.value != left.value;
    const bool right_is_nan = right.value != right.value;
    // NOLINTEND(misc-redundant-expression)
    const bool is_beyond = IsGreatest ? left.value < right.value : right.value < left.value;
    const bool is_earlier = right.place < left.place;
    // Without short-circuiting, which would become branches between the loads.
    const bool right_wins =
        is_beyond | (right_is_nan & (!left_is_nan | is_earlier)) | ((left.value == right.value) & is_earlier);
    return {right_wins ? right.value : left.value, right_wins ? right.place : left.place};
  }
};

using FirstMinimum = FirstExtreme<Minimum, false>;
using FirstMaximum = FirstExtreme<Maximum, true>;

template <class Load, class CombineType>
struct LoadedValues {
  using State = typename Load::Value;
  using Combine = CombineType;

  template <class Index>
  static TILEFLY_DEVICE_INLINE State get(const StepArguments& arguments, Index line, Index place) {
    return Load::load(arguments.bindings, line, place);
  }
};

template <class Load, class CombineType, class Index>
struct LoadedIndexedValues {
  using State = IndexedValue<typename Load::Value, Index>;
  using Combine = CombineType;

  static TILEFLY_DEVICE_INLINE State get(const StepArguments& arguments, Index line, Index place) {
    return {Load::load(arguments.bindings, line, place), place};
  }
};

/// Dense lines in scratch memory: the sink of one stage, and the source of the next.
template <class Lines, class StateType, class CombineType, Uint64 Offset, Uint64 Length>
struct Partials {
  using State = StateType;
  using Combine = CombineType;
  using Index = typename Lines::Index;

  static TILEFLY_DEVICE_INLINE State get(const StepArguments& arguments, Index line, Index place) {
    return scratch_at<State>(arguments, Offset)[dense_place<Lines>(line, place, Length)];
  }

  static TILEFLY_DEVICE_INLINE void put(const StepArguments& arguments, State state, Index line, Index part) {
    scratch_at<State>(arguments, Offset)[dense_place<Lines>(line, part, Length)] = state;
  }
};

template <class Store>
struct StoredResults {
  template <class Index>
  static TILEFLY_DEVICE_INLINE void put(const StepArguments& arguments, typename Store::Value value,
                                        Index line, Index /*part*/) {
    Store::store(arguments.bindings, value, line);
  }

  template <class Value, class Place, class Index>
  static TILEFLY_DEVICE_INLINE void put(const StepArguments& arguments, IndexedValue<Value, Place> winner,
                                        Index line, Index /*part*/) {
    Store::store(arguments.bindings, static_cast<Int64>(winner.place), line);
  }
};

/// Of `Count` places, `Step` apart. Those from `end` on are left out, unless `IsWhole` says there are none.
template <class Source, int Count, int Step, bool IsWhole, class Index>
TILEFLY_DEVICE_INLINE typename Source::State combine_batch(const StepArguments& arguments, Index line,
                                                           Index first, Index end) {
  using State = typename Source::State;
  using Combine = typename Source::Combine;
  State states[Count];
  TILEFLY_UNROLL
  for (int item = 0; item < Count; ++item) {
    const Index place = first + item * Step;
    const bool exists = IsWhole || place < end;
    const State state = Source::get(arguments, line, exists ? place : end - 1);
    states[item] = exists ? state : Combine::template identity<State>();
  }
  return combine_all<Combine, Count>(states);
}

/// Leaves each line's result in its first row. Shared memory has a state for each thread.
template <class Lines, class Combine, class State>
TILEFLY_DEVICE_INLINE State combine_rows(State state, State* shared) {
  state = combine_lanes<Combine, Lines::columns, Lines::warp_rows>(state);
  constexpr int warps = Lines::rows / Lines::warp_rows;
  if constexpr (warps > 1) {
    shared[thread_index()] = state;
    sync_block();
    if (Lines::row() == 0) {
      State states[warps];
      TILEFLY_UNROLL
      for (int warp = 0; warp < warps; ++warp) {
        states[warp] = shared[thread_index() + warp * Lines::columns * Lines::warp_rows];
      }
      state = combine_all<Combine, warps>(states);
    }
  }
  return state;
}

/// `Tiling` is a LineLayout with more constants. A thread takes `repeats` lines, and of each `batches` times
/// `items` places.
template <class Tiling, class Source, class Sink>
TILEFLY_DEVICE_INLINE void reduce_lines(const StepArguments& arguments) {
  using Index = typename Tiling::Index;
  using State = typename Source::State;
  using Combine = typename Source::Combine;
  constexpr int repeats = Tiling::repeats;
  constexpr Index batch_length = Tiling::rows * Tiling::items;
  constexpr Index part_length = batch_length * Tiling::batches;
  constexpr Index across = Tiling::template blocks_across<repeats>;
  const Index part = part_length < Tiling::length ? block_index() / across : 0;
  const Index first_set = (block_index() - part * across) * repeats;

  State states[repeats];
  TILEFLY_UNROLL
  for (int repeat = 0; repeat < repeats; ++repeat) {
    const Index line = Tiling::template line_in<repeats>(first_set + repeat).number;
    states[repeat] = Combine::template identity<State>();
    TILEFLY_KEEP_LOOP
    for (int batch = 0; batch < Tiling::batches; ++batch) {
      const Index first = part * part_length + batch * batch_length;
      if (batch > 0 && first >= Tiling::length) break;
      const State state =
          combine_batch<Source, Tiling::items, Tiling::rows, Tiling::length % batch_length == 0>(
              arguments, line, first + Tiling::row(), Tiling::length);
      states[repeat] = Tiling::batches == 1 ? state : Combine::apply(states[repeat], state);
    }
  }

  auto* const shared = reinterpret_cast<State*>(shared_memory());
  TILEFLY_UNROLL
  for (int repeat = 0; repeat < repeats; ++repeat) {
    states[repeat] = combine_rows<Tiling, Combine>(states[repeat], shared + repeat * step_threads);
  }
  if (Tiling::row() != 0) return;
  TILEFLY_UNROLL
  for (int repeat = 0; repeat < repeats; ++repeat) {
    const auto line = Tiling::template line_in<repeats>(first_set + repeat);
    if (line.exists) Sink::put(arguments, states[repeat], line.number, part);
  }
}

}  // namespace tilefly::kernels
