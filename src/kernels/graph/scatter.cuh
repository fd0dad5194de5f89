// A scatter. One or two passes over the values accumulate them in a tally for each destination, and a pass
// over the result reads the tallies. All functions take a row-major index.
#pragma once

#include "kernels/graph/access.cuh"
#include "kernels/graph/tallies.cuh"

namespace tilefly::kernels {

/// The values are Outer x Entries x Inner, with an index for each entry, and the result is Outer x Length x
/// Inner. A thread takes `Items` elements at once.
template <class IndexType, Uint64 Outer, Uint64 Entries, Uint64 Length, Uint64 Inner, int Items>
struct ScatterShape {
  using Index = IndexType;
  static constexpr Index entries = Entries;
  static constexpr Index length = Length;
  static constexpr Index inner = Inner;
  static constexpr Index values = Outer * Entries * Inner;
  static constexpr Index destinations = Outer * Length * Inner;
  static constexpr int items = Items;

  static TILEFLY_DEVICE_INLINE Index first_element() {
    return static_cast<Index>(block_index()) * (step_threads * Items) + thread_index();
  }
};

/// With `IsPrivate`, a block tallies in shared memory first, which avoids contention if there are few
/// destinations.
template <class Shape, class Tally, class Values, class Indices, bool IsPrivate>
TILEFLY_DEVICE_INLINE void tally_values(const StepArguments& arguments) {
  using Index = typename Shape::Index;
  using Word = typename Tally::Word;
  constexpr int private_words = IsPrivate ? Shape::destinations * Tally::count : 0;
  Word* const tallies = IsPrivate ? reinterpret_cast<Word*>(shared_memory()) : Tally::words_of(arguments, 0);
  for (int word = thread_index(); word < private_words; word += step_threads) tallies[word] = 0;
  if (IsPrivate) sync_block();

  const Index stride = static_cast<Index>(block_count()) * (step_threads * Shape::items);
  TILEFLY_KEEP_LOOP
  for (Index first = Shape::first_element(); first < Shape::values; first += stride) {
    Word words[Shape::items][Tally::count];
    Index destinations[Shape::items];
    bool lands[Shape::items];
    TILEFLY_UNROLL
    for (int item = 0; item < Shape::items; ++item) {
      const bool exists = first + item * step_threads < Shape::values;
      const Index element = exists ? first + item * step_threads : first;
      const Index row = element / Shape::inner;
      const Found found = find_index<Shape::length>(Indices::load(arguments.bindings, row % Shape::entries));
      lands[item] = exists && found.exists;
      const auto landing = static_cast<Index>(found.place);
      destinations[item] =
          (row / Shape::entries * Shape::length + landing) * Shape::inner + element % Shape::inner;
      Tally::encode(arguments, Values::load(arguments.bindings, element), destinations[item], words[item]);
    }
    TILEFLY_UNROLL
    for (int item = 0; item < Shape::items; ++item) {
      Word* const tally = tallies + static_cast<Uint64>(destinations[item]) * Tally::count;
      TILEFLY_UNROLL
      for (int word = 0; word < Tally::count; ++word)
        Tally::merge(tally + word, lands[item] ? words[item][word] : 0);
    }
  }

  if (IsPrivate) sync_block();
  for (int word = thread_index(); word < private_words; word += step_threads) {
    Tally::merge(Tally::words_of(arguments, 0) + word, tallies[word]);
  }
}

/// In place of the values, to find the last entry with each index.
template <class Index>
struct CountFromOne {
  static TILEFLY_DEVICE_INLINE Index load(const Bindings& /*bindings*/, Index entry) { return entry + 1; }
};

/// Finishes from a tally of CountFromOne, which has one word for each index.
template <class Shape, class Values>
struct LastValue {
  using Index = typename Shape::Index;
  using Value = typename Values::Value;

  static TILEFLY_DEVICE_INLINE Value finish(const StepArguments& arguments, Value original,
                                            Index destination) {
    const Index row = destination / Shape::inner;
    const Index last = *Greatest<Index>::words_of(arguments, row % Shape::length);
    if (last == 0) return original;
    return Values::load(arguments.bindings, (row / Shape::length * Shape::entries + last - 1) * Shape::inner +
                                                destination % Shape::inner);
  }
};

template <class Shape, class Tally, class Load, class Store>
TILEFLY_DEVICE_INLINE void finish_scatter(const StepArguments& arguments) {
  using Index = typename Shape::Index;
  const Index first = Shape::first_element();
  typename Load::Value results[Shape::items];
  TILEFLY_UNROLL
  for (int item = 0; item < Shape::items; ++item) {
    const Index wanted = first + item * step_threads;
    const Index element = wanted < Shape::destinations ? wanted : 0;
    results[item] = Tally::finish(arguments, Load::load(arguments.bindings, element), element);
  }
  TILEFLY_UNROLL
  for (int item = 0; item < Shape::items; ++item) {
    const Index element = first + item * step_threads;
    if (element < Shape::destinations) Store::store(arguments.bindings, results[item], element);
  }
}

}  // namespace tilefly::kernels
