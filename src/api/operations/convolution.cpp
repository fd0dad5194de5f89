// A convolution's or a correlation's arguments, as a problem.
#include <algorithm>

#include "api/operations/operations.hpp"
#include "api/plans/fixed_filter.hpp"
#include "base/error.hpp"
#include "problem/convolution_mode.hpp"

namespace tilefly::api {
namespace {

/// An input's stride along one axis of the output. Their last axes line up.
std::int64_t stride_along(const tilefly_array& input, std::size_t axis, std::size_t rank) {
  const std::size_t missing = rank - shape_of(input).size();
  return axis < missing ? 0 : stride_of(input, axis - missing);
}

[[noreturn]] void refuse_inputs(const Arguments& arguments, const std::string& rule) {
  refuse_convolution(shape_of(*arguments.arrays[in_slot]), shape_of(*arguments.arrays[filter_slot]), rule);
}

ConvolutionProblem bare_convolution(const Arguments& arguments) {
  check_mode(arguments.mode);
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

  const ConvolvedShape shape =
      convolved_shape(shape_of(signal), shape_of(filter), arguments.axes, arguments.mode);
  std::vector<std::int64_t> right_shape;
  for (std::size_t index = 0; index < rank; ++index) {
    const bool is_convolved = (shape.convolved & TILEFLY_AXIS(index)) != 0;
    FilterAxis axis = shape.axes[index];
    axis.signal_stride = stride_along(signal, index, rank);
    axis.filter_stride = stride_along(filter, index, rank);
    axis.out_stride = stride_of(out, index);
    (is_convolved ? problem.axes : problem.loops).push_back(axis);
    right_shape.push_back(axis.length);
  }
  if (!std::ranges::equal(shape_of(out), right_shape)) {
    refuse_inputs(arguments, format("in the mode {} out must be {}, but is {}", mode_names.at(arguments.mode),
                                    shape_text(right_shape), shape_text(out)));
  }
  if (is_empty(out)) return std::nullopt;
  return canonical(arguments.routine == Routine::correlate ? mirrored(problem) : problem);
}

}  // namespace tilefly::api
