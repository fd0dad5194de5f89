// A transform, a function of its spectrum, and the inverse. That is a circular convolution with the function
// in the filter's place, so the spectrum along at least one axis need never reach memory.
#include <algorithm>

#include "base/factors.hpp"
#include "solvers/convolution/fused/passes.hpp"
#include "solvers/fft/pass/candidates.hpp"
#include "solvers/fft/pass/method.hpp"
#include "solvers/fft/sequence.hpp"
#include "solvers/operands/dense.hpp"

namespace tilefly {
namespace {

FilterAxes periods_of(const Axes& forward, const Axes& inverse) {
  FilterAxes axes;
  for (std::size_t index = 0; index < forward.size(); ++index) {
    const std::int64_t length = forward[index].length;
    if (length == 1) continue;
    axes.push_back({.length = length,
                    .signal_stride = forward[index].in_stride,
                    .filter_stride = forward[index].out_stride,
                    .out_stride = inverse[index].out_stride,
                    .signal_length = length,
                    .taps = length});
  }
  return axes;
}

/// Every axis in the passes of one convolution.
std::vector<Candidate> whole_candidates(const RoundTripProblem& trip, const Target& target) {
  const DType type = input_type(trip.forward);
  const ConvolutionProblem problem{.signal_type = type,
                                   .filter_type = type,
                                   .axes = periods_of(trip.forward.axes, trip.inverse.axes),
                                   .loops = periods_of(trip.forward.loops, trip.inverse.loops),
                                   .circular = true};
  fused::Cuts cuts;
  for (const FilterAxis& axis : problem.axes) {
    if (largest_prime_factor(axis.length) > pass::largest_direct_prime) return {};
    cuts.push_back({.length = axis.length, .is_period = true});
  }
  if (cuts.empty() || cuts.size() > max_convolved_axes) return {};

  const pass::Factors factors{.conjugate_input = trip.forward.conjugate_input,
                              .conjugate_output = trip.inverse.conjugate_output,
                              .scale = trip.inverse.scale,
                              .load = trip.forward.operands.front().function,
                              .middle = trip.middle,
                              .store = trip.inverse.operands.back().function};
  std::vector<Candidate> candidates;
  for (const fused::Scheme& scheme : fused::schemes_of(cuts, type, target.device->properties())) {
    // The function knows the half that NumPy keeps, and no other.
    const fused::Part& halved = scheme.parts.front();
    if (!is_complex(type) &&
        (halved.axis + 1 < cuts.size() || halved.length != trip.forward.axes.back().length))
      continue;
    const fused::Demands demands{.given_spectrum = true, .spares_output = factors.store != nullptr};
    if (const auto passes = fused::passes_of(problem, scheme, demands))
      std::ranges::move(pass::candidates_for(passes->signal, factors, target),
                        std::back_inserter(candidates));
  }
  const gpu::Device& device = *target.device;
  const double seconds = function_seconds(trip.forward, device) + function_seconds(trip.inverse, device) +
                         function_seconds(trip.middle, output_count(trip.forward), 0, device);
  for (Candidate& candidate : candidates) candidate.seconds += seconds;
  return candidates;
}

FftProblem without_axis(FftProblem problem, std::size_t index) {
  problem.loops.push_back(problem.axes[index]);
  problem.axes.erase(problem.axes.begin() + static_cast<std::ptrdiff_t>(index));
  problem.scale = 1;
  return problem;
}

/// The transform along one axis, in place in the spectrum.
FftProblem along_axis(const FftProblem& forward, std::size_t index) {
  FftProblem part{.precision = forward.precision, .loops = forward.loops};
  for (std::size_t axis = 0; axis < forward.axes.size(); ++axis)
    (axis == index ? part.axes : part.loops).emplace_back(forward.axes[axis]).length =
        output_length(forward, axis);
  for (Axes* axes : {&part.axes, &part.loops}) {
    for (Axis& axis : *axes) axis.in_stride = axis.out_stride;
  }
  return part;
}

std::size_t spectrum_bytes(const RoundTripProblem& trip) {
  return extent_of(layouts_of(trip.forward).back()).bytes();
}

/// The other axes as transforms of their own, which have more methods than a convolution has.
Offer offer_along_axis(const RoundTripProblem& trip, std::size_t index, const Target& target,
                       Planner& planner) {
  FftProblem first = without_axis(trip.forward, index);
  FftProblem last = without_axis(trip.inverse, index);
  RoundTripProblem inner{along_axis(trip.forward, index), along_axis(trip.forward, index), trip.middle};
  // These pairs of conjugations cancel, and make plain forward or inverse transforms of the outer steps.
  first.conjugate_output = inner.forward.conjugate_input = first.conjugate_input;
  inner.inverse.conjugate_output = last.conjugate_input =
      last.conjugate_output || last.kind != FftKind::complex;
  inner.inverse.conjugate_input = true;
  inner.inverse.scale = trip.inverse.scale;
  const std::optional<Choice> middle =
      planner.choose(inner, without_workspace(target, spectrum_bytes(trip)), "round-trip");
  if (!middle) return {};
  return offer_sequence({.variant = "along the slowest axis",
                         .buffer_bytes = spectrum_bytes(trip),
                         .steps = {{.work = first, .from = Endpoint::input, .to = Endpoint::buffer},
                                   {.work = *middle, .from = Endpoint::buffer, .to = Endpoint::buffer},
                                   {.work = last, .from = Endpoint::buffer, .to = Endpoint::output}}},
                        target, planner);
}

Offer offer_fused(const RoundTripProblem& given, const Target& target, Planner& planner) {
  const RoundTripProblem trip{with_only_functions(given.forward), with_only_functions(given.inverse),
                              given.middle};
  Offer offer{whole_candidates(trip, target), "it needs a slowest axis whose length has only small factors"};
  const Axes& axes = trip.forward.axes;
  const auto slowest = static_cast<std::size_t>(
      std::ranges::find_if(axes, [](const Axis& axis) { return axis.length > 1; }) - axes.begin());
  if (slowest + 1 < axes.size())
    std::ranges::move(offer_along_axis(trip, slowest, target, planner).candidates,
                      std::back_inserter(offer.candidates));
  pass::keep_best(offer, target);
  return offer;
}

/// The whole spectrum goes to a buffer, and the inverse applies the function as it loads.
Offer offer_separate(const RoundTripProblem& trip, const Target& target, Planner& planner) {
  if (target.place == Place::gpu) {
    if (auto beaten = pass::decline_if_beaten(pass::Meeting::launches, trip.forward, target, planner))
      return *beaten;
  }
  FusedFunction load = *trip.middle;
  load.source += "struct Load : LoadThrough<Middle> {};\n";
  load.bytes += static_cast<double>(spectrum_bytes(trip));
  FftProblem inverse = trip.inverse;
  inverse.operands.front().function = share(std::move(load));
  return offer_sequence({.buffer_bytes = spectrum_bytes(trip),
                         .steps = {{.work = trip.forward, .from = Endpoint::input, .to = Endpoint::buffer},
                                   {.work = inverse, .from = Endpoint::buffer, .to = Endpoint::output}}},
                        target, planner);
}

template <Offer (*OfferTrip)(const RoundTripProblem&, const Target&, Planner&)>
constexpr Solver solver(std::string_view name, Place place) noexcept {
  return make_solver<RoundTripProblem, OfferTrip, all_operand_features>(name, place);
}

}  // namespace

extern const Solver round_trip_solver = solver<offer_fused>("round-trip", Place::gpu);
extern const Solver cpu_two_transforms_solver = solver<offer_separate>("cpu-two-transforms", Place::cpu);
extern const Solver gpu_two_transforms_solver = solver<offer_separate>("two-transforms", Place::gpu);
extern const Solver staged_two_transforms_solver =
    solver<offer_separate>("staged-two-transforms", Place::staged);

}  // namespace tilefly
