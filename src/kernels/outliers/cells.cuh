// A channel's signal summarised in cells, so that a tile finds the outliers near it without reading all that
// its sums hold. A warp makes or reads them.
#pragma once

#include "kernels/outliers/regions.cuh"

namespace tilefly::kernels::outliers {

template <class Real>
class Cells {
 public:
  /// Of the channel at `place` in its round.
  TILEFLY_DEVICE_INLINE Cells(const RepairArguments& arguments, Int64 place)
      : arguments_(arguments),
        cells_(static_cast<CellSummary<Real>*>(arguments.cells) +
               place * arguments.cell_counts[0] * arguments.cell_counts[1] * arguments.cell_counts[2]) {}

  template <int SlotAxis, class Value>
  TILEFLY_DEVICE_INLINE void summarise(const Channel<Real, Value>& channel, Int64 number,
                                       bool with_magnitudes) const {
    CellSummary<Real>& kept = cells_[number];
    Region region{};
    TILEFLY_UNROLL
    for (int axis = 0; axis < axis_count; ++axis) {
      const Int64 corner = corner_of(axis, take_index(number, arguments_.cell_counts[axis]));
      region.along[axis] =
          arguments_.summarised[axis].within({corner, corner + (1 << arguments_.cell_bits[axis])});
    }
    BandSummary<Real> magnitudes{};
    LargestPeaks peaks{};
    CellBox removed{};
    any_of_strips<SlotAxis>(channel, region, [&](const Strip& strip) {
      const Slots over_ceiling = strip.slots_from(channel.geometry.ceiling);
      if (with_magnitudes) add_groups(magnitudes, peaks, strip, over_ceiling, channel.geometry.group);
      if (lanes_where(over_ceiling != 0) == 0) return false;
      CellBox box{};
      TILEFLY_UNROLL
      for (int axis = 0; axis < axis_count; ++axis) {
        box.begin[axis] = static_cast<int>(strip.corner[axis] - region.along[axis].begin);
        box.end[axis] =
            box.begin[axis] + (axis == 0 ? warp_lanes : 1) * (axis == SlotAxis ? Strip::slots : 1);
      }
      removed.cover(box);
      return false;
    });
    if (with_magnitudes) {
      magnitudes = of_all_lanes(magnitudes);
      peaks = of_all_lanes(peaks);
    }
    if (lane_index() == 0) kept = {magnitudes, peaks, removed};
  }

  /// Calls `visit(part)` for parts of `samples` that together hold all those over the ceiling, until it
  /// returns true.
  template <class Visit>
  TILEFLY_DEVICE_INLINE void visit_removed(const Region& samples, bool has_cells, Visit visit) const {
    const CellRange near = has_cells ? cells_of(samples) : CellRange{.count = 1};
    for (int first = 0; first < near.count; first += warp_lanes) {
      const int own = first + lane_index();
      const bool has_some = own < near.count && (!has_cells || !cell_at(near, own).removed.is_empty());
      for (unsigned lanes = lanes_where(has_some); lanes != 0; lanes &= lanes - 1) {
        if (visit(has_cells ? removed_in(near, first + lowest_bit(lanes), samples) : samples)) return;
      }
    }
  }

  /// Whether some of the samples that were not removed swamp the others.
  [[nodiscard]] TILEFLY_DEVICE_INLINE bool is_swamped(const Region& samples) const {
    const CellRange near = cells_of(samples);
    BandSummary<Real> all{};
    for (int own = lane_index(); own < near.count; own += warp_lanes) all.add(cell_at(near, own).magnitudes);
    const auto counts_at = [&](int lowest, int band) {
      GapCounts counts{.products = arguments_.tiling.geometry.products};
      if (has_passage(near, band)) return counts_of_passage();
      if (counts.products <= affordable_products) return counts;
      for (int own = lane_index(); own < near.count; own += warp_lanes) {
        const Bands<Real> bands = cell_at(near, own).magnitudes.bands;
        counts.below += bands.next_from(lowest) < band ? 1 : 0;
        counts.above += bands.has_any_from(band) ? 1 : 0;
      }
      const auto total = [](Int64 count) {
        return across_lanes(count, warp_lanes, [](Int64 left, Int64 right) { return left + right; });
      };
      return GapCounts{near.count, total(counts.below), total(counts.above), counts.products};
    };
    return swamping_key(of_all_lanes(all), counts_at) != no_outliers;
  }

 private:
  /// A box of cells, which are numbered within it.
  struct CellRange {
    int first[axis_count] = {};
    int counts[axis_count] = {};
    int count = 0;

    [[nodiscard]] TILEFLY_DEVICE_INLINE int index_along(int axis, int number) const {
      const int row = number < counts[0] ? 0 : number / counts[0];
      const int plane = row < counts[1] ? 0 : row / counts[1];
      return first[axis] +
             (axis == 0 ? number - row * counts[0] : (axis == 1 ? row - plane * counts[1] : plane));
    }
  };

  /// Cells do not count their samples, so it takes one that lies wholly in the passage.
  [[nodiscard]] TILEFLY_DEVICE_INLINE bool has_passage(const CellRange& near, int band) const {
    bool found = false;
    for (int own = lane_index(); own < near.count; own += warp_lanes) {
      const CellSummary<Real>& cell = cell_at(near, own);
      found = found || (cell.magnitudes.bands.next_from(0) >= band &&
                        is_passage<Real>(cell.peaks, band, arguments_.tiling.geometry.products));
    }
    return lanes_where(found) != 0;
  }

  TILEFLY_DEVICE_INLINE static void add_groups(BandSummary<Real>& magnitudes, LargestPeaks& largest,
                                               const Strip& strip, Slots removed, int group) {
    Key keys[Strip::slots];
    Key peaks[Strip::slots];
    TILEFLY_UNROLL
    for (int slot = 0; slot < Strip::slots; ++slot)
      peaks[slot] = keys[slot] = (removed >> slot & 1) != 0 ? 0 : strip.keys[slot];
    TILEFLY_KEEP_LOOP
    for (int distance = 1; distance < group; distance *= 2) {
      TILEFLY_UNROLL
      for (Key& peak : peaks) {
        const Key other = shuffle_xor(peak, distance);
        peak = other > peak ? other : peak;
      }
    }
    TILEFLY_UNROLL
    for (int slot = 0; slot < Strip::slots; ++slot) {
      if ((strip.existing >> slot & 1) == 0) continue;
      magnitudes.add(keys[slot], peaks[slot]);
      largest.add(peaks[slot]);
    }
  }

  template <class Summary>
  TILEFLY_DEVICE_INLINE static Summary of_all_lanes(const Summary& own) {
    return across_lanes(own, warp_lanes, [](Summary summary, const Summary& other) {
      summary.add(other);
      return summary;
    });
  }

  [[nodiscard]] TILEFLY_DEVICE_INLINE Int64 corner_of(int axis, Int64 index) const {
    return arguments_.summarised[axis].begin + (index << arguments_.cell_bits[axis]);
  }

  [[nodiscard]] TILEFLY_DEVICE_INLINE CellRange cells_of(const Region& samples) const {
    CellRange near{.count = 1};
    TILEFLY_UNROLL
    for (int axis = 0; axis < axis_count; ++axis) {
      const auto cell_of = [&](Int64 index) {
        return static_cast<int>((index - arguments_.summarised[axis].begin) >> arguments_.cell_bits[axis]);
      };
      near.first[axis] = cell_of(samples.along[axis].begin);
      near.counts[axis] = cell_of(samples.along[axis].end - 1) + 1 - near.first[axis];
      near.count *= near.counts[axis];
    }
    return near;
  }

  [[nodiscard]] TILEFLY_DEVICE_INLINE const CellSummary<Real>& cell_at(const CellRange& near,
                                                                       int number) const {
    int place = 0;
    TILEFLY_UNROLL
    for (int axis = axis_count - 1; axis >= 0; --axis)
      place = place * static_cast<int>(arguments_.cell_counts[axis]) + near.index_along(axis, number);
    return cells_[place];
  }

  [[nodiscard]] TILEFLY_DEVICE_INLINE Region removed_in(const CellRange& near, int number,
                                                        Region samples) const {
    const CellBox box = cell_at(near, number).removed;
    TILEFLY_UNROLL
    for (int axis = 0; axis < axis_count; ++axis) {
      const Int64 corner = corner_of(axis, near.index_along(axis, number));
      const int size = 1 << arguments_.cell_bits[axis];
      samples.along[axis] = samples.along[axis].within(
          {corner + box.begin[axis], corner + (box.end[axis] < size ? box.end[axis] : size)});
    }
    return samples;
  }

  const RepairArguments& arguments_;
  CellSummary<Real>* cells_;
};

}  // namespace tilefly::kernels::outliers
