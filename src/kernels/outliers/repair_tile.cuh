// A warp repairs one tile of a convolution's output. Where samples were removed it adds their products,
// and where some swamped the others it computes every sum directly.
#pragma once

#include "kernels/outliers/cells.cuh"

namespace tilefly::kernels::outliers {

/// Slots lie along the axis `SlotAxis`.
template <class Real, class Value, int SlotAxis>
class RepairTile {
  using Along = SlotsAlong<SlotAxis>;
  static constexpr int spacing = Along::spacing;

 public:
  TILEFLY_DEVICE_INLINE RepairTile(const RepairTiling& tiling, const Channel<Real, Value>& channel,
                                   Int64 number)
      : geometry_(tiling.geometry), channel_(channel), stacked_(tiling.stacked) {
    TILEFLY_UNROLL
    for (int axis = 0; axis < axis_count; ++axis)
      corner_[axis] = take_index(number, tiling.tile_counts[axis]) * tile_size(axis, SlotAxis) *
                      (axis == SlotAxis ? stacked_ : 1);
  }

  /// A stack's later tiles read only the samples that are new to them, and remember how far the NaNs before
  /// those reach.
  TILEFLY_DEVICE_INLINE void repair_stack(const Cells<Real>& cells, const RepairNeeds& needs) {
    TILEFLY_KEEP_LOOP
    for (int tile = 0; tile < stacked_ && corner_[SlotAxis] < geometry_.axes[SlotAxis].length; ++tile) {
      const bool exists = first(0) < geometry_.axes[0].length;
      existing_ = exists ? Along::under(clamped(geometry_.axes[SlotAxis].length - first(SlotAxis))) : 0;
      nan_ = existing_ & Along::under(nan_end_);
      sums_anew_ = false;
      Region samples = region_by(distinct_samples_of);
      if (!rereads_) samples.along[SlotAxis].begin = corner_[SlotAxis] + geometry_.axes[SlotAxis].offset;
      rereads_ = false;
      repair(cells, needs, samples);
      corner_[SlotAxis] += tile_slots * spacing;
      nan_end_ -= tile_slots * spacing;
    }
  }

 private:
  TILEFLY_DEVICE_INLINE void repair(const Cells<Real>& cells, const RepairNeeds& needs,
                                    const Region& samples) {
    if (needs.has_removed) {
      cells.visit_removed(samples, needs.needs_cells, [&](const Region& part) {
        return any_of_strips<SlotAxis>(channel_, part,
                                       [&](const Strip& strip) { return add_removed(strip); });
      });
    }
    if (!is_all_nan() && (sums_anew_ || (needs.may_be_swamped && cells.is_swamped(region_by(segments_of))))) {
      for (Slots slots = existing_ & ~nan_; slots != 0; slots &= slots - 1)
        out(lowest_bit(slots)) = whole_sum(lowest_bit(slots));
    }
    if (nan_ == 0) return;
    Value* const first_out = &out(0);
    const Int64 step = spacing * geometry_.axes[SlotAxis].out_stride;
    TILEFLY_UNROLL
    for (int slot = 0; slot < tile_slots; ++slot) {
      if ((nan_ >> slot & 1) != 0) first_out[slot * step] = channel_.not_a_number();
    }
  }

  /// Far beyond any distance within a tile or a strip.
  static constexpr int far = 1 << 20;

  TILEFLY_DEVICE_INLINE static int clamped(Int64 distance) {
    return static_cast<int>(distance < -far ? -far : (distance < far ? distance : far));
  }

  /// Of the output in this lane's first slot.
  [[nodiscard]] TILEFLY_DEVICE_INLINE Int64 first(int axis) const {
    return corner_[axis] + (axis == 0 ? lane_index() : 0);
  }

  [[nodiscard]] TILEFLY_DEVICE_INLINE Value& out(int slot) const {
    Int64 offset = 0;
    TILEFLY_UNROLL
    for (int axis = 0; axis < axis_count; ++axis) offset += first(axis) * geometry_.axes[axis].out_stride;
    return (channel_.out + offset)[Int64{slot} * spacing * geometry_.axes[SlotAxis].out_stride];
  }

  [[nodiscard]] TILEFLY_DEVICE_INLINE bool is_all_nan() const { return lanes_where(nan_ != existing_) == 0; }

  template <class RangeOf>
  [[nodiscard]] TILEFLY_DEVICE_INLINE Region region_by(RangeOf range_of) const {
    Region region{};
    TILEFLY_UNROLL
    for (int axis = 0; axis < axis_count; ++axis) {
      const Range outputs{corner_[axis], corner_[axis] + tile_size(axis, SlotAxis)};
      region.along[axis] = range_of(geometry_, axis, outputs.within({0, geometry_.axes[axis].length}));
    }
    return region;
  }

  /// Returns whether no further sample can change what becomes of the tile.
  TILEFLY_DEVICE_INLINE bool add_removed(const Strip& strip) {
    const Slots removed = strip.slots_from(geometry_.ceiling);
    unsigned lanes = lanes_where(removed != 0);
    if (lanes == 0) return false;
    const Slots nans = strip.slots_from(KeyLayout<Real>::least_nan());
    const unsigned lanes_with_products = lanes_where(removed != nans);
    if (lanes_with_products != 0) rereads_ = true;
    // Where most lanes have one, adding their products in memory costs more than the whole sums.
    constexpr int most_lanes = 24;
    if (geometry_.products <= affordable_products && count_bits(lanes_with_products) > most_lanes) {
      sums_anew_ = true;
      return true;
    }

    // The tap by which the strip's corner meets this lane's first output, and the outputs that the corner
    // reaches, counted from that one.
    Int64 taps[axis_count];
    int reach_begin[2];
    int reach_end[2];
    TILEFLY_UNROLL
    for (int axis = 0; axis < axis_count; ++axis) {
      taps[axis] = first(axis) + geometry_.axes[axis].offset - strip.corner[axis];
      if (axis > SlotAxis) continue;
      const bool reaches_all = sums_a_period(geometry_, axis);
      reach_begin[axis] = reaches_all ? -far : clamped(-taps[axis]);
      reach_end[axis] = reaches_all ? far : clamped(geometry_.axes[axis].taps - taps[axis]);
    }
    const auto add_lane = [&](int lane, Slots both) {
      const bool is_in_reach = SlotAxis == 0 || (reach_begin[0] + lane <= 0 && reach_end[0] + lane > 0);
      for (Slots slots = both % (1U << Strip::slots); slots != 0; slots &= slots - 1) {
        const int slot = lowest_bit(slots);
        const int distance = slot * spacing + (SlotAxis == 0 ? lane : 0);
        const Slots reached = is_in_reach ? existing_ & Along::under(reach_end[SlotAxis] + distance) &
                                                ~Along::under(reach_begin[SlotAxis] + distance)
                                          : 0;
        if ((both >> (Strip::slots + slot) & 1) != 0) {
          nan_ |= reached;
          if (is_in_reach && reach_end[SlotAxis] + distance > nan_end_)
            nan_end_ = reach_end[SlotAxis] + distance;
        } else {
          add_products(reached, strip.offset, taps, lane, slot);
        }
      }
    };
    // With one tap across them, lanes reach only their own outputs, and all work at once.
    const bool is_own = SlotAxis == 1 && geometry_.axes[0].taps == 1 && strip.corner[0] == corner_[0];
    const Slots own = removed | nans << Strip::slots;
    for (lanes = is_own ? 1 : lanes; lanes != 0; lanes &= lanes - 1) {
      const int lane = is_own ? lane_index() : lowest_bit(lanes);
      add_lane(lane, shuffle(own, lane));
    }
    return stacked_ == 1 && is_all_nan();
  }

  /// Of the sample in a strip's `lane` and `slot`.
  TILEFLY_DEVICE_INLINE void add_products(Slots outputs, Int64 strip_offset, const Int64 (&taps)[axis_count],
                                          int lane, int slot) const {
    const Axis& across = geometry_.axes[0];
    const Axis& along = geometry_.axes[SlotAxis];
    const Value sample = channel_.sample(strip_offset + lane * across.signal_stride +
                                         Int64{slot} * spacing * along.signal_stride);
    const auto tap_offset = [&](int axis, Int64 further) {
      const Axis& own = geometry_.axes[axis];
      const Int64 tap = taps[axis] + further - (axis == 0 ? lane : 0);
      return (geometry_.wraps ? wrapped(tap, own.taps) : tap) * own.filter_stride;
    };
    const Int64 start = tap_offset(2, 0) + tap_offset(1 - SlotAxis, 0);
    for (; outputs != 0; outputs &= outputs - 1) {
      const int output = lowest_bit(outputs);
      out(output) =
          out(output) + sample * channel_.tap(start + tap_offset(SlotAxis, Int64{output - slot} * spacing));
    }
  }

  [[nodiscard]] TILEFLY_DEVICE_INLINE Value whole_sum(int slot) const {
    // A running sum's error grows with its length, so long rows are summed in parts.
    constexpr Int64 most_terms = 512;
    Region samples{};
    Int64 last_tap = 0;  // The offset of the tap that would meet the sample at index 0.
    TILEFLY_UNROLL
    for (int axis = 0; axis < axis_count; ++axis) {
      const Int64 output = first(axis) + (axis == SlotAxis ? slot * spacing : 0);
      samples.along[axis] = samples_of(geometry_, axis, {output, output + 1});
      last_tap += (output + geometry_.axes[axis].offset) * geometry_.axes[axis].filter_stride;
    }
    const Axis& across = geometry_.axes[0];
    Value total{};
    for (Int64 plane = samples.along[2].begin; plane < samples.along[2].end; ++plane) {
      for (Int64 row = samples.along[1].begin; row < samples.along[1].end; ++row) {
        for (Int64 column = samples.along[0].begin; column < samples.along[0].end;) {
          const Int64 place = geometry_.wraps ? wrapped(column, across.signal_length) : column;
          const auto count = static_cast<int>(Range{0, samples.along[0].end - column}
                                                  .within({0, across.signal_length - place})
                                                  .within({0, most_terms})
                                                  .end);
          Int64 sample = channel_.sample_offset(2, plane) + channel_.sample_offset(1, row) +
                         place * across.signal_stride;
          Int64 tap = last_tap - plane * geometry_.axes[2].filter_stride -
                      row * geometry_.axes[1].filter_stride - column * across.filter_stride;
          Value part{};
          TILEFLY_UNROLL_BY_FOUR
          for (int term = 0; term < count;
               ++term, sample += across.signal_stride, tap -= across.filter_stride)
            part = part + channel_.sample(sample) * channel_.tap(tap);
          total = total + part;
          column += count;
        }
      }
    }
    return total;
  }

  const Geometry& geometry_;
  const Channel<Real, Value>& channel_;
  int stacked_;
  Int64 corner_[axis_count] = {};
  Slots existing_ = 0;
  Slots nan_ = 0;
  bool sums_anew_ = false;
  int nan_end_ = 0;      ///< How far from this lane's first output the NaNs so far reach.
  bool rereads_ = true;  ///< The next tile must read its halo again, since nan_end_ does not tell all of it.
};

}  // namespace tilefly::kernels::outliers
