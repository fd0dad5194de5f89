// A complex transform of any length along one axis, as a convolution of smooth length (Bluestein):
// X[k] = c[k] sum over j of (x[j] c[j]) conj(c[k - j]), with the chirp c[j] = exp(-i pi j^2 / n).
#include <memory>

#include "base/factors.hpp"
#include "base/host_memory.hpp"
#include "solvers/fft/cpu/table_transform.hpp"
#include "solvers/fft/steps.hpp"

namespace tilefly {
namespace {

/// Other solvers do lengths with no larger factor in fewer trips.
constexpr std::int64_t largest_direct_prime = 13;

/// Every solver is quick at lengths with no larger factor.
constexpr std::int64_t largest_padded_prime = 7;

using Spectrum = std::vector<std::complex<double>>;

/// The transform of conj(c), wrapped round to `padded` values. The CPU computes it, always in double
/// precision.
Spectrum filter_spectrum(std::int64_t n, std::int64_t padded, int threads, Planner& planner) {
  Spectrum values = bluestein_filter(n, n, padded);
  const FftProblem problem{.precision = DType::f64,
                           .axes = {{.length = padded, .in_stride = 1, .out_stride = 1}},
                           .in_place = true};
  const PlanPointer plan = planner.choose(problem, {.place = Place::cpu, .threads = threads}).value().build();
  const HostMemory workspace = allocate_host(plan->workspace_bytes);
  plan->run(Run{.workspace = workspace.get()}.on({values.data(), values.data()}));
  return values;
}

Offer offer(const FftProblem& problem, const Target& target, Planner& planner) {
  if (problem.kind != FftKind::complex || problem.axes.size() != 1) {
    return decline("it takes a complex transform along one axis");
  }
  const std::int64_t n = problem.axes[0].length;
  if (largest_prime_factor(n) <= largest_direct_prime) return decline("the length {} is smooth", n);
  const std::int64_t padded = next_smooth(2 * n - 1, largest_padded_prime);

  const auto chirp_terms = [n]() -> Terms {
    return [n, chirp = make_chirp(n)](std::int64_t j) { return j < n ? Term{j, chirp(j)} : Term{}; };
  };
  const auto filter_terms = [n, padded, threads = target.threads, &planner]() -> Terms {
    return [padded, spectrum = std::make_shared<Spectrum>(filter_spectrum(n, padded, threads, planner))](
               std::int64_t j) {
      return Term{j, std::conj(Weight((*spectrum)[j])) / static_cast<long double>(padded)};
    };
  };
  // The inverse transform is the forward one between two conjugations.
  const BufferedLines lines(problem, padded, target);
  return offer_sequence(
      {.variant = format("padded to {}", padded),
       .buffer_bytes = lines.bytes(),
       .steps = {lines.load({.make_terms = chirp_terms}), lines.transform(),
                 lines.multiply({.make_terms = filter_terms, .conjugate = true}), lines.transform(),
                 lines.store({.make_terms = chirp_terms, .conjugate = true})}},
      target, planner);
}

}  // namespace

extern const Solver bluestein_solver = make_solver<FftProblem, offer>("bluestein", Place::gpu);
extern const Solver staged_bluestein_solver =
    as_last_resort(make_solver<FftProblem, offer>("staged-bluestein", Place::staged));

}  // namespace tilefly
