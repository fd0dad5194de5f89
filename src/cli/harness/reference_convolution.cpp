// The reference for convolution and correlation. It samples members of the batch, and within one the product
// of a set of indices for each axis. Those are direct sums, unless the filter is so long that Fourier sums
// over the whole member are less work.
#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <utility>

#include "base/checked.hpp"
#include "base/factors.hpp"
#include "cli/harness/data.hpp"
#include "cli/harness/fourier_sums.hpp"
#include "cli/harness/reference.hpp"

namespace tilefly::harness {
namespace {

/// A signal of up to this many values, 128 MiB in long double, may be drawn once and not for every term.
constexpr std::int64_t most_kept_values = std::int64_t{1} << 22;

/// out[k] = sum over j of taps[j] signal[k + offset - j]. For a correlation, `taps` is the filter reversed
/// and conjugated.
struct ConvolvedAxis {
  std::int64_t samples = 1;
  std::int64_t taps = 1;
  std::int64_t length = 1;
  std::int64_t offset = 0;
  std::int64_t period = 1;  ///< Of a circular convolution that has the same outputs.
  std::int64_t signal_stride = 0;
  std::int64_t filter_stride = 0;
  std::int64_t out_stride = 0;
};

/// Fewer axes are preceded by ones of length 1.
using ConvolvedAxes = std::array<ConvolvedAxis, 3>;
using Point = std::array<std::int64_t, 3>;
using Grid = std::array<Indices, 3>;

Point each(const ConvolvedAxes& axes, std::int64_t ConvolvedAxis::* field) {
  return {axes[0].*field, axes[1].*field, axes[2].*field};
}

std::int64_t volume(const Point& lengths) { return checked_product(lengths); }

std::int64_t dot(const Point& at, const Point& strides) {
  return at[0] * strides[0] + at[1] * strides[1] + at[2] * strides[2];
}

Point row_major(const Point& lengths) { return {lengths[1] * lengths[2], lengths[2], 1}; }

/// In row-major order.
template <class Visit>
void for_each_point(const Point& lengths, const Visit& visit) {
  for (Point at{}; at[0] < lengths[0]; ++at[0]) {
    for (at[1] = 0; at[1] < lengths[1]; ++at[1]) {
      for (at[2] = 0; at[2] < lengths[2]; ++at[2]) visit(at);
    }
  }
}

template <class Visit>
void for_each_point(const Grid& grid, const Visit& visit) {
  for_each_point(Point{std::ssize(grid[0]), std::ssize(grid[1]), std::ssize(grid[2])},
                 [&](const Point& at) { visit(Point{grid[0][at[0]], grid[1][at[1]], grid[2][at[2]]}); });
}

std::int64_t offset_of(const Call& call, std::int64_t samples, std::int64_t taps) {
  switch (call.as<ConvolutionParameters>().mode) {
    case TILEFLY_MODE_SAME: return (taps - 1) / 2;
    case TILEFLY_MODE_VALID: return std::min(samples, taps) - 1;
    case TILEFLY_MODE_CIRCULAR: return call.as<ConvolutionParameters>().correlates ? taps - 1 : 0;
    default: return 0;
  }
}

ConvolvedAxes convolved_axes(const Call& call) {
  const tilefly_array signal = broadcast_input(call, 0);
  const tilefly_array filter = broadcast_input(call, 1);
  ConvolvedAxes axes;
  std::size_t slot = axes.size();
  for (int axis = call.output.rank - 1; axis >= 0; --axis) {
    if (!call.transforms(axis)) continue;
    const std::int64_t samples = signal.shape[axis];
    const std::int64_t taps = filter.shape[axis];
    axes.at(--slot) = {.samples = samples,
                       .taps = taps,
                       .length = call.output.shape[axis],
                       .offset = offset_of(call, samples, taps),
                       .period = call.as<ConvolutionParameters>().mode == TILEFLY_MODE_CIRCULAR
                                     ? samples
                                     : next_smooth(samples + taps - 1, 5),
                       .signal_stride = signal.stride[axis],
                       .filter_stride = filter.stride[axis],
                       .out_stride = call.output.stride[axis]};
  }
  return axes;
}

/// The products that a transform of a whole member takes.
double transform_work(const Point& periods) {
  double work = 0;
  for (const std::int64_t period : periods)
    work += FourierSums::work(period, period) / static_cast<double>(period);
  return work * static_cast<double>(volume(periods));
}

void transform(std::vector<Value>& values, const Point& periods) {
  const Point strides = row_major(periods);
  for (std::size_t axis = 0; axis < periods.size(); ++axis) {
    const std::int64_t period = periods.at(axis);
    const std::int64_t stride = strides.at(axis);
    if (period == 1) continue;
    FourierSums sums(period);
    std::vector<Value> line(period);
    std::vector<Value> results(period);
    Point lines = periods;
    lines.at(axis) = 1;
    for_each_point(lines, [&](const Point& at) {
      Value* const first = &values[dot(at, strides)];
      for (std::int64_t index = 0; index < period; ++index) line[index] = first[index * stride];
      sums(line.data(), results.data());
      for (std::int64_t index = 0; index < period; ++index) first[index * stride] = results[index];
    });
  }
}

/// The sampled outputs of any one member of the batch, in the grid's order.
class MemberSums {
 public:
  MemberSums(const Call& call, const Draw& draw, const ConvolvedAxes& axes, Grid grid)
      : signal_(call, 0, draw),
        filter_(call, 1, draw),
        axes_(axes),
        grid_(std::move(grid)),
        is_circular_(call.as<ConvolutionParameters>().mode == TILEFLY_MODE_CIRCULAR),
        correlates_(call.as<ConvolutionParameters>().correlates) {}

  /// The starts are offsets from each input's `data`.
  std::vector<Value> directly(std::int64_t signal_start, std::int64_t filter_start) {
    const Point taps = each(axes_, &ConvolvedAxis::taps);
    if (std::exchange(filter_start_, filter_start) != filter_start) taps_ = read_taps(filter_start, taps);
    const Point samples = each(axes_, &ConvolvedAxis::samples);
    const auto outputs = static_cast<double>(grid_[0].size() * grid_[1].size() * grid_[2].size());
    if (volume(samples) > most_kept_values ||
        static_cast<double>(volume(samples)) > outputs * static_cast<double>(volume(taps))) {
      return sums(each(axes_, &ConvolvedAxis::signal_stride),
                  [&](std::int64_t offset) { return signal_.read(signal_start + offset); });
    }
    const std::vector<Value> signal = read_signal(signal_start, samples);
    return sums(row_major(samples), [&](std::int64_t offset) { return signal[offset]; });
  }

  std::vector<Value> by_transforms(std::int64_t signal_start, std::int64_t filter_start) {
    const Point periods = each(axes_, &ConvolvedAxis::period);
    if (std::exchange(filter_start_, filter_start) != filter_start) {
      taps_ = read_taps(filter_start, periods);
      transform(taps_, periods);
    }
    std::vector<Value> values = read_signal(signal_start, periods);
    transform(values, periods);
    for (std::size_t index = 0; index < values.size(); ++index) values[index] = values[index] * taps_[index];
    // A second forward transform is the inverse, but for the scale and the sign of each index.
    transform(values, periods);
    std::vector<Value> results;
    for_each_point(grid_, [&](Point at) {
      for (std::size_t axis = 0; axis < at.size(); ++axis)
        at.at(axis) = (2 * periods.at(axis) - at.at(axis) - axes_.at(axis).offset) % periods.at(axis);
      results.push_back(values[dot(at, row_major(periods))] * (1 / static_cast<long double>(values.size())));
    });
    return results;
  }

 private:
  /// Row-major, and padded with zeros to `room`.
  [[nodiscard]] std::vector<Value> read_signal(std::int64_t start, const Point& room) const {
    std::vector<Value> values(volume(room));
    const Point strides = each(axes_, &ConvolvedAxis::signal_stride);
    for_each_point(each(axes_, &ConvolvedAxis::samples), [&](const Point& at) {
      values[dot(at, row_major(room))] = signal_.read(start + dot(at, strides));
    });
    return values;
  }

  [[nodiscard]] std::vector<Value> read_taps(std::int64_t start, const Point& room) const {
    std::vector<Value> values(volume(room));
    const Point strides = each(axes_, &ConvolvedAxis::filter_stride);
    const Point taps = each(axes_, &ConvolvedAxis::taps);
    const std::int64_t last = start + dot({taps[0] - 1, taps[1] - 1, taps[2] - 1}, strides);
    for_each_point(taps, [&](const Point& at) {
      values[dot(at, row_major(room))] = correlates_ ? conjugate(filter_.read(last - dot(at, strides)))
                                                     : filter_.read(start + dot(at, strides));
    });
    return values;
  }

  /// Calls `visit(tap, sample)` for each term of output `index`.
  template <class Visit>
  void for_each_term(const ConvolvedAxis& axis, std::int64_t index, const Visit& visit) const {
    const std::int64_t place = index + axis.offset;
    const std::int64_t first = is_circular_ ? 0 : std::max<std::int64_t>(0, place - axis.samples + 1);
    const std::int64_t end = is_circular_ ? axis.taps : std::min(axis.taps, place + 1);
    std::int64_t sample = (place - first) % axis.samples;
    for (std::int64_t tap = first; tap < end; ++tap) {
      visit(tap, sample);
      sample = (sample == 0 ? axis.samples : sample) - 1;
    }
  }

  template <class Read>
  [[nodiscard]] std::vector<Value> sums(const Point& strides, const Read& read) const {
    const Point tap_strides = row_major(each(axes_, &ConvolvedAxis::taps));
    std::vector<Value> results;
    for_each_point(grid_, [&](const Point& at) {
      Value sum;
      for_each_term(axes_[0], at[0], [&](std::int64_t tap_plane, std::int64_t plane) {
        for_each_term(axes_[1], at[1], [&](std::int64_t tap_row, std::int64_t row) {
          const Value* const taps = &taps_[dot({tap_plane, tap_row, 0}, tap_strides)];
          const std::int64_t start = dot({plane, row, 0}, strides);
          for_each_term(axes_[2], at[2], [&](std::int64_t tap, std::int64_t sample) {
            sum = sum + taps[tap] * read(start + sample * strides[2]);
          });
        });
      });
      results.push_back(sum);
    });
    return results;
  }

  RandomArray signal_;
  RandomArray filter_;
  ConvolvedAxes axes_;
  Grid grid_;
  bool is_circular_;
  bool correlates_;
  std::optional<std::int64_t> filter_start_;  ///< Of the filter that `taps_` holds, or holds the spectrum of.
  std::vector<Value> taps_;
};

/// Halves the largest count until there are `most` values, or would be under `least`.
Point thinned(Point counts, double most, std::int64_t least) {
  while (static_cast<double>(volume(counts)) > most) {
    std::int64_t& largest = *std::ranges::max_element(counts);
    const std::int64_t fewer = std::max(largest / 2, divide_up(least, volume(counts) / largest));
    if (fewer >= largest) break;
    largest = fewer;
  }
  return counts;
}

}  // namespace

std::int64_t convolution_terms(const Call& call) {
  std::int64_t terms = 1;
  for (const ConvolvedAxis& axis : convolved_axes(call)) terms *= std::min(axis.samples, axis.taps);
  return terms;
}

Expected expected_convolution(const Call& call, const Draw& draw, const Sampling& sampling) {
  const ConvolvedAxes axes = convolved_axes(call);
  const Point lengths = each(axes, &ConvolvedAxis::length);
  std::vector<int> loops;
  for (int axis = 0; axis < call.output.rank; ++axis) {
    if (!call.transforms(axis)) loops.push_back(axis);
  }
  const std::int64_t members = element_count(call.output) / volume(lengths);
  const std::int64_t fewest_members = std::min<std::int64_t>(members, 2);
  const std::int64_t least = least_sample / fewest_members;
  const double work = sampling.work / static_cast<double>(fewest_members);
  const double most = static_cast<double>(sampling.most_values) / static_cast<double>(fewest_members);

  const auto terms = static_cast<double>(convolution_terms(call));
  const Point all = thinned(lengths, most, least);
  const Point some = thinned(all, work / terms, least);
  const double direct_work = static_cast<double>(volume(some)) * terms;
  const double fourier_work = 3 * transform_work(each(axes, &ConvolvedAxis::period));
  const bool is_direct = direct_work <= fourier_work;
  const Point counts = is_direct ? some : all;

  std::mt19937_64 random(draw.number);
  Grid grid;
  for (std::size_t axis = 0; axis < grid.size(); ++axis)
    grid.at(axis) = choose_indices(lengths.at(axis), counts.at(axis), random);
  MemberSums sums(call, draw, axes, grid);

  const tilefly_array signal = broadcast_input(call, 0);
  const tilefly_array filter = broadcast_input(call, 1);
  // The data's mean square is 1/3.
  Expected expected{.typical_size = std::sqrt(terms) / 3};
  const std::int64_t count =
      batches_to_sample(members, std::min(direct_work, fourier_work), volume(counts), sampling);
  for (const std::int64_t member : choose_indices(members, count, random)) {
    const std::int64_t signal_start = batch_offset(signal, loops, member);
    const std::int64_t filter_start = batch_offset(filter, loops, member);
    const std::int64_t out_start = batch_offset(call.output, loops, member);
    const std::vector<Value> values = is_direct ? sums.directly(signal_start, filter_start)
                                                : sums.by_transforms(signal_start, filter_start);
    auto value = values.begin();
    for_each_point(grid, [&](const Point& at) {
      expected.samples.push_back(
          {.offset = out_start + dot(at, each(axes, &ConvolvedAxis::out_stride)), .value = *value++});
    });
  }
  return expected;
}

}  // namespace tilefly::harness
