// Segmented reductions. Segments are runs of a line, whose lengths only the device knows. Reductions first
// summarise each whole chunk of a line, then each chunk of those summaries, and so on. A segment takes its
// ragged ends from each level and the rest from those above, so even the longest costs its threads only a few
// chunks.
#pragma once

#include "kernels/graph/reduce.cuh"

namespace tilefly::kernels {

/// The first `Chunks` chunks of each of a source's lines as lines of their own, in the order of dense_place.
template <class Lines, class Source, Uint64 Chunks>
struct ChunksOf {
  using State = typename Source::State;
  using Combine = typename Source::Combine;
  using Index = typename Lines::Index;

  static TILEFLY_DEVICE_INLINE State get(const StepArguments& arguments, Index line, Index place) {
    const auto chunk = line_and_place<Lines>(line, Chunks);
    return Source::get(arguments, chunk.line, chunk.place * Lines::length + place);
  }
};

/// The thread's share of some places of a level.
template <class Tiling, class Level, class Index>
TILEFLY_DEVICE_INLINE typename Level::State combine_places(const StepArguments& arguments, Index line,
                                                           Index begin, Index end) {
  using Combine = typename Level::Combine;
  auto state = Combine::template identity<typename Level::State>();
  TILEFLY_KEEP_LOOP
  for (Index first = begin + Tiling::row(); first < end; first += Tiling::rows * Tiling::items) {
    state = Combine::apply(
        state, combine_batch<Level, Tiling::items, Tiling::rows, false>(arguments, line, first, end));
  }
  return state;
}

template <class Tiling, class Level, class... Higher, class Index>
TILEFLY_DEVICE_INLINE typename Level::State combine_span(const StepArguments& arguments, Index line,
                                                         Index begin, Index end) {
  if constexpr (sizeof...(Higher) > 0) {
    constexpr Index chunk = Tiling::chunk;
    if (end - begin > Tiling::longest_direct) {
      const Index first_chunk = (begin + chunk - 1) / chunk;
      const Index end_chunk = end / chunk;
      const typename Level::State pieces[] = {
          combine_places<Tiling, Level>(arguments, line, begin, first_chunk * chunk),
          combine_span<Tiling, Higher...>(arguments, line, first_chunk, end_chunk),
          combine_places<Tiling, Level>(arguments, line, end_chunk * chunk, end)};
      return combine_all<typename Level::Combine, 3>(pieces);
    }
  }
  return combine_places<Tiling, Level>(arguments, line, begin, end);
}

template <class Index>
struct SegmentEnds {
  Index begin;
  Index end;  ///< Never before `begin`.
};

template <class Offsets, Uint64 Length, class Index>
TILEFLY_DEVICE_INLINE SegmentEnds<Index> ends_of(const StepArguments& arguments, Index segment) {
  const auto clamped = [&](Index entry, Int64 least) {
    const Int64 offset = Offsets::load(arguments.bindings, entry);
    return offset < least ? least
                          : (static_cast<Uint64>(offset) > Length ? static_cast<Int64>(Length) : offset);
  };
  const Int64 begin = clamped(segment, 0);
  return {static_cast<Index>(begin), static_cast<Index>(clamped(segment + 1, begin))};
}

/// Sets the first word of scratch memory if any segment needs the summaries.
template <class Tiling, class Offsets>
TILEFLY_DEVICE_INLINE void find_long_segments(const StepArguments& arguments) {
  using Index = typename Tiling::Index;
  bool has_long = false;
  TILEFLY_UNROLL_BY_FOUR
  for (Index segment = static_cast<Index>(block_index()) * step_threads + thread_index();
       segment < Tiling::segments; segment += static_cast<Index>(block_count()) * step_threads) {
    const auto ends = ends_of<Offsets, Tiling::length>(arguments, segment);
    has_long |= ends.end - ends.begin > Tiling::longest_direct;
  }
  if (count_in_block(has_long) > 0 && thread_index() == 0) atomic_or(scratch_at<unsigned>(arguments, 0), 1);
}

template <class Tiling, class Source, Uint64 Chunks, Uint64 Offset>
TILEFLY_DEVICE_INLINE void summarise_chunks(const StepArguments& arguments) {
  if (*scratch_at<unsigned>(arguments, 0) == 0) return;
  using Sink = Partials<Tiling, typename Source::State, typename Source::Combine, Offset, 1>;
  reduce_lines<Tiling, ChunksOf<Tiling, Source, Chunks>, Sink>(arguments);
}

/// The lines of `Tiling` are the segments of all lines, in the order of dense_place. Its rows fit in a warp.
template <class Tiling, class Offsets, class Store, class Level, class... Higher>
TILEFLY_DEVICE_INLINE void reduce_segments(const StepArguments& arguments) {
  const auto own = Tiling::line_in(block_index());
  const auto segment = line_and_place<Tiling>(own.number, Tiling::segments);
  const auto ends = ends_of<Offsets, Tiling::length>(arguments, segment.place);
  const auto state = combine_lanes<typename Level::Combine, Tiling::columns, Tiling::rows>(
      combine_span<Tiling, Level, Higher...>(arguments, segment.line, ends.begin, ends.end));
  if (own.exists && Tiling::row() == 0) Store::store(arguments.bindings, state, segment.line, segment.place);
}

}  // namespace tilefly::kernels
