// An array as lines along the axes that are reduced or scanned, and how threads map to them. A place is
// an index along a line.
#pragma once

#include "kernels/graph/scratch.cuh"
#include "kernels/graph/words.cuh"

namespace tilefly::kernels {

/// Runs of `Inner` lines lie side by side in memory. Neighbouring threads take `Columns` lines, the next
/// `Rows` such groups take neighbouring places along the same lines, and the rest of a block takes other
/// lines. Both numbers are powers of two.
template <class IndexType, Uint64 Count, Uint64 Inner, Uint64 Length, int Columns, int Rows>
struct LineLayout {
  using Index = IndexType;
  static constexpr Index count = Count;
  static constexpr Index inner = Inner;
  static constexpr Index length = Length;
  static constexpr int columns = Columns;
  static constexpr int rows = Rows;

  /// The rows that one warp has.
  static constexpr int warp_rows =
      Columns >= warp_lanes ? 1 : (Columns * Rows > warp_lanes ? warp_lanes / Columns : Rows);
  static constexpr int lines_per_block = step_threads / Rows;
  /// A run that is narrower than the columns leaves some of them idle.
  static constexpr Index slots = Inner < Columns ? Count / Inner * Columns : Count;

  struct Line {
    Index number;  ///< That of some line that exists.
    bool exists;
  };

  static TILEFLY_DEVICE_INLINE int column() { return static_cast<unsigned>(thread_index()) % Columns; }
  static TILEFLY_DEVICE_INLINE int row() { return static_cast<unsigned>(thread_index()) / Columns % Rows; }

  /// The thread's line in a set of `lines_per_block`. Blocks take sets in multiples of `Repeats`.
  template <int Repeats = 1>
  static TILEFLY_DEVICE_INLINE Line line_in(Index set) {
    const unsigned group = static_cast<unsigned>(thread_index()) / (Columns * Rows);
    const Index slot = set * lines_per_block + group * Columns + column();
    const Index number = Inner < Columns ? slot / Columns * inner + column() : slot;
    const bool exists = (slots % (lines_per_block * Repeats) == 0 || slot < slots) &&
                        (Inner >= Columns || static_cast<Index>(column()) < inner);
    return {exists ? number : count - 1, exists};
  }

  /// How many blocks cover all lines once.
  template <int Repeats = 1>
  static constexpr Index blocks_across = (slots - 1) / (lines_per_block * Repeats) + 1;
};

/// The offset of an element in a dense array of lines of this length.
template <class Lines>
TILEFLY_INLINE typename Lines::Index dense_place(typename Lines::Index line, typename Lines::Index place,
                                                 typename Lines::Index length) {
  return (line / Lines::inner * length + place) * Lines::inner + line % Lines::inner;
}

template <class Index>
struct LineAndPlace {
  Index line;
  Index place;
};

/// The inverse of dense_place.
template <class Lines, class Index = typename Lines::Index>
TILEFLY_INLINE LineAndPlace<Index> line_and_place(Index dense, Uint64 length) {
  const Index row = dense / Lines::inner;
  const auto rows = static_cast<Index>(length);
  return {row / rows * Lines::inner + dense % Lines::inner, row % rows};
}

/// As a balanced tree, which rounds less than a chain, and waits less.
template <class Combine, int Count, class Value>
TILEFLY_DEVICE_INLINE Value combine_all(const Value* values) {
  if constexpr (Count == 1) {
    return values[0];
  } else {
    return Combine::apply(combine_all<Combine, Count / 2>(values),
                          combine_all<Combine, Count - Count / 2>(values + Count / 2));
  }
}

/// Over `Rows` lanes that are `Distance` apart. The result is that of the first of them.
template <class Combine, int Distance, int Rows, class Value>
TILEFLY_DEVICE_INLINE Value combine_lanes(Value value) {
  if constexpr (Rows == 1) {
    return value;
  } else {
    const Value other = value_in_lane(value, thread_index() ^ Distance);
    return combine_lanes<Combine, Distance * 2, Rows / 2>(Combine::apply(value, other));
  }
}

}  // namespace tilefly::kernels
