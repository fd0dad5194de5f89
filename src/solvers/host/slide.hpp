// The axis along which one long signal is cut: a convolution's slowest, a short-time transform's frames, or
// its inverse's samples. Parts of the output are disjoint, and the parts of the input that they need overlap.
#pragma once

#include <cstdint>
#include <optional>

#include "problem/problem.hpp"

namespace tilefly::staging {

struct Range {
  std::int64_t begin = 0;
  std::int64_t end = 0;
};

/// Outputs from b to e read the inputs from (b pace + lead) / period to (e pace + lag) / period, rounded
/// down, as far as there are any.
struct Slide {
  std::int64_t outputs = 1;
  std::int64_t inputs = 1;
  std::int64_t pace = 1;
  std::int64_t period = 1;
  std::int64_t lead = 0;
  std::int64_t lag = 0;
  std::int64_t in_step = 0;  ///< Bytes from one index to the next.
  std::int64_t out_step = 0;

  /// Never empty.
  [[nodiscard]] Range inputs_for(Range part) const;

  /// The outputs that do not reach past the input's ends. Parts of them are equal problems if their lengths
  /// are equal and they start a multiple of the period apart.
  [[nodiscard]] Range interior() const;

  /// About how many outputs' worth of input two neighbours share.
  [[nodiscard]] std::int64_t overlap() const;
};

/// Nothing for a circular convolution, whose ends meet, or for any other kind of problem.
std::optional<Slide> slide_of(const Problem& problem);

/// The problem that gives those outputs from their inputs.
Problem part_of(Problem problem, const Slide& slide, Range part);

}  // namespace tilefly::staging
