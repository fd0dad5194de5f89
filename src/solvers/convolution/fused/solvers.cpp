// Convolution within the FFT kernel. The load step pads a segment, the middle step multiplies its spectrum by
// the filter's, and the store step keeps the results that did not wrap round.
#include <algorithm>

#include "base/error.hpp"
#include "planner/solver.hpp"
#include "solvers/convolution/fused/passes.hpp"
#include "solvers/convolution/outliers/guard.hpp"
#include "solvers/convolution/two_phases.hpp"
#include "solvers/fft/pass/candidates.hpp"
#include "solvers/fft/pass/separate_launches.hpp"
#include "solvers/gpu_cost.hpp"

namespace tilefly::fused {
namespace {

/// The forward transform takes about this share of a convolution's time.
constexpr double forward_share = 0.6;

/// Its kernels are searched for only when it is built. It also divides by the box's `points`, without which
/// the inverse transform would overflow long before its result does.
Candidate preparation(const ConvolutionPasses& splits, const ConvolutionProblem& problem, std::int64_t points,
                      double seconds_per_box, Target target) {
  target.wanted_variant.clear();  // That names the signal's kernels.
  return {.variant = {},
          .seconds = forward_share * seconds_per_box * static_cast<double>(filter_count(problem)) +
                     launch_seconds * static_cast<double>(splits.filter.passes.size()),
          .build =
              [split = splits.filter, conjugate = problem.conjugate_filter, points, target] {
                const std::optional<Candidate> launches = pass::separate_launches(
                    split, {.conjugate_input = conjugate, .scale = 1 / static_cast<double>(points)}, target);
                if (!launches) fail(Status::unsupported, "the filter's transform fits no block");
                return launches->build();
              },
          .compiles = true};
}

void add_candidates(Offer& offer, const ConvolutionProblem& problem, const Scheme& scheme,
                    const Target& target) {
  const std::optional<ConvolutionPasses> splits = passes_of(problem, scheme);
  if (!splits) return;
  auto boxes = static_cast<double>(element_count(problem.loops));
  std::int64_t points = 1;
  std::vector<outliers::Segments> segments;
  for (const Cut& cut : scheme.cuts) {
    points *= cut.length;
    boxes *= static_cast<double>(cut.segments);
    const FilterAxis& axis = problem.axes[segments.size()];
    segments.push_back(cut.is_period ? outliers::whole_axis(axis, true)
                                     : outliers::Segments{axis.offset - cut.skip, cut.hop(), cut.length});
  }
  const outliers::Geometry geometry = outliers::geometry_of(problem, segments, points);
  const pass::Factors factors{
      .conjugate_input = problem.conjugate_signal,
      .only_conjugates = true,
      .screening = geometry.can_swamp ? outliers::Screening::magnitudes : outliers::Screening::ceiling};
  const Target rest = outliers::within_guard(target);
  for (Candidate& apply : pass::candidates_for(splits->signal, factors, rest)) {
    Candidate prepare = preparation(*splits, problem, points, apply.seconds / boxes, rest);
    Candidate both = candidate_of(
        {.prepare = std::move(prepare), .prepared_bytes = splits->spectrum_bytes, .apply = std::move(apply)},
        problem, rest);
    offer.candidates.push_back(outliers::guarded(std::move(both), problem, geometry, target));
  }
}

/// A box that fits no block makes a trip and a half at best.
double least_seconds_in_passes(const ConvolutionProblem& problem, const Cuts& cuts,
                               const gpu::Device& device) {
  constexpr double least_trips = 1.5;
  auto values = static_cast<double>(element_count(problem.loops));
  for (const Cut& cut : cuts) values *= static_cast<double>(cut.length * cut.segments);
  return memory_seconds(device,
                        2 * least_trips * values * static_cast<double>(size_of(output_type(problem))));
}

template <Extent Cutting>
Offer offer(const ConvolutionProblem& problem, const Target& target, Planner& planner) {
  const gpu::DeviceProperties& device = target.device->properties();
  Offer offer = decline("{}", Cutting == Extent::whole ? "the padded array divides into no passes"
                                                       : "one segment would hold all of the signal");
  for (const Cuts& cuts : likely_cuts(problem, Cutting, device)) {
    const bool needs_one_block =
        least_seconds_in_passes(problem, cuts, *target.device) > planner.time_to_beat();
    for (const Scheme& scheme : schemes_of(cuts, output_type(problem), device)) {
      if (needs_one_block && scheme.group_ends.size() > 1) continue;
      add_candidates(offer, problem, scheme, target);
    }
  }
  pass::keep_best(offer, target);
  return offer;
}

}  // namespace
}  // namespace tilefly::fused

namespace tilefly {

extern const Solver overlap_save_solver =
    make_solver<ConvolutionProblem, fused::offer<fused::Extent::segments>>("overlap-save", Place::gpu);
extern const Solver whole_array_solver =
    make_solver<ConvolutionProblem, fused::offer<fused::Extent::whole>>("whole-array", Place::gpu);

}  // namespace tilefly
