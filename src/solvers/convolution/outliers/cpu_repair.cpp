// A finite or infinite sample costs its products. NaNs only mark the outputs that they reach, in one sweep
// through the samples, whose cost does not depend on the filter's size.
#include "solvers/convolution/outliers/cpu_repair.hpp"

#include <algorithm>

#include "base/threads.hpp"

namespace tilefly::outliers {
namespace {

using kernels::Int64;
using kernels::wrapped;

template <class Real, class Value>
class Repair {
 public:
  /// The scratch holds the two tables below.
  Repair(const Geometry& geometry, const CpuRepair& repair, const Outputs& outputs,
         std::span<std::byte> scratch)
      : channel_(
            Channel<Real, Value>::at(geometry, repair.signal, repair.filter, repair.out, repair.offsets)),
        axes_(geometry.axes),
        outputs_(outputs),
        threshold_(repair.threshold),
        row_ends_(reinterpret_cast<Int64*>(scratch.data()), sweeps(1) ? outputs[0].size() : 0),
        plane_ends_(row_ends_.data() + row_ends_.size(),
                    sweeps(2) ? outputs[0].size() * outputs[1].size() : 0) {}

  /// The sweep names a sample by the first output that it reaches. So when it has passed a row or a plane of
  /// samples, all is known of the outputs with the same index.
  void run() {
    std::ranges::fill(plane_ends_, outputs_[2].begin);
    for (Int64 plane = swept(2).begin; plane < swept(2).end; ++plane) {
      if (has_samples(2, plane)) sweep_plane(plane);
      if (plane < outputs_[2].begin || !sweeps(2)) continue;
      for (Int64 row = outputs_[1].begin; row < outputs_[1].end; ++row)
        for_runs_beyond(plane_row(row), plane, [&](Range columns) { store_nans(columns, row, plane); });
    }
  }

 private:
  [[nodiscard]] bool sweeps(int axis) const { return axes_[axis].taps > 1; }

  [[nodiscard]] Range swept(int axis) const {
    const Range samples = samples_of(channel_.geometry, axis, outputs_[axis]);
    return {std::min(samples.begin - axes_[axis].offset, outputs_[axis].begin), outputs_[axis].end};
  }

  [[nodiscard]] bool has_samples(int axis, Int64 first) const {
    const Int64 index = first + axes_[axis].offset;
    return existing(channel_.geometry, axis, {index, index + 1}).size() > 0;
  }

  [[nodiscard]] Range reach(int axis, Int64 first) const {
    return outputs_[axis].within({first, first + axes_[axis].taps});
  }

  [[nodiscard]] std::span<Int64> plane_row(Int64 row) const {
    return plane_ends_.subspan((row - outputs_[1].begin) * outputs_[0].size(), outputs_[0].size());
  }

  void sweep_plane(Int64 plane) {
    std::ranges::fill(row_ends_, outputs_[1].begin);
    for (Int64 row = swept(1).begin; row < swept(1).end; ++row) {
      if (has_samples(1, row)) sweep_row(row, plane);
      if (row < outputs_[1].begin || !sweeps(1)) continue;
      for_runs_beyond(row_ends_, row, [&](Range columns) { mark_in_planes(columns, row, plane); });
    }
  }

  void sweep_row(Int64 row, Int64 plane) {
    const Axis along = axes_[0];
    const Int64 start =
        channel_.sample_offset(1, row + axes_[1].offset) + channel_.sample_offset(2, plane + axes_[2].offset);
    const Range samples = samples_of(channel_.geometry, 0, outputs_[0]);
    Int64 marked = outputs_[0].begin;
    // A period at a time, if the signal repeats.
    for (Int64 index = samples.begin; index < samples.end;) {
      const Int64 place = wrapped(index, along.signal_length);
      const Int64 end = std::min(samples.end, index + along.signal_length - place);
      for (Int64 offset = start + place * along.signal_stride; index < end;
           ++index, offset += along.signal_stride) {
        const Value sample = channel_.sample(offset);
        if (key_of(sample) < threshold_) [[likely]]
          continue;
        const Int64 column = index - along.offset;
        if (key_of(sample) >= KeyLayout<Real>::least_nan()) {
          const Range columns = reach(0, column).within({marked, outputs_[0].end});
          mark_in_rows(columns, row, plane);
          marked = columns.end;
        } else {
          add_products(sample, column, row, plane);
        }
      }
    }
  }

  void mark_in_rows(Range columns, Int64 row, Int64 plane) {
    if (!sweeps(1)) {
      mark_in_planes(columns, row, plane);
      return;
    }
    std::fill_n(row_ends_.begin() + (columns.begin - outputs_[0].begin), columns.size(), row + axes_[1].taps);
  }

  void mark_in_planes(Range columns, Int64 row, Int64 plane) {
    if (!sweeps(2)) {
      store_nans(columns, row, plane);
      return;
    }
    std::fill_n(plane_row(row).begin() + (columns.begin - outputs_[0].begin), columns.size(),
                plane + axes_[2].taps);
  }

  template <class Visit>
  void for_runs_beyond(std::span<const Int64> ends, Int64 index, Visit visit) const {
    const auto is_beyond = [index](Int64 end) { return end > index; };
    for (auto first = std::ranges::find_if(ends, is_beyond); first != ends.end();) {
      const auto last = std::find_if_not(first, ends.end(), is_beyond);
      visit({outputs_[0].begin + (first - ends.begin()), outputs_[0].begin + (last - ends.begin())});
      first = std::find_if(last, ends.end(), is_beyond);
    }
  }

  [[nodiscard]] Value* out_row(Int64 row, Int64 plane) const {
    return channel_.out + row * axes_[1].out_stride + plane * axes_[2].out_stride;
  }

  void store_nans(Range columns, Int64 row, Int64 plane) const {
    Value* const out = out_row(row, plane);
    const Int64 stride = axes_[0].out_stride;
    for (Int64 column = columns.begin; column < columns.end; ++column)
      out[column * stride] = channel_.not_a_number();
  }

  void add_products(Value sample, Int64 column, Int64 row, Int64 plane) const {
    const Axis along = axes_[0];
    const Range columns = reach(0, column);
    const Range rows = reach(1, row);
    const Range planes = reach(2, plane);
    for (Int64 out_plane = planes.begin; out_plane < planes.end; ++out_plane) {
      for (Int64 to_row = rows.begin; to_row < rows.end; ++to_row) {
        Value* const out = out_row(to_row, out_plane);
        const Int64 taps =
            (to_row - row) * axes_[1].filter_stride + (out_plane - plane) * axes_[2].filter_stride;
        for (Int64 index = columns.begin; index < columns.end; ++index) {
          Value& sum = out[index * along.out_stride];
          sum = sum + sample * channel_.tap(taps + (index - column) * along.filter_stride);
        }
      }
    }
  }

  using Axis = kernels::outliers::Axis;

  Channel<Real, Value> channel_;
  const Axis* axes_;
  Outputs outputs_;
  Key threshold_;
  std::span<Int64> row_ends_;  ///< For each column: the row where the reach of this plane's NaNs so far ends.
  std::span<Int64> plane_ends_;  ///< For each row and column: the plane where that of all NaNs so far ends.
};

}  // namespace

std::size_t repair_scratch_bytes(const Geometry& geometry) {
  const auto outputs = [&](int axis) {
    return std::min(geometry.segments[axis].hop, geometry.axes[axis].length);
  };
  const Int64 rows = (geometry.axes[1].taps > 1 ? 1 : 0) + (geometry.axes[2].taps > 1 ? outputs(1) : 0);
  return static_cast<std::size_t>(rows * outputs(0)) * sizeof(Int64);
}

void repair_on_cpu(const Geometry& geometry, DType type, const CpuRepair& repair,
                   std::span<std::byte> scratch, int threads) {
  if (repair.threshold == no_outliers) return;
  const std::size_t each = repair_scratch_bytes(geometry);
  if (each > 0) threads = static_cast<int>(std::min<std::size_t>(threads, scratch.size() / each));
  // Threads take parts of the slowest axis.
  int slowest = axis_count - 1;
  while (slowest > 0 && repair.outputs[slowest].size() == 1) --slowest;
  const Range whole = repair.outputs[slowest];
  parallel_for(threads, whole.size(), [&](std::int64_t begin, std::int64_t end, int worker) {
    Outputs part = repair.outputs;
    part[slowest] = {whole.begin + begin, whole.begin + end};
    const std::span<std::byte> own = scratch.subspan(worker * each, each);
    visit_value_type(
        type, [&]<class Real, class Value> { Repair<Real, Value>(geometry, repair, part, own).run(); });
  });
}

}  // namespace tilefly::outliers
