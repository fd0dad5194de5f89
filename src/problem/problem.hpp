// Anything that can be planned.
#pragma once

#include <string>
#include <variant>

#include "problem/convolution_problem.hpp"
#include "problem/copy_problem.hpp"
#include "problem/fft_problem.hpp"
#include "problem/gemm_problem.hpp"
#include "problem/round_trip_problem.hpp"
#include "problem/stft_problem.hpp"

namespace tilefly {

using Problem =
    std::variant<FftProblem, GemmProblem, CopyProblem, ConvolutionProblem, StftProblem, RoundTripProblem>;

/// The operand of the array that layouts_of puts at `index`. Copies and short-time transforms have plain
/// ones.
const Operand& operand_of(const Problem& problem, std::size_t index);

/// Of all its operands together.
OperandFeatures features_of(const Problem& problem);

/// One line, `OP DTYPE SHAPE [key=value ...]`. Different canonical problems have different texts.
std::string to_text(const Problem& problem);

}  // namespace tilefly
