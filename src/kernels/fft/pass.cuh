// One pass over one tile: an optional copy in, the transforms, an optional copy out.
#pragma once

#include "kernels/fft/overlap_add.cuh"
#include "kernels/fft/stage.cuh"
#include "kernels/fft/tile_copy.cuh"

namespace tilefly::kernels {

template <class Real, int Threads, Pass Shape, int TransformNumber = 0, int StageNumber = 0>
TILEFLY_DEVICE_INLINE void run_stages(Tile<Real> tile) {
  constexpr AxisTransform transform = Shape.transforms[TransformNumber];
  Stage<Real, Threads, transform, StageNumber>::run(tile);
  tile.gate = nullptr;
  if (StageNumber + 1 == transform.digit_count && convolves(transform.core))
    tile.tables = tile.inverse_tables;
  if constexpr (StageNumber + 1 < stage_count(transform)) {
    sync_block();
    run_stages<Real, Threads, Shape, TransformNumber, StageNumber + 1>(tile);
  } else if constexpr (TransformNumber + 1 < Shape.transform_count) {
    sync_block();
    run_stages<Real, Threads, Shape, TransformNumber + 1, 0>(tile);
  }
}

/// Where a pass finds its item, and where it leaves it.
struct Ends {
  const char* source;
  char* sink;
  SegmentPosition segment{};
  const unsigned* gate = nullptr;
  unsigned gate_value = 0;
};

template <class Real, int Threads, Pass Shape>
TILEFLY_DEVICE_INLINE void run_pass(const FftArguments<Real>& arguments, Ends ends, unsigned tile_number,
                                    Int64 ragged_length) {
  constexpr int most_lines = 1 << 30;
  const Location<Int64> place = locate<Shape.tiles, Int64>(tile_number);
  const Int64 lines_left = ragged_length - place.ragged;
  const Tile<Real> tile{.arguments = &arguments,
                        .source = ends.source + place.in,
                        .sink = ends.sink + place.out,
                        .tables = arguments.tables,
                        .inverse_tables = arguments.inverse_tables,
                        .position = place.position,
                        .ragged_limit = lines_left < most_lines ? static_cast<int>(lines_left) : most_lines,
                        .input_sign = arguments.input_sign,
                        .scale = arguments.scale,
                        .filter = arguments.filter,
                        .source_box = &arguments.source_box,
                        .sink_box = &arguments.sink_box,
                        .segment = position_of<Shape.tiles>(tile_number, ends.segment),
                        .gate = ends.gate,
                        .gate_value = ends.gate_value};

  if constexpr (Shape.load.elements.count > 0) {
    using Element = ElementOf<Real, Shape.transforms[0].source>;
    TileCopy<Element, Threads, Shape.load.elements, Shape.load.space, Space::shared>::run(tile);
    sync_block();
  }
  run_stages<Real, Threads, Shape>(tile);
  if constexpr (Shape.store.elements.count > 0) {
    using Element = ElementOf<Real, Shape.transforms[Shape.transform_count - 1].sink>;
    sync_block();
    if constexpr (Shape.overlap.count > 0) {
      overlap_add<Element, Threads, Shape.overlap>(tile);
    } else {
      TileCopy<Element, Threads, Shape.store.elements, Space::shared, Shape.store.space>::run(tile);
    }
  }
}

}  // namespace tilefly::kernels
