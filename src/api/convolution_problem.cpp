// A convolution's or a correlation's arguments, as a problem.
#include <algorithm>
#include <bit>

#include "api/fixed_filter.hpp"
#include "api/problems.hpp"
#include "base/error.hpp"
#include "problem/convolution_mode.hpp"

namespace tilefly::api {
namespace {

/// An input along one axis of the output. Their last axes line up.
Dimension dimension_of(const tilefly_array& input, std::size_t axis, std::size_t rank) {
  const std::size_t missing = rank - shape_of(input).size();
  if (axis < missing) return {};
  return {.length = input.shape[axis - missing], .stride = stride_of(input, axis - missing)};
}

[[noreturn]] void refuse_inputs(const Arguments& arguments, const std::string& rule) {
  fail(Status::invalid, "signal is {} and filter is {}; {}", shape_text(*arguments.arrays[in_slot]),
       shape_text(*arguments.arrays[filter_slot]), rule);
}

ConvolutionProblem bare_convolution(const Arguments& arguments) {
  if (arguments.mode < TILEFLY_MODE_FULL || arguments.mode > TILEFLY_MODE_CIRCULAR) {
    fail(Status::invalid, "mode is {}; use a TILEFLY_MODE_* value", arguments.mode);
  }
  const tilefly_array& signal = *arguments.arrays[in_slot];
  const tilefly_array& filter = *arguments.arrays[filter_slot];
  ConvolutionProblem problem{.signal_type = type_of(signal),
                             .filter_type = type_of(filter),
                             .circular = arguments.mode == TILEFLY_MODE_CIRCULAR,
                             .conjugate_signal = has_flag(signal, TILEFLY_CONJUGATE),
                             .conjugate_filter = has_flag(filter, TILEFLY_CONJUGATE),
                             .fixed_filter = arguments.has_fixed_filter()};
  const std::string_view signal_type = name_of(problem.signal_type);
  const std::string_view filter_type = name_of(problem.filter_type);
  if (real_of(problem.signal_type) != real_of(problem.filter_type)) {
    fail(Status::invalid, "signal is {} and filter is {}; their precisions must be equal", signal_type,
         filter_type);
  }
  if (is_half(problem.signal_type)) {
    fail(Status::unsupported, "signal is {}; convolutions need single or double precision", signal_type);
  }
  if (type_of(arguments.output()) != output_type(problem)) {
    fail(Status::invalid, "out is {}; with a signal of {} and a filter of {} it must be {}",
         name_of(type_of(arguments.output())), signal_type, filter_type, name_of(output_type(problem)));
  }
  return problem;
}

std::uint32_t convolved_axes(const Arguments& arguments, std::size_t rank) {
  const std::uint32_t axes = resolve_axes(arguments.axes, rank);
  const auto count = static_cast<std::size_t>(std::popcount(axes));
  if (count == 0 || count > max_convolved_axes) {
    fail(Status::invalid, "axes is {:#x}, which names {} axes; a convolution takes 1 to {}", arguments.axes,
         count, max_convolved_axes);
  }
  return axes;
}

FilterAxis convolved_axis(const Arguments& arguments, std::int64_t signal_length, std::int64_t taps) {
  if (signal_length == 0 || taps == 0) {
    refuse_inputs(arguments, format("the {} is empty, but needs at least one value along each convolved axis",
                                    taps == 0 ? "filter" : "signal"));
  }
  // Only an array that is empty along another axis can claim such a length.
  if (static_cast<double>(std::max(signal_length, taps)) > max_array_bytes) {
    refuse_inputs(arguments, "a convolved axis may be at most 2^56 long");
  }
  if (arguments.mode == TILEFLY_MODE_CIRCULAR && taps > signal_length) {
    refuse_inputs(arguments, "in the mode circular the filter may not be longer than the signal");
  }
  return axis_in_mode(arguments.mode, signal_length, taps);
}

FilterAxis broadcast_axis(const Arguments& arguments, std::int64_t signals, std::int64_t filters) {
  if (signals != filters && signals != 1 && filters != 1) {
    refuse_inputs(arguments, "along an axis that is not convolved, their lengths must be equal or 1");
  }
  return {.length = signals == 1 ? filters : signals};
}

/// As in fftconvolve, a length of 1 only broadcasts.
void check_cover(const Arguments& arguments, FilterAxes axes) {
  std::erase_if(axes, [](const FilterAxis& axis) { return std::min(axis.signal_length, axis.taps) == 1; });
  const auto signal_covers = [](const FilterAxis& axis) { return axis.signal_length >= axis.taps; };
  const auto filter_covers = [](const FilterAxis& axis) { return axis.signal_length <= axis.taps; };
  if (!std::ranges::all_of(axes, signal_covers) && !std::ranges::all_of(axes, filter_covers)) {
    refuse_inputs(arguments, "in the mode valid one must cover the other along all convolved axes");
  }
}

}  // namespace

std::optional<Problem> convolution_problem(const Arguments& arguments) {
  ConvolutionProblem problem = bare_convolution(arguments);
  const tilefly_array& signal = *arguments.arrays[in_slot];
  const tilefly_array& given_filter = *arguments.arrays[filter_slot];
  const tilefly_array filter = problem.fixed_filter ? packed_view(given_filter) : given_filter;
  const tilefly_array& out = arguments.output();
  const auto rank = static_cast<std::size_t>(std::max(signal.rank, filter.rank));
  if (shape_of(out).size() != rank) {
    refuse_inputs(arguments, format("out must have rank {}, but is {}", rank, shape_text(out)));
  }

  const std::uint32_t axes = convolved_axes(arguments, rank);
  std::vector<std::int64_t> right_shape;
  for (std::size_t index = 0; index < rank; ++index) {
    const Dimension in_signal = dimension_of(signal, index, rank);
    const Dimension in_filter = dimension_of(filter, index, rank);
    const bool is_convolved = (axes & TILEFLY_AXIS(index)) != 0;
    FilterAxis axis =
        (is_convolved ? convolved_axis : broadcast_axis)(arguments, in_signal.length, in_filter.length);
    axis.signal_stride = in_signal.stride;
    axis.filter_stride = in_filter.stride;
    axis.out_stride = stride_of(out, index);
    (is_convolved ? problem.axes : problem.loops).push_back(axis);
    right_shape.push_back(axis.length);
  }
  if (arguments.mode == TILEFLY_MODE_VALID) check_cover(arguments, problem.axes);
  if (!std::ranges::equal(shape_of(out), right_shape)) {
    refuse_inputs(arguments, format("in the mode {} out must be {}, but is {}", mode_names.at(arguments.mode),
                                    shape_text(right_shape), shape_text(out)));
  }
  if (is_empty(out)) return std::nullopt;
  return canonical(arguments.routine == Routine::correlate ? mirrored(problem) : problem);
}

}  // namespace tilefly::api
