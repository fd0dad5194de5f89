// A convolution by overlapping segments of the signal. A chunk of them is gathered into a buffer, filtered
// there, and cropped into the output. A segment that meets a bank of filters is gathered and transformed
// once.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "planner/solver.hpp"

namespace tilefly::signal {

/// The taps along an axis that ever meet the signal, and the output's offset within their convolution.
struct UsedTaps {
  std::int64_t first = 0;
  std::int64_t count = 1;
  std::int64_t offset = 0;
};

UsedTaps used_taps(const FilterAxis& axis, bool circular);

/// The least size at which one circular convolution gives all the output along an axis. For a circular
/// problem no larger one does, until it holds the taps as well.
std::int64_t whole_size(const FilterAxis& axis, bool circular);

enum class Filtering : std::uint8_t { by_sums, by_transforms };

/// `sizes` are the segments', in the order of the problem's axes. Each is at least the used taps. Nothing if
/// no solver takes the transforms.
std::optional<Candidate> by_segments(const ConvolutionProblem& problem,
                                     const std::vector<std::int64_t>& sizes, Filtering filtering,
                                     const Target& target, Planner& planner);

/// How many segments of `size` cover an axis.
std::int64_t segment_count(const FilterAxis& axis, std::int64_t size, bool circular, Filtering filtering);

}  // namespace tilefly::signal
