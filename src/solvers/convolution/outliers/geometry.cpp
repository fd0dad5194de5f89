#include "solvers/convolution/outliers/geometry.hpp"

#include <algorithm>
#include <bit>
#include <ranges>

#include "base/checked.hpp"
#include "solvers/convolution/two_phases.hpp"

namespace tilefly::outliers {
namespace {

kernels::outliers::Axis axis_of(const FilterAxis& axis) {
  return {.length = axis.length,
          .signal_length = axis.signal_length,
          .taps = axis.taps,
          .offset = axis.offset,
          .signal_stride = axis.signal_stride,
          .filter_stride = axis.filter_stride,
          .out_stride = axis.out_stride};
}

bool every_sum_has_every_sample(const FilterAxis& axis, bool circular) {
  if (circular) return axis.taps == axis.length;
  return axis.offset >= axis.signal_length - 1 && axis.length + axis.offset <= axis.taps;
}

int group_for(const FilterAxes& axes) {
  // A run of one output's samples always holds a whole group, wherever it starts.
  const std::int64_t row = std::min(axes.back().taps, axes.back().signal_length);
  // A short signal still has enough groups that a few outliers leave some alone.
  const std::int64_t samples = checked_product(axes, &FilterAxis::signal_length);
  const std::int64_t most = std::clamp<std::int64_t>(samples / few_parts, 1, largest_group);
  return static_cast<int>(std::bit_floor<std::uint64_t>(std::min((row + 1) / 2, most)));
}

}  // namespace

Geometry geometry_of(const ConvolutionProblem& problem, const std::vector<Segments>& segments,
                     std::int64_t points) {
  const ConvolutionProblem stored = problem.fixed_filter ? with_packed_filter(problem) : problem;
  Geometry geometry{.wraps = problem.circular,
                    .signal_is_complex = is_complex(problem.signal_type),
                    .filter_is_complex = is_complex(problem.filter_type),
                    .conjugate_signal = problem.conjugate_signal,
                    .conjugate_filter = problem.conjugate_filter,
                    .ceiling = is_double(problem.signal_type) ? KeyLayout<double>::ceiling(points)
                                                              : KeyLayout<float>::ceiling(points),
                    .group = group_for(problem.axes)};
  bool has_reach = false;
  for (std::size_t index = 0; index < problem.axes.size(); ++index) {
    const std::size_t position = problem.axes.size() - 1 - index;
    const FilterAxis& axis = stored.axes[index];
    geometry.axes[position] = axis_of(axis);
    geometry.segments[position] = segments[index];
    geometry.products *= static_cast<double>(std::min(axis.taps, axis.signal_length));
    has_reach = has_reach || !every_sum_has_every_sample(axis, problem.circular);
  }
  geometry.can_swamp = has_reach || geometry.products <= affordable_products;
  for (const FilterAxis& loop : stored.loops | std::views::reverse)
    geometry.channel_axes[geometry.channel_axis_count++] = axis_of(loop);
  return geometry;
}

Segments whole_axis(const FilterAxis& axis, bool circular) {
  if (!circular) return {.hop = axis.length, .size = axis.signal_length};
  return {.start = axis.offset - (axis.taps - 1), .hop = axis.length, .size = axis.length + axis.taps - 1};
}

}  // namespace tilefly::outliers
