// What the host tells the steps of convolutions and short-time transforms. Each works between an array and a
// buffer of *items*, which are segments or frames. Sizes come at run time, so one instance serves every
// problem, and the CPU runs the same code.
#pragma once

#include "kernels/outliers/arguments.cuh"

namespace tilefly::kernels::signal {

constexpr int threads = 256;
constexpr int warp_lanes = 32;
constexpr int values_per_thread = 8;

/// One warp for each piece reads whole sectors, and wastes little at the end of a row.
constexpr Int64 gpu_piece = Int64{warp_lanes} * values_per_thread;

/// An array's rank.
constexpr int max_loops = 8;
constexpr int max_axes = 3;

/// A step's work: rows, each cut into pieces. On the GPU a piece has 2^lane_bits threads.
struct Rows {
  Int64 count = 0;
  Int64 length = 0;
  Int64 pieces = 1;
  int lane_bits = 0;
};

struct ItemLoop {
  Int64 length = 1;
  Int64 stride = 0;
  Int64 shifts[max_axes] = {};  ///< What each index adds to the spans' starts.
};

/// Items are numbered through the loops, and the buffer holds some in a row.
struct Items {
  ItemLoop loops[max_loops] = {};  ///< The fastest first.
  int loop_count = 0;
  Int64 first = 0;
  Int64 last = 0;  ///< Places in the buffer after this item repeat it.
};

/// One axis of an item. Its index i, from `begin` to `end`, is the array's index start + i.
struct Span {
  Int64 size = 1;
  Int64 begin = 0;
  Int64 end = 1;
  Int64 start = 0;
  Int64 length = 1;  ///< The array's.
  Int64 stride = 0;
};

/// For a gather, which fills whole items, and a scatter, which writes what lies within the array.
struct CutArguments {
  Rows rows = {};
  const void* in = nullptr;
  void* out = nullptr;
  Items items = {};
  Span spans[max_axes] = {};  ///< The first lies along the rows.
  int span_count = 1;
  Int64 pitch = 0;  ///< From a row of the buffer to the next.

  // Of a gather only.
  const void* window = nullptr;  ///< A weight for each index of a row, in place of the scale.
  double scale = 1;
  bool conjugate = false;
  bool wraps = false;            ///< The array repeats, instead of being 0 beyond its ends.
  bool reflects = false;         ///< Or it is mirrored about the ends of its rows. Only with a window.
  outliers::Screen screen = {};  ///< Unused unless the convolution is guarded against outliers.
};

/// Each item of `out` comes from a segment and its filter: as the product of their spectra, or by sums.
struct FilterArguments {
  Rows rows = {};
  const void* in = nullptr;
  void* out = nullptr;
  const void* filters = nullptr;
  Items items = {};  ///< With the filters' strides.
  Int64 bank = 1;    ///< How many items in a row share a segment.
  Int64 first_segment = 0;

  // Of sums only, which start at index taps - 1 of each axis.
  Int64 sizes[max_axes] = {1, 1, 1};
  Int64 taps[max_axes] = {1, 1, 1};
};

/// Adds the frames from `first_frame` to `end_frame` into their signals. Block b of a signal is the `hop`
/// samples with which frame b starts, and a row is a block. Its sums wait in the signal for later frames.
struct OverlapArguments {
  Rows rows = {};
  const void* in = nullptr;
  void* out = nullptr;
  Items items = {};  ///< The signals, of which the buffer holds those from 0 on.

  const void* window = nullptr;
  /// For the finished sums, by block and index. The blocks that `depth` frames meet all share one row.
  const double* factors = nullptr;
  Int64 width = 0;  ///< The window's.
  Int64 hop = 0;
  Int64 depth = 0;  ///< How many blocks a frame meets.
  Int64 frames = 0;
  Int64 padding = 0;
  Int64 samples = 0;
  Int64 stride = 0;

  Int64 pitch = 0;        ///< From a frame of the buffer to the next.
  Int64 held_frames = 0;  ///< Of each signal, in the buffer.
  Int64 first_held = 0;
  Int64 first_frame = 0;
  Int64 end_frame = 0;
  Int64 first_block = 0;
  Int64 blocks = 0;
};

}  // namespace tilefly::kernels::signal
