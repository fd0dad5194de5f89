// The orders in which to transform the axes of a padded or cropped problem. An axis has a line for each place
// that the others hold at the time, so those that crop should go early, and those that pad late.
#pragma once

#include <cstddef>
#include <vector>

#include "problem/fft_problem.hpp"

namespace tilefly {

/// Indices into a problem's axes, from the first that is transformed to the last.
using AxisOrder = std::vector<std::size_t>;

/// Those worth an estimate, three at most. Without boxes there is only the usual one.
std::vector<AxisOrder> axis_orders(const FftProblem& problem);

/// The same work, with its axes listed so that this is their usual order. It is not canonical.
FftProblem in_order(const FftProblem& problem, const AxisOrder& order);

}  // namespace tilefly
