// Overlap-save round other solvers' transforms. The whole array is the case of one segment. A closed form
// picks a few sizes of segment, since each costs the planner three searches.
#include <algorithm>
#include <bit>

#include "base/checked.hpp"
#include "base/factors.hpp"
#include "base/text.hpp"
#include "machine/cpu_profile.hpp"
#include "problem/text_terms.hpp"
#include "solvers/convolution/segments.hpp"
#include "solvers/gpu_cost.hpp"
#include "solvers/signal/chunks.hpp"
#include "solvers/signal/step.hpp"

namespace tilefly::signal {
namespace {

constexpr std::size_t shortlist = 3;

/// From the least power of two that is worth a transform. With 64 times the taps, hardly any overlap is left
/// to save.
constexpr std::int64_t least_size = 16;
constexpr int doublings = 6;

/// Every solver is quick at lengths with no larger factor.
constexpr std::int64_t largest_padded_prime = 5;
/// A length with a larger factor goes through a convolution of its own, and takes about this much longer.
constexpr std::int64_t largest_direct_prime = 13;
constexpr double awkward_slowdown = 3;

/// How often the steps read or write an item.
constexpr double step_accesses = 6;

struct Sizing {
  std::vector<std::int64_t> sizes{};
  double points = 1;
  double segments = 1;
  double slowdown = 1;
  double seconds = 0;
  bool fits = true;
};

std::vector<std::int64_t> sizes_along(const FilterAxis& axis, bool circular) {
  const std::int64_t taps = used_taps(axis, circular).count;
  const std::int64_t whole = whole_size(axis, circular);
  const std::int64_t enough = circular ? whole + taps - 1 : whole;
  // Real transforms are quicker at even lengths.
  const std::int64_t padded = 2 * next_smooth(divide_up(enough, 2), largest_padded_prime);
  std::vector<std::int64_t> sizes{padded};
  if (circular && whole != padded) sizes.push_back(whole);
  std::int64_t size = std::max(least_size, static_cast<std::int64_t>(std::bit_ceil<std::uint64_t>(taps + 1)));
  for (int doubled = 0; doubled <= doublings && size / 2 < enough; ++doubled, size *= 2) {
    if (std::ranges::find(sizes, size) == sizes.end()) sizes.push_back(size);
  }
  return sizes;
}

std::vector<Sizing> all_sizings(const ConvolutionProblem& problem) {
  std::vector<Sizing> sizings(1);
  for (const FilterAxis& axis : problem.axes) {
    std::vector<Sizing> longer;
    for (const std::int64_t size : sizes_along(axis, problem.circular)) {
      const std::int64_t count = segment_count(axis, size, problem.circular, Filtering::by_transforms);
      const bool is_awkward = largest_prime_factor(size) > largest_direct_prime;
      for (Sizing sizing : sizings) {
        sizing.sizes.push_back(size);
        sizing.points *= static_cast<double>(size);
        sizing.segments *= static_cast<double>(count);
        if (is_awkward) sizing.slowdown = awkward_slowdown;
        longer.push_back(std::move(sizing));
      }
    }
    sizings = std::move(longer);
  }
  return sizings;
}

void estimate(Sizing& sizing, const ConvolutionProblem& problem, const Target& target) {
  const DType type = output_type(problem);
  const double bytes = sizing.points * bytes_of(1, type);
  const double items = sizing.segments * static_cast<double>(element_count(problem.loops));
  const double filters = problem.fixed_filter ? 0 : static_cast<double>(filter_count(problem));
  const double transform = sizing.slowdown * sizing.points * rough_point_seconds(sizing.points, type, target);
  const Load steps{.rows = static_cast<std::int64_t>(sizing.points) / sizing.sizes.back(),
                   .bytes = step_accesses * bytes};
  const double item = 2 * transform + step_seconds(steps, target) - step_seconds({}, target);
  sizing.seconds = (items + filters / 2) * item;
  // A bank's results need a second buffer, and each may be padded.
  sizing.fits = (filters + 3) * bytes <= static_cast<double>(target.max_workspace_bytes);
}

Offer offer(const ConvolutionProblem& problem, const Target& target, Planner& planner) {
  std::vector<Sizing> sizings = all_sizings(problem);
  for (Sizing& sizing : sizings) estimate(sizing, problem, target);
  std::ranges::stable_sort(sizings, {}, [](const Sizing& sizing) {
    return std::pair(!sizing.fits, sizing.fits ? sizing.seconds : sizing.points);
  });
  // Work that is quicker than a search gets only one. Wisdom may name any other, of hundreds.
  const std::size_t searched = sizings.front().seconds < machine::cpu::planning_seconds ? 1 : shortlist;

  Offer offer = decline("no solver takes its transforms");
  for (std::size_t index = 0; index < sizings.size(); ++index) {
    const Sizes& sizes = sizings[index].sizes;
    if (index >= searched && !is_wanted(target.wanted_variant, [&] { return " " + join(sizes, 'x'); }))
      continue;
    if (auto candidate = by_segments(problem, sizes, Filtering::by_transforms, target, planner))
      offer.candidates.push_back(std::move(*candidate));
  }
  if (!offer.candidates.empty()) offer.reason.clear();
  return offer;
}

}  // namespace
}  // namespace tilefly::signal

namespace tilefly {

extern const Solver cpu_segments_solver =
    make_solver<ConvolutionProblem, signal::offer>("cpu-segments", Place::cpu);
extern const Solver gpu_segments_solver =
    make_solver<ConvolutionProblem, signal::offer>("segments", Place::gpu);

}  // namespace tilefly
