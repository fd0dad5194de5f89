// The FFT kernel: one pass, or several joined so that the data makes a single trip to device memory.
#pragma once

#include "kernels/common/tickets.cuh"
#include "kernels/fft/pass.cuh"

namespace tilefly::kernels {

/// The kernel's own input and output for one of a launch's items.
template <class Real, GridDimensions Items>
TILEFLY_DEVICE_INLINE Ends ends_of(const FftArguments<Real>& arguments, unsigned item) {
  const Location<Int64> place = locate<Items, Int64>(arguments.first_item + item);
  return {arguments.in + place.in, arguments.out + place.out,
          position_of<Items>(arguments.first_item + item)};
}

/// How much of its ragged loop a pass has from the start of an item on.
template <class Real, GridDimensions Items>
TILEFLY_DEVICE_INLINE Int64 ragged_length_of(const FftArguments<Real>& arguments, int pass, unsigned item) {
  return arguments.ragged_length[pass] - locate<Items, Int64>(arguments.first_item + item).ragged;
}

/// A cluster holds a whole item. The first pass sends its results straight to the blocks that make the
/// second, and each of those starts once it has counted all its bytes.
template <class Real, FftShape Shape>
TILEFLY_DEVICE_INLINE void join_in_cluster(const FftArguments<Real>& arguments) {
  constexpr auto blocks = static_cast<unsigned>(total_extent(Shape.passes[0].tiles));
  constexpr Access sent = Shape.passes[0].transforms[Shape.passes[0].transform_count - 1].sink;
  const unsigned number = block_index() / blocks;
  const unsigned rank = block_index() % blocks;
  const Ends item = ends_of<Real, Shape.items>(arguments, number);
  const Int64 first_length = ragged_length_of<Real, Shape.items>(arguments, 0, number);
  const Int64 second_length = ragged_length_of<Real, Shape.items>(arguments, 1, number);
  if (thread_index() == 0) {
    const int indices = rank + 1 < blocks ? sent.cluster_width : Shape.last_cluster_width;
    constexpr Int64 slice = Shape.items.at[0].ragged;
    const auto columns = static_cast<int>(slice == 0 ? 1 : (first_length < slice ? first_length : slice));
    initialize_barrier(cluster_barrier<sent>(), 1);
    arrive_expecting(cluster_barrier<sent>(), indices * columns * Shape.cluster_index_bytes);
  }
  run_pass<Real, Shape.threads, Shape.passes[0]>(arguments, {item.source, shared_memory(), item.segment},
                                                 rank, first_length);
  wait_for_phase(cluster_barrier<sent>(), 0);
  run_pass<Real, Shape.threads, Shape.passes[1]>(arguments, {shared_memory(), item.sink, item.segment}, rank,
                                                 second_length);
}

TILEFLY_INLINE constexpr unsigned tiles_of(const FftShape& shape, int pass) {
  return static_cast<unsigned>(total_extent(shape.passes[pass].tiles));
}

/// How many blocks the passes before `end` get in each turn.
TILEFLY_INLINE constexpr unsigned blocks_per_turn(const FftShape& shape, int end) {
  const auto chunks = static_cast<unsigned>(shape.chunks);
  unsigned blocks = 0;
  for (int pass = 0; pass < end; ++pass) blocks += (tiles_of(shape, pass) + chunks - 1) / chunks;
  return blocks;
}

/// What a tile has read from a ring is dead, but L2 would keep it, and later write it back to device
/// memory. This discards the cache lines that the tile shares with no other.
template <int Threads, Pass Shape>
TILEFLY_DEVICE_INLINE void discard_tile(const char* item, unsigned tile, Int64 ragged_length) {
  constexpr unsigned per_run = Shape.ring_run / cache_line_bytes;
  constexpr unsigned count = per_run * total_extent(Shape.ring_runs);
  const Location<Int64> place = locate<Shape.tiles, Int64>(tile);
  if (place.ragged + ragged_extent(Shape.transforms[0].lines) > ragged_length) return;
  TILEFLY_KEEP_LOOP
  for (unsigned number = thread_index(); number < count; number += Threads) {
    const char* const run = item + place.in + locate<Shape.ring_runs>(small_quotient<per_run>(number)).in;
    const Int64 start = (-reinterpret_cast<Uint64>(run) % cache_line_bytes) +
                        small_remainder<per_run>(number) * cache_line_bytes;
    if (start + cache_line_bytes <= Shape.ring_run) discard_line(run + start);
  }
}

/// Runs one tile of pass `Number`, once the pass before has finished with the item.
template <class Real, FftShape Shape, int Number>
TILEFLY_DEVICE_INLINE void run_joined_tile(const FftArguments<Real>& arguments, unsigned item,
                                           unsigned tile) {
  constexpr int last = Shape.pass_count - 1;
  constexpr bool has_ring = Shape.ring_pitch != 0;
  Ends ends = ends_of<Real, Shape.items>(arguments, item);
  char* middle = ends.sink;
  if constexpr (has_ring) middle = arguments.ring + item % arguments.ring_slots * Shape.ring_pitch;
  unsigned* counters = arguments.counters + (item + Int64{1}) * counters_per_item;

  if constexpr (Number > 0) ends.source = middle;
  if constexpr (Number < last) ends.sink = middle;
  if constexpr (Number > 0) {
    constexpr unsigned awaited = tiles_of(Shape, Number - 1);
    if (thread_index() == 0) wait_for_counter(counters + Number - 1, awaited);
    sync_block();
  } else if (has_ring && item >= arguments.ring_slots) {
    constexpr unsigned awaited = tiles_of(Shape, last);
    ends.gate = counters - Int64{arguments.ring_slots} * counters_per_item + last;
    ends.gate_value = awaited;
  }
  // The last slice of a loop may end before the tile starts.
  const Int64 ragged_length = ragged_length_of<Real, Shape.items>(arguments, Number, item);
  if (!is_ragged(Shape.items) || locate<Shape.passes[Number].tiles, Int64>(tile).ragged < ragged_length)
    run_pass<Real, Shape.threads, Shape.passes[Number]>(arguments, ends, tile, ragged_length);
  constexpr bool discards = Shape.passes[Number].ring_run != 0;
  if constexpr (discards) {
    sync_block();
    discard_tile<Shape.threads, Shape.passes[Number]>(middle, tile, ragged_length);
  }
  if constexpr (Number < last || discards) {
    sync_block();
    if (thread_index() == 0) signal_counter(counters + Number);
  } else if constexpr (has_ring) {
    sync_block();
    if (thread_index() == 0) atomic_add(counters + Number, 1);  // It only read the ring, so needs no fence.
  }
}

/// The passes take turns, a chunk of tiles each, with each pass `lag` chunks behind the one before: far
/// enough that it seldom waits, near enough that it meets its data in L2. A block waits only for lower
/// tickets, and those are running or done.
template <class Real, FftShape Shape, int Number = 0>
TILEFLY_DEVICE_INLINE void join_through_l2(const FftArguments<Real>& arguments, unsigned ticket) {
  constexpr unsigned per_turn = blocks_per_turn(Shape, Shape.pass_count);
  constexpr unsigned first = blocks_per_turn(Shape, Number);
  constexpr unsigned end = blocks_per_turn(Shape, Number + 1);
  constexpr unsigned tiles = tiles_of(Shape, Number);
  constexpr unsigned chunks = Shape.chunks;
  const unsigned turn = ticket / per_turn;
  const unsigned slot = ticket % per_turn;
  if (slot < end) {
    const unsigned chunk = turn - Number * arguments.lag;
    const unsigned tile = chunk % chunks * (end - first) + slot - first;
    if (turn >= Number * arguments.lag && chunk / chunks < arguments.item_count && tile < tiles) {
      run_joined_tile<Real, Shape, Number>(arguments, chunk / chunks, tile);
    }
  } else if constexpr (Number + 1 < Shape.pass_count) {
    join_through_l2<Real, Shape, Number + 1>(arguments, ticket);
  }
}

template <class Real, FftShape Shape>
TILEFLY_DEVICE_INLINE void fft(const FftArguments<Real>& arguments) {
  // Letting the next launch in at once (overlap_launches) is up to 30% slower on small grids.
  wait_for_predecessor();
  if constexpr (Shape.join == Join::cluster) {
    join_in_cluster<Real, Shape>(arguments);
  } else if constexpr (Shape.join == Join::through_l2) {
    join_through_l2<Real, Shape>(arguments, draw_ticket(arguments.counters));
  } else if constexpr (Shape.items.count > 0) {
    constexpr unsigned tiles = tiles_of(Shape, 0);
    run_pass<Real, Shape.threads, Shape.passes[0]>(
        arguments, ends_of<Real, Shape.items>(arguments, block_index() / tiles), block_index() % tiles,
        arguments.ragged_length[0]);
  } else {
    run_pass<Real, Shape.threads, Shape.passes[0]>(arguments, {arguments.in, arguments.out}, block_index(),
                                                   arguments.ragged_length[0]);
  }
}

}  // namespace tilefly::kernels
