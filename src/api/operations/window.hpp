// The window of a short-time transform: reading it, and whether it can be inverted.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "api/boundary/arguments.hpp"
#include "problem/stft_problem.hpp"

namespace tilefly::api {

/// Checks the caller's window, and reads it. Throws invalid.
std::vector<double> window_values(const tilefly_array* window);

/// Throws invalid unless each value is finite in this precision.
void check_finite(const std::vector<double>& window, DType precision);

/// The first sample to which no frame gives a weight that rounding would not drown. The time taken grows with
/// the window alone.
std::optional<std::int64_t> first_sample_without_weight(const StftProblem& problem);

}  // namespace tilefly::api
