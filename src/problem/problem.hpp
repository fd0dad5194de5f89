// Anything that can be planned.
#pragma once

#include <string>
#include <variant>

#include "problem/convolution_problem.hpp"
#include "problem/copy_problem.hpp"
#include "problem/fft_problem.hpp"
#include "problem/gemm_problem.hpp"
#include "problem/stft_problem.hpp"

namespace tilefly {

using Problem = std::variant<FftProblem, GemmProblem, CopyProblem, ConvolutionProblem, StftProblem>;

/// One line, `OP DTYPE SHAPE [key=value ...]`. Different canonical problems have different texts.
std::string to_text(const Problem& problem);

}  // namespace tilefly
