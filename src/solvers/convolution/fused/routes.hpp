// A scheme as passes of the FFT kernel.
#pragma once

#include <optional>

#include "solvers/convolution/fused/schemes.hpp"
#include "solvers/fft/pass/route.hpp"

namespace tilefly::fused {

struct Routes {
  /// The way there, from the filter to its spectrum. Its passes have all the loops, and meet in the output.
  pass::Route filter;
  std::size_t spectrum_bytes = 0;
  /// There and back, giving the conjugate of the result times the box's volume. A single pass has all the
  /// loops.
  pass::Route signal;
};

/// Nothing if the kernel cannot count so many dimensions.
std::optional<Routes> routes_of(const ConvolutionProblem& problem, const Scheme& scheme);

}  // namespace tilefly::fused
