// One pass over one tile: an optional copy in, the sweeps, an optional copy out.
#pragma once

#include "kernels/fft/stage.cuh"

namespace tilefly::kernels {

/// Copies a tile with neighbouring threads on neighbouring elements.
template <class Element, int Threads, TileDimensions Elements, Space From, Space To, bool Aligned>
TILEFLY_DEVICE_INLINE void copy_tile(const char* from, char* to, int ragged_limit) {
  constexpr auto count = static_cast<int>(total_extent(Elements));
  constexpr int rounds = (count + Threads - 1) / Threads;
  // Usually it is the slowest dimension that overhangs, and that only ends the copy early.
  constexpr Dimension slowest = Elements.at[Elements.count - 1];
  constexpr bool has_holes = is_ragged(Elements) && slowest.ragged == 0;
  constexpr auto slices = static_cast<int>(slowest.extent);
  const int end = slowest.ragged != 0 && ragged_limit < slices ? ragged_limit * (count / slices) : count;

  const auto for_each = [&](auto work) {
    TILEFLY_UNROLL
    for (int round = 0; round < rounds; ++round) {
      const int number = thread_index() + round * Threads;
      const auto place = locate<Elements>(static_cast<unsigned>(number));
      const bool exists = (slowest.ragged == 0 && (round + 1) * Threads <= count) || number < end;
      if (exists && (!has_holes || place.ragged < ragged_limit)) work(round, place.in, place.out);
    }
  };

  Element values[rounds]{};
  for_each([&](int round, Int64 in, Int64 /*out*/) {
    values[round] = load_element<From, Aligned>(reinterpret_cast<const Element*>(from) + in);
  });
  for_each([&](int round, Int64 /*in*/, Int64 out) {
    store_element<To, Aligned>(reinterpret_cast<Element*>(to) + out, values[round]);
  });
}

template <class Real, int Threads, Pass Shape, int SweepNumber = 0, int StageNumber = 0>
TILEFLY_DEVICE_INLINE void run_stages(Tile<Real> tile) {
  constexpr Sweep sweep = Shape.sweeps[SweepNumber];
  Stage<Real, Threads, sweep, StageNumber>::run(tile);
  tile.gate = nullptr;
  if constexpr (StageNumber + 1 < stage_count(sweep)) {
    sync_block();
    run_stages<Real, Threads, Shape, SweepNumber, StageNumber + 1>(tile);
  } else if constexpr (SweepNumber + 1 < Shape.sweep_count) {
    sync_block();
    run_stages<Real, Threads, Shape, SweepNumber + 1, 0>(tile);
  }
}

/// Where a pass finds its item, and where it leaves it.
struct Ends {
  const char* source;
  char* sink;
  const unsigned* gate = nullptr;
  unsigned gate_value = 0;
};

template <class Real, int Threads, Pass Shape>
TILEFLY_DEVICE_INLINE void run_pass(const FftArguments<Real>& arguments, Ends ends, unsigned tile_number,
                                    Int64 ragged_length) {
  constexpr int most_lines = 1 << 30;
  const Location<Int64> place = locate<Shape.tiles, Int64>(tile_number);
  const Int64 lines_left = ragged_length - place.ragged;
  const Tile<Real> tile{.source = ends.source + place.in,
                        .sink = ends.sink + place.out,
                        .tables = arguments.tables,
                        .position = place.position,
                        .ragged_limit = lines_left < most_lines ? static_cast<int>(lines_left) : most_lines,
                        .input_sign = arguments.input_sign,
                        .scale = arguments.scale,
                        .gate = ends.gate,
                        .gate_value = ends.gate_value};

  if constexpr (Shape.load.elements.count > 0) {
    using Element = ElementOf<Real, Shape.sweeps[0].source.step>;
    by_alignment<Element, Shape.load.space>(tile.source, [&](auto aligned) {
      copy_tile<Element, Threads, Shape.load.elements, Shape.load.space, Space::shared, decltype(aligned)::value>(
          tile.source, shared_memory(), tile.ragged_limit);
    });
    sync_block();
  }
  run_stages<Real, Threads, Shape>(tile);
  if constexpr (Shape.store.elements.count > 0) {
    using Element = ElementOf<Real, Shape.sweeps[Shape.sweep_count - 1].sink.step>;
    sync_block();
    by_alignment<Element, Shape.store.space>(tile.sink, [&](auto aligned) {
      copy_tile<Element, Threads, Shape.store.elements, Space::shared, Shape.store.space, decltype(aligned)::value>(
          shared_memory(), tile.sink, tile.ragged_limit);
    });
  }
}

}  // namespace tilefly::kernels
