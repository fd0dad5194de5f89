// What cuFFT does directly.
#pragma once

#include <string>
#include <variant>

#include "gpu/cufft.hpp"
#include "problem/fft_problem.hpp"

namespace tilefly {

inline constexpr std::size_t cufft_max_rank = 3;

/// A canonical problem in cuFFT's terms, or the reason why it has none.
std::variant<gpu::CufftShape, std::string> cufft_shape(const FftProblem& problem);

/// The problem need not be canonical.
inline bool suits_cufft(const FftProblem& problem) {
  return std::holds_alternative<gpu::CufftShape>(cufft_shape(canonical(problem)));
}

}  // namespace tilefly
