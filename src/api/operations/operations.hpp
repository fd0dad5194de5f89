// From a call's arguments to its problem. Each function checks that the arrays fit together, and gives
// nothing if the output is empty. Scalars are taken to be on the host.
#pragma once

#include <optional>

#include "api/boundary/arguments.hpp"
#include "problem/problem.hpp"

namespace tilefly::api {

std::optional<Problem> fourier_problem(const Arguments& arguments);
std::optional<Problem> real_to_real_problem(const Arguments& arguments);
std::optional<Problem> copy_problem(const Arguments& arguments);
std::optional<Problem> product_problem(const Arguments& arguments);
std::optional<Problem> convolution_problem(const Arguments& arguments);
std::optional<Problem> short_time_problem(const Arguments& arguments);

inline std::optional<Problem> problem_of(const Arguments& arguments) {
  switch (arguments.routine) {
    case Routine::fft:
    case Routine::ifft: return fourier_problem(arguments);
    case Routine::r2r:
    case Routine::ir2r: return real_to_real_problem(arguments);
    case Routine::gemm: return product_problem(arguments);
    case Routine::convolve:
    case Routine::correlate: return convolution_problem(arguments);
    case Routine::stft:
    case Routine::istft: return short_time_problem(arguments);
    default: return copy_problem(arguments);
  }
}

}  // namespace tilefly::api
