// The definition of every transform, as plain sums in long double.
#pragma once

#include <complex>
#include <vector>

#include "problem/fft_problem.hpp"

namespace tilefly::cpu_fft {

using Values = std::vector<std::complex<long double>>;

/// Both arrays are row-major over the loops and then the axes, in the order of storage along each. Zeros in
/// the input cost nothing. Along the last axis only every `sampling`th output is summed, and the others are
/// 0.
Values direct_sums(const FftProblem& problem, Values input, std::int64_t sampling);

}  // namespace tilefly::cpu_fft
