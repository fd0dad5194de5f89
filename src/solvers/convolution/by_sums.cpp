// A short filter by its definition, on segments in a buffer, where no tap has to check for the signal's ends.
#include <algorithm>
#include <array>

#include "solvers/convolution/segments.hpp"
#include "solvers/signal/chunks.hpp"

namespace tilefly::signal {
namespace {

/// Transforms are far quicker past this, and a running sum's error grows with its length.
constexpr std::int64_t most_taps = 512;

/// A segment's results along each axis, the fastest first, for one to three axes. The rows that one result
/// needs then stay in L1, and the overlap is a small part of the whole.
constexpr std::array<std::array<std::int64_t, max_convolved_axes>, max_convolved_axes> most_results{
    {{2048}, {256, 64}, {128, 16, 16}}};

Offer offer(const ConvolutionProblem& problem, const Target& target, Planner& planner) {
  std::int64_t tap_count = 1;
  for (const FilterAxis& axis : problem.axes) tap_count *= used_taps(axis, problem.circular).count;
  if (tap_count > most_taps) return decline("it takes at most {} taps", most_taps);

  // Smaller segments, if the workspace is short.
  std::array<std::int64_t, max_convolved_axes> results = most_results[problem.axes.size() - 1];
  while (true) {
    std::vector<std::int64_t> sizes;
    for (const FilterAxis& axis : problem.axes) {
      const std::int64_t most = results[problem.axes.size() - 1 - sizes.size()];
      sizes.push_back(part_size(axis.length, most) + used_taps(axis, problem.circular).count - 1);
    }
    Candidate candidate = by_segments(problem, sizes, Filtering::by_sums, target, planner).value();
    std::int64_t& longest = *std::ranges::max_element(results);
    if (candidate.workspace_bytes <= target.max_workspace_bytes || longest == 1)
      return offer_one(std::move(candidate));
    longest /= 2;
  }
}

}  // namespace
}  // namespace tilefly::signal

namespace tilefly {

extern const Solver cpu_sums_solver = make_solver<ConvolutionProblem, signal::offer>("cpu-sums", Place::cpu);
extern const Solver gpu_sums_solver = make_solver<ConvolutionProblem, signal::offer>("sums", Place::gpu);

}  // namespace tilefly
