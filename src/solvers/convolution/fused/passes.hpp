// A scheme as passes of the FFT kernel.
#pragma once

#include <optional>

#include "solvers/convolution/fused/schemes.hpp"
#include "solvers/fft/pass/pass_split.hpp"

namespace tilefly::fused {

struct ConvolutionPasses {
  /// From the filter to its spectrum. Its passes have all the loops, and meet in the output.
  pass::PassSplit filter;
  std::size_t spectrum_bytes = 0;
  /// Forward and inverse, giving the conjugate of the result times the box's volume. A single pass has all
  /// the loops.
  pass::PassSplit signal;
};

/// How fused functions change the passes.
struct Demands {
  /// The problem's filter strides are those of the spectrum itself, with its frequencies in their natural
  /// order.
  bool given_spectrum = false;
  bool spares_output = false;  ///< Nothing may wait in the output between passes.
};

/// Nothing if the kernel cannot count so many dimensions.
std::optional<ConvolutionPasses> passes_of(const ConvolutionProblem& problem, const Scheme& scheme,
                                           Demands demands = {});

}  // namespace tilefly::fused
