// Convolutions and correlations.
#include <algorithm>

#include "api/boundary/forms.hpp"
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

[[noreturn]] void refuse_inputs(const Call& call, const std::string& rule) {
  refuse_convolution(shape_of(call.inputs[0]), shape_of(call.inputs[filter_index]), rule);
}

ConvolutionProblem bare_convolution(const Call& call, std::int32_t mode) {
  check_mode(mode);
  const tilefly_array& signal = call.inputs[0];
  const tilefly_array& filter = call.inputs[filter_index];
  ConvolutionProblem problem{
      .signal_type = type_of(signal),
      .filter_type = type_of(filter),
      .circular = mode == TILEFLY_MODE_CIRCULAR,
      .conjugate_signal = has_flag(signal, TILEFLY_CONJUGATE),
      .conjugate_filter = has_flag(filter, TILEFLY_CONJUGATE),
      .fixed_filter = has_flag(filter, TILEFLY_FIXED),
      .operands = {operand_along(call, 0), Operand{}, operand_along(call, call.inputs.size())}};
  const std::string_view signal_type = name_of(problem.signal_type);
  const std::string_view filter_type = name_of(problem.filter_type);
  if (real_of(problem.signal_type) != real_of(problem.filter_type)) {
    fail(Status::invalid, "signal is {} and filter is {}; their precisions must be equal", signal_type,
         filter_type);
  }
  if (is_half(problem.signal_type)) {
    fail(Status::unsupported, "signal is {}; convolutions need single or double precision", signal_type);
  }
  if (type_of(call.output) != output_type(problem)) {
    fail(Status::invalid, "out is {}; with a signal of {} and a filter of {} it must be {}",
         name_of(type_of(call.output)), signal_type, filter_type, name_of(output_type(problem)));
  }
  return problem;
}

auto convolution(bool correlates, const tilefly_array* signal, const tilefly_array* filter,
                 const tilefly_array* out, std::uint32_t axes, std::int32_t mode) {
  return [=] {
    return call_of(ConvolutionParameters{.correlates = correlates, .axes = axes, .mode = mode},
                   {signal, filter}, out);
  };
}

}  // namespace

Roles roles_of(const ConvolutionParameters& /*convolution*/) {
  static constexpr std::array<Role, 3> roles{
      {{"signal", TILEFLY_CONJUGATE}, {"filter", TILEFLY_CONJUGATE | TILEFLY_FIXED}, {"out"}}};
  return roles;
}

std::optional<Problem> problem_of(const Call& call, const ConvolutionParameters& convolution) {
  ConvolutionProblem problem = bare_convolution(call, convolution.mode);
  const tilefly_array& signal = call.inputs[0];
  const tilefly_array& given_filter = call.inputs[filter_index];
  const tilefly_array filter = problem.fixed_filter ? packed_view(given_filter) : given_filter;
  const tilefly_array& out = call.output;
  const auto rank = static_cast<std::size_t>(std::max(signal.rank, filter.rank));
  if (shape_of(out).size() != rank) {
    refuse_inputs(call, format("out must have rank {}, but is {}", rank, shape_text(out)));
  }

  const ConvolvedShape shape =
      convolved_shape(shape_of(signal), shape_of(filter), convolution.axes, convolution.mode);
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
    refuse_inputs(call, format("in the mode {} out must be {}, but is {}", mode_names.at(convolution.mode),
                               shape_text(right_shape), shape_text(out)));
  }
  if (is_empty(out)) return std::nullopt;
  return canonical(convolution.correlates ? mirrored(problem) : problem);
}

}  // namespace tilefly::api

using namespace tilefly::api;

tilefly_status tilefly_convolve(const tilefly_array* signal, const tilefly_array* filter,
                                const tilefly_array* out, uint32_t axes, int32_t mode,
                                const tilefly_options* options) {
  return one_call_form(__func__, options, convolution(false, signal, filter, out, axes, mode));
}

tilefly_status tilefly_plan_convolve(tilefly_plan** plan, const tilefly_array* signal,
                                     const tilefly_array* filter, const tilefly_array* out, uint32_t axes,
                                     int32_t mode, const tilefly_options* options) {
  return planning_form(__func__, plan, options, convolution(false, signal, filter, out, axes, mode));
}

tilefly_status tilefly_correlate(const tilefly_array* signal, const tilefly_array* filter,
                                 const tilefly_array* out, uint32_t axes, int32_t mode,
                                 const tilefly_options* options) {
  return one_call_form(__func__, options, convolution(true, signal, filter, out, axes, mode));
}

tilefly_status tilefly_plan_correlate(tilefly_plan** plan, const tilefly_array* signal,
                                      const tilefly_array* filter, const tilefly_array* out, uint32_t axes,
                                      int32_t mode, const tilefly_options* options) {
  return planning_form(__func__, plan, options, convolution(true, signal, filter, out, axes, mode));
}
