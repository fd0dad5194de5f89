// A real, cosine, sine or Hartley transform along one axis, as a complex one between two gathers.
#include "solvers/fft/real_kinds.hpp"

namespace tilefly {
namespace {

RealKindMaps maps_of(const FftProblem& problem) {
  const std::int64_t n = problem.axes[0].length;
  if (problem.kind == FftKind::real_to_complex) return {unchanged_term, unchanged_term};
  if (problem.kind == FftKind::complex_to_real) {
    return {[=](std::int64_t j) { return 2 * j <= n ? Term{j, spectrum_multiplicity(j, n)} : Term{}; },
            unchanged_term};
  }
  return real_kind_maps(problem.real_kinds[0], n, problem.orthogonalize);
}

Offer offer(const FftProblem& problem, const Target& target, Planner& planner) {
  if (problem.kind == FftKind::complex) return decline("the transform is complex already");
  if (problem.axes.size() != 1) return decline("it takes one axis, not {}", problem.axes.size());
  const std::int64_t n = problem.axes[0].length;
  const BufferedLines lines(
      problem, problem.kind == FftKind::real_to_real ? complex_length(problem.real_kinds[0], n) : n, target);
  const LineMap load{.make_terms = [problem] { return maps_of(problem).load; },
                     .real_sources = {0, n % 2 == 0 ? n / 2 : nowhere}};
  const LineMap store{.make_terms = [problem] { return maps_of(problem).store; }};
  return offer_sequence(
      {.buffer_bytes = lines.bytes(), .steps = {lines.load(load), lines.transform(), lines.store(store)}},
      target, planner);
}

}  // namespace

extern const Solver via_complex_solver = make_solver<FftProblem, offer>("via-complex", Place::gpu);
extern const Solver staged_via_complex_solver =
    as_last_resort(make_solver<FftProblem, offer>("staged-via-complex", Place::staged));

}  // namespace tilefly
