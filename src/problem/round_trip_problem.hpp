// A transform, a function of its spectrum, and the inverse transform, without addresses.
#pragma once

#include <memory>

#include "problem/fft_problem.hpp"

namespace tilefly {

/// The two transforms have the same axes and loops in the same order, and no origins. They are both complex,
/// or real to complex and back. Only the first one's input and the second one's output are in memory.
struct RoundTripProblem {
  FftProblem forward;  ///< Its scale is 1, and it does not conjugate its output.
  FftProblem inverse;  ///< It conjugates its input, whose strides are those of the other's output.
  std::shared_ptr<const FusedFunction> middle;  ///< It gets offsets by those strides.

  bool operator==(const RoundTripProblem&) const = default;
};

/// Axes keep their order, which pairs them.
inline RoundTripProblem canonical(RoundTripProblem problem) { return problem; }

}  // namespace tilefly
