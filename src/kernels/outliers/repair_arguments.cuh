// What the host tells the repair kernel. It first summarises the signal in cells, which are boxes of samples,
// and then repairs the output in tiles.
#pragma once

#include "kernels/outliers/geometry.cuh"
#include "kernels/outliers/passages.cuh"

namespace tilefly::kernels::outliers {

inline constexpr int repair_threads = 256;
inline constexpr int repair_blocks = 2;  // On each multiprocessor. With more, its loops spill registers.
inline constexpr int warp_lanes = 32;

/// A warp's tile has an output along the first axis for each lane, and so many slots in each lane. Those lie
/// along the second axis, or else along the first, a warp apart.
inline constexpr int tile_slots = 32;

TILEFLY_INLINE constexpr Int64 tile_size(int axis, int slot_axis) {
  return Int64{axis == 0 ? warp_lanes : 1} * (axis == slot_axis ? tile_slots : 1);
}

struct RepairTiling {
  Geometry geometry = {};
  int slot_axis = 0;
  int stacked = 1;  ///< How many tiles a warp takes in turn, along the axis of their slots.
  Int64 tile_counts[axis_count] = {};  ///< Of such stacks.
  Int64 channels = 1;
  bool channels_interleave = false;  ///< Neighbours in memory are of different channels.
};

/// Indices from a cell's corner.
struct CellBox {
  int begin[axis_count];
  int end[axis_count];

  [[nodiscard]] TILEFLY_INLINE bool is_empty() const { return end[0] == 0; }

  TILEFLY_INLINE void cover(const CellBox& other) {
    const bool was_empty = is_empty();
    for (int axis = 0; axis < axis_count; ++axis) {
      if (was_empty || other.begin[axis] < begin[axis]) begin[axis] = other.begin[axis];
      end[axis] = other.end[axis] > end[axis] ? other.end[axis] : end[axis];
    }
  }
};

template <class Real>
struct CellSummary {
  BandSummary<Real> magnitudes;  ///< Without the samples over the ceiling.
  LargestPeaks peaks;            ///< Likewise.
  CellBox removed;               ///< Bounds the samples over the ceiling. It may reach past the cell's end.
};

struct RepairArguments {
  Screen screen = {};
  const void* signal = nullptr;
  const void* filter = nullptr;
  void* out = nullptr;
  RepairTiling tiling = {};

  /// A short filter's tiles can afford to read all their samples, and need no cells to find the removed
  /// ones. Their lanes may then take neighbouring channels.
  bool is_short = false;
  RepairTiling short_tiling = {};

  /// The cells hold some channels at a time, which bounds the workspace. Each such round has both phases.
  void* cells = nullptr;
  Int64 round_channels = 1;
  Range summarised[axis_count] = {};
  int cell_bits[axis_count] = {};  ///< A cell has 2^bits samples along each axis.
  Int64 cell_counts[axis_count] = {};
};

/// What follows from the ScreenFlags.
struct RepairNeeds {
  bool has_removed;
  bool may_be_swamped;
  bool needs_cells;
};

}  // namespace tilefly::kernels::outliers
