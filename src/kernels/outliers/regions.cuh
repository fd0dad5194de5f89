// Boxes of indices, and how a warp reads the samples in one.
#pragma once

#include "kernels/graph/words.cuh"
#include "kernels/outliers/repair_arguments.cuh"

namespace tilefly::kernels::outliers {

TILEFLY_DEVICE_INLINE int lane_index() { return thread_index() % warp_lanes; }

struct Region {
  Range along[axis_count];
};

/// One bit for each of a lane's slots, which are the values that it holds of a tile or a strip.
using Slots = unsigned;

/// Slots lie along `SlotAxis`.
template <int SlotAxis>
struct SlotsAlong {
  static constexpr int spacing = SlotAxis == 0 ? warp_lanes : 1;

  /// The slots of a tile that lie less than `distance` from the first.
  TILEFLY_DEVICE_INLINE static Slots under(int distance) {
    constexpr int reach = tile_slots * spacing;
    const auto clamped = static_cast<unsigned>(distance < 0 ? 0 : (distance < reach ? distance : reach));
    return static_cast<Slots>((Uint64{1} << ((clamped + spacing - 1) / spacing)) - 1);
  }
};

/// What a warp reads at once. It is shaped like a tile, with fewer slots.
struct Strip {
  static constexpr int slots = 8;

  Int64 corner[axis_count];
  Int64 offset;  ///< Of the sample at the corner.
  Slots existing;
  Key keys[slots];  ///< 0 where there is no sample.

  [[nodiscard]] TILEFLY_DEVICE_INLINE Slots slots_from(Key least) const {
    Slots found = 0;
    TILEFLY_UNROLL
    for (int slot = 0; slot < slots; ++slot) found |= keys[slot] >= least ? 1U << slot : 0;
    return found;
  }
};

/// Calls `visit(strip)` in every lane for strips that cover the region, until it returns true. No strip goes
/// past the end of a signal that repeats.
template <int SlotAxis, class Real, class Value, class Visit>
TILEFLY_DEVICE_INLINE bool any_of_strips(const Channel<Real, Value>& channel, const Region& region,
                                         Visit visit) {
  const Geometry& geometry = channel.geometry;
  struct Stretch {
    int count;
    Int64 offset;
  };
  const auto stretch_from = [&](int axis, Int64 index) {
    const Axis& along = geometry.axes[axis];
    const Int64 place = geometry.wraps ? wrapped(index, along.signal_length) : index;
    const Int64 most = (axis == 0 ? warp_lanes : 1) * (axis == SlotAxis ? Strip::slots : 1);
    const Int64 left = Range{0, region.along[axis].end - index}.within({0, along.signal_length - place}).end;
    return Stretch{static_cast<int>(left < most ? left : most), place * along.signal_stride};
  };
  const Int64 step = SlotsAlong<SlotAxis>::spacing * geometry.axes[SlotAxis].signal_stride;
  Strip strip{};
  auto& [column, row, plane] = strip.corner;
  for (plane = region.along[2].begin; plane < region.along[2].end; ++plane) {
    for (row = region.along[1].begin; row < region.along[1].end;) {
      const Stretch rows = stretch_from(1, row);
      const Int64 start = stretch_from(2, plane).offset + rows.offset;
      for (column = region.along[0].begin; column < region.along[0].end;) {
        const Stretch columns = stretch_from(0, column);
        const int left = columns.count - lane_index();
        strip.offset = start + columns.offset;
        strip.existing = SlotsAlong<SlotAxis>::under(SlotAxis == 0 || left <= 0 ? left : rows.count);
        Int64 offset = strip.offset + lane_index() * geometry.axes[0].signal_stride;
        Value samples[Strip::slots] = {};
        TILEFLY_UNROLL
        for (int slot = 0; slot < Strip::slots; ++slot, offset += step) {
          if ((strip.existing >> slot & 1) != 0) samples[slot] = channel.sample(offset);
        }
        TILEFLY_UNROLL
        for (int slot = 0; slot < Strip::slots; ++slot) strip.keys[slot] = key_of(samples[slot]);
        if (visit(strip)) return true;
        column += columns.count;
      }
      row += rows.count;
    }
  }
  return false;
}

/// An all-reduce within each run of `lanes` neighbours.
template <class Value, class Combine>
TILEFLY_DEVICE_INLINE Value across_lanes(Value value, int lanes, Combine combine) {
  TILEFLY_KEEP_LOOP
  for (int distance = 1; distance < lanes; distance *= 2)
    value = combine(value, value_in_lane(value, lane_index() ^ distance));
  return value;
}

}  // namespace tilefly::kernels::outliers
