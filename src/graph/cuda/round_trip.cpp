// A transform, a function of its spectrum, and the transform back. That is a circular convolution with the
// function in the filter's place, so the spectrum along at least one axis never reaches memory.
#include <algorithm>

#include "base/factors.hpp"
#include "graph/cuda/hooked.hpp"
#include "problem/layout.hpp"
#include "solvers/convolution/fused/passes.hpp"
#include "solvers/fft/pass/candidates.hpp"
#include "solvers/fft/pass/method.hpp"
#include "solvers/fft/sequence.hpp"

namespace tilefly::graph {
namespace {

FilterAxes periods_of(const Axes& there, const Axes& back) {
  FilterAxes axes;
  for (std::size_t index = 0; index < there.size(); ++index) {
    const std::int64_t length = there[index].length;
    if (length == 1) continue;
    axes.push_back({.length = length,
                    .signal_stride = there[index].in_stride,
                    .filter_stride = there[index].out_stride,
                    .out_stride = back[index].out_stride,
                    .signal_length = length,
                    .taps = length});
  }
  return axes;
}

/// All the axes there and back, in one split.
std::vector<Candidate> whole_candidates(const RoundTrip& trip, const pass::FusedFunctions& hooks,
                                        const Target& target) {
  const DType type = input_type(trip.there);
  const ConvolutionProblem problem{.signal_type = type,
                                   .filter_type = type,
                                   .axes = periods_of(trip.there.axes, trip.back.axes),
                                   .loops = periods_of(trip.there.loops, trip.back.loops),
                                   .circular = true};
  fused::Cuts cuts;
  for (const FilterAxis& axis : problem.axes) {
    if (largest_prime_factor(axis.length) > pass::largest_direct_prime) return {};
    cuts.push_back({.length = axis.length, .is_period = true});
  }
  if (cuts.empty() || cuts.size() > max_convolved_axes) return {};

  const pass::Factors factors{.conjugate_input = trip.there.conjugate_input,
                              .conjugate_output = trip.back.conjugate_output,
                              .scale = trip.back.scale,
                              .hooks = hooks};
  std::vector<Candidate> candidates;
  for (const fused::Scheme& scheme : fused::schemes_of(cuts, type, target.device->properties())) {
    // The function knows the half that NumPy keeps, and no other.
    const fused::Part& halved = scheme.parts.front();
    if (!is_complex(type) &&
        (halved.axis + 1 < cuts.size() || halved.length != trip.there.axes.back().length))
      continue;
    if (const auto splits =
            fused::passes_of(problem, scheme, {.given_spectrum = true, .spares_output = hooks.store}))
      std::ranges::move(pass::candidates_for(splits->signal, factors, target),
                        std::back_inserter(candidates));
  }
  return candidates;
}

FftProblem without_axis(FftProblem problem, std::size_t index) {
  problem.loops.push_back(problem.axes[index]);
  problem.axes.erase(problem.axes.begin() + static_cast<std::ptrdiff_t>(index));
  problem.scale = 1;
  return problem;
}

/// The part of the trip along one axis, in place in the spectrum.
RoundTrip along_axis(const RoundTrip& trip, std::size_t index) {
  FftProblem there = trip.there;
  there.kind = FftKind::complex;
  there.axes.clear();
  for (std::size_t axis = 0; axis < trip.there.axes.size(); ++axis) {
    (axis == index ? there.axes : there.loops).emplace_back(trip.there.axes[axis]).length =
        output_length(trip.there, axis);
  }
  for (Axes* axes : {&there.axes, &there.loops}) {
    for (Axis& axis : *axes) axis.in_stride = axis.out_stride;
  }
  FftProblem back = there;
  back.conjugate_output = !there.conjugate_input;
  back.scale = trip.back.scale;
  return {.there = there, .back = back};
}

/// The other axes as transforms of their own, which have more methods than a convolution has.
std::vector<Candidate> peeled_candidates(const RoundTrip& trip, std::size_t index,
                                         const pass::FusedFunctions& hooks, const Target& target,
                                         Planner& planner) {
  const auto only = [&](bool pass::FusedFunctions::* step) {
    pass::FusedFunctions own{.text = hooks.text};
    own.*step = hooks.*step;
    return own;
  };
  const auto middle =
      choose_round_trip(along_axis(trip, index), only(&pass::FusedFunctions::middle), target, planner);
  if (!middle) return {};
  const auto first =
      choose_hooked(without_axis(trip.there, index), only(&pass::FusedFunctions::load), target, planner);
  const auto last =
      choose_hooked(without_axis(trip.back, index), only(&pass::FusedFunctions::store), target, planner);
  if (!first || !last) return {};
  const Sequence sequence{.variant = "turning along one axis",
                          .buffer_bytes = extent_of(layouts_of(trip.there).back()).bytes(),
                          .steps = {{.work = *first, .from = Endpoint::input, .to = Endpoint::buffer},
                                    {.work = *middle, .from = Endpoint::buffer, .to = Endpoint::buffer},
                                    {.work = *last, .from = Endpoint::buffer, .to = Endpoint::output}}};
  return offer_sequence(sequence, target, planner).candidates;
}

}  // namespace

std::optional<Choice> choose_round_trip(const RoundTrip& trip, const pass::FusedFunctions& hooks,
                                        const Target& target, Planner& planner) {
  std::vector<Candidate> candidates = whole_candidates(trip, hooks, target);
  const Axes& axes = trip.there.axes;
  const auto slowest = static_cast<std::size_t>(
      std::ranges::find_if(axes, [](const Axis& axis) { return axis.length > 1; }) - axes.begin());
  if (slowest + 1 < axes.size())
    std::ranges::move(peeled_candidates(trip, slowest, hooks, target, planner),
                      std::back_inserter(candidates));
  return quickest(std::move(candidates), "round-trip", to_text(canonical(trip.there)), target);
}

}  // namespace tilefly::graph
