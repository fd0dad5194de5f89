// Follows every convolution by transforms, since the host cannot wait to learn whether the signal had
// outliers. It ends at once if the prologues' flags rule them out. Otherwise it summarises the signal in
// cells, and then repairs the output. Both phases fit in one launch, since blocks take their work in ticket
// order.
#include "kernels/common/tickets.cuh"
#include "kernels/outliers/repair_tile.cuh"

namespace tilefly::kernels::outliers {

template <class Real>
TILEFLY_DEVICE_INLINE Bands<Real> flagged_bands(const Uint64* words, Uint64 tag) {
  Bands<Real> bands{};
  TILEFLY_UNROLL
  for (int word = 0; word < bands.word_count; ++word)
    bands.words[word] = lanes_where(words[word * warp_lanes + lane_index()] == tag);
  return bands;
}

/// A thread's sum can lie two bands above its samples, so this looks for narrower gaps than a segment needs.
/// Where another part of the signal fills a gap, the sums are far apart instead.
template <class Real>
TILEFLY_DEVICE_INLINE bool may_be_swamped(const Screen& screen) {
  using Bits = KeyLayout<Real>;
  constexpr int far_apart = 5;
  const Bands<Real> sums = flagged_bands<Real>(screen.flags->sums, screen.tag);
  Bands<Real> all = flagged_bands<Real>(screen.flags->least, screen.tag);
  all.add(sums);
  int lowest = all.next_from(1);
  return all.next_over_gap(lowest, swamping_gap - 1) < Bits::band_count ||
         sums.has_any_from(sums.next_from(1) + far_apart) ||
         sums.has_any_from(Bits::band_of(Bits::least_fill()));
}

/// A block's part of one phase, which has as many parts as the grid has blocks.
struct BlockWork {
  bool is_summary_phase;
  unsigned number;
  Range channels;
};

template <class Real, class Value, int SlotAxis>
TILEFLY_DEVICE_INLINE void do_work(const RepairArguments& arguments, const RepairTiling& tiling,
                                   const RepairNeeds& needs, BlockWork work) {
  constexpr int warps = repair_threads / warp_lanes;
  const Geometry& geometry = tiling.geometry;
  const Int64* const counts = work.is_summary_phase ? arguments.cell_counts : tiling.tile_counts;
  const Int64 each = counts[0] * counts[1] * counts[2];
  const Int64 channels = work.channels.size();
  for (Int64 task = work.number * warps + thread_index() / warp_lanes; task < channels * each;
       task += Int64{block_count()} * warps) {
    Int64 slower = task;
    const Int64 faster = take_index(slower, tiling.channels_interleave ? channels : each);
    const Int64 place = tiling.channels_interleave ? faster : slower;
    const Int64 number = tiling.channels_interleave ? slower : faster;
    ChannelOffsets offsets;
    Int64 rest = work.channels.begin + place;
    TILEFLY_KEEP_LOOP
    for (int position = 0; position < geometry.channel_axis_count; ++position)
      offsets.add(geometry.channel_axes[position], take_index(rest, geometry.channel_axes[position].length));
    const auto channel =
        Channel<Real, Value>::at(geometry, arguments.signal, arguments.filter, arguments.out, offsets);
    const Cells<Real> cells(arguments, needs.needs_cells ? place : 0);
    if (work.is_summary_phase) {
      cells.template summarise<SlotAxis>(channel, number, needs.may_be_swamped);
    } else {
      RepairTile<Real, Value, SlotAxis>(tiling, channel, number).repair_stack(cells, needs);
    }
  }
}

template <class Real, class Value, bool HasCells>
TILEFLY_DEVICE_INLINE void do_work(const RepairArguments& arguments, RepairNeeds needs, BlockWork work) {
  const RepairTiling& tiling = HasCells ? arguments.tiling : arguments.short_tiling;
  if (tiling.slot_axis == 0) {
    do_work<Real, Value, 0>(arguments, tiling, needs, work);
  } else {
    do_work<Real, Value, 1>(arguments, tiling, needs, work);
  }
}

template <class Real, class Value>
TILEFLY_DEVICE_INLINE void repair(const RepairArguments& arguments) {
  wait_for_predecessor();
  ScreenFlags& flags = *arguments.screen.flags;
  const bool has_removed = flags.removed == arguments.screen.tag;
  const bool is_suspect = arguments.tiling.geometry.can_swamp && may_be_swamped<Real>(arguments.screen);
  if (!has_removed && !is_suspect) return;
  if (!is_suspect && arguments.is_short) {
    do_work<Real, Value, false>(arguments, {true, false, false},
                                {false, block_index(), {0, arguments.short_tiling.channels}});
    return;
  }
  while (true) {
    const unsigned ticket = draw_ticket(&flags.tickets);
    const unsigned phase = ticket / block_count();
    const Int64 first = phase / 2 * arguments.round_channels;
    const Range channels =
        Range{first, first + arguments.round_channels}.within({0, arguments.tiling.channels});
    if (channels.size() == 0) return;
    if (thread_index() == 0) wait_for_counter(&flags.finished, phase * block_count());
    sync_block();
    do_work<Real, Value, true>(arguments, {has_removed, is_suspect, true},
                               {phase % 2 == 0, ticket % block_count(), channels});
    sync_block();
    if (thread_index() == 0) signal_counter(&flags.finished);
  }
}

TILEFLY_KERNEL(repair_f32, RepairArguments, repair_threads, repair_blocks) {
  repair<float, float>(arguments);
}
TILEFLY_KERNEL(repair_f64, RepairArguments, repair_threads, repair_blocks) {
  repair<double, double>(arguments);
}
TILEFLY_KERNEL(repair_c64, RepairArguments, repair_threads, repair_blocks) {
  repair<float, Complex<float>>(arguments);
}
TILEFLY_KERNEL(repair_c128, RepairArguments, repair_threads, repair_blocks) {
  repair<double, Complex<double>>(arguments);
}

}  // namespace tilefly::kernels::outliers
