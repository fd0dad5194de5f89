// The window of a short-time transform: reading it, and whether it can be inverted.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "api/boundary/arguments.hpp"
#include "problem/stft_problem.hpp"

namespace tilefly::api {

/// The values of the arguments' window, which are finite in the arrays' precision. Throws invalid.
std::vector<double> window_values(const Arguments& arguments);

/// The first sample to which no frame gives a weight that rounding would not drown. The time taken grows with
/// the window alone.
std::optional<std::int64_t> first_sample_without_weight(const StftProblem& problem);

}  // namespace tilefly::api
