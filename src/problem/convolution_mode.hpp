// The part of a full convolution that each TILEFLY_MODE_* keeps.
#pragma once

#include <tilefly/tilefly.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <string_view>

#include "problem/convolution_problem.hpp"

namespace tilefly {

/// By the modes' values.
inline constexpr auto mode_names = std::to_array<std::string_view>({"full", "same", "valid", "circular"});

/// A convolved axis, without its strides.
inline FilterAxis axis_in_mode(std::int32_t mode, std::int64_t signal_length, std::int64_t taps) {
  FilterAxis axis{.length = signal_length, .signal_length = signal_length, .taps = taps};
  if (mode == TILEFLY_MODE_FULL) axis.length += taps - 1;
  if (mode == TILEFLY_MODE_SAME) axis.offset = (taps - 1) / 2;
  if (mode == TILEFLY_MODE_VALID) {
    axis.length = std::abs(signal_length - taps) + 1;
    axis.offset = std::min(signal_length, taps) - 1;
  }
  return axis;
}

/// The same work with the filter reversed and conjugated, which turns a convolution into a correlation and
/// back. The filter then starts at what was its last tap.
inline ConvolutionProblem mirrored(ConvolutionProblem problem) {
  for (FilterAxis& axis : problem.axes) {
    axis.filter_stride = -axis.filter_stride;
    if (problem.circular) axis.offset = axis.taps - 1 - axis.offset;
  }
  problem.conjugate_filter = !problem.conjugate_filter && is_complex(problem.filter_type);
  return problem;
}

}  // namespace tilefly
