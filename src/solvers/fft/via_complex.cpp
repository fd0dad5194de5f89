// A real, cosine, sine or Hartley transform along one axis, as a complex one: each is the real part of a
// weighted Fourier sum of weighted, reordered values. The cosine kinds use Makhoul's order, with the even
// indices rising and then the odd ones falling, and the sine kinds are those with one side reversed and the
// signs of the other alternating.
#include <numbers>

#include "base/roots.hpp"
#include "solvers/fft/steps.hpp"

namespace tilefly {
namespace {

using Index = std::int64_t;

constexpr long double root_two = std::numbers::sqrt2_v<long double>;
constexpr Weight imaginary_unit{0, 1};

/// What goes into the complex transform, and what is made of its result.
struct Maps {
  Terms load;
  Terms store;
};

Term unchanged(Index index) { return {.source = index}; }
long double alternating(Index index) { return index % 2 == 0 ? 1 : -1; }

Index index_at(Index place, Index n) { return 2 * place < n ? 2 * place : 2 * (n - place) - 1; }
Index place_of(Index index, Index n) { return index % 2 == 0 ? index / 2 : n - (index + 1) / 2; }

/// `end` is SciPy's weight for an end point, here and below: sqrt(2) to orthogonalize, else 1.
Maps dct1(Index n, long double end) {
  const auto weight = [=](Index index) { return index == 0 || index == n - 1 ? end : 1; };
  return {.load = [=](Index j) { return Term{j < n ? j : 2 * (n - 1) - j, weight(j)}; },
          .store = [=](Index k) { return Term{k, 1 / weight(k)}; }};
}

Maps dst1(Index n) {
  const auto load = [=](Index j) {
    if (j % (n + 1) == 0) return Term{};
    return j <= n ? Term{j - 1, 1} : Term{2 * n + 1 - j, -1};
  };
  return {.load = load, .store = [](Index k) { return Term{k + 1, imaginary_unit}; }};
}

Maps dct2(Index n, long double end) {
  return {
      .load = [=](Index j) { return Term{index_at(j, n)}; },
      .store = [=, root = UnitRoots(4 * n)](Index k) { return Term{k, root(k) * (k == 0 ? 2 / end : 2)}; }};
}

Maps dct3(Index n, long double end) {
  return {.load = [=, root = UnitRoots(4 * n)](Index j) { return Term{j, root(j) * (j == 0 ? end : 2)}; },
          .store = [=](Index k) { return Term{place_of(k, n)}; }};
}

Maps dct4(Index n) {
  const UnitRoots root(8 * n);
  return {.load = [=](Index j) { return Term{index_at(j, n), root(4 * j) * alternating(index_at(j, n))}; },
          .store = [=](Index k) { return Term{k, root(2 * k + 1) * 2.0L}; }};
}

Maps with_alternating_input(const Maps& cosine, Index n) {
  const auto load = [load = cosine.load](Index j) {
    const Term term = load(j);
    return Term{term.source, term.weight * alternating(term.source)};
  };
  return {.load = load, .store = [n, store = cosine.store](Index k) { return store(n - 1 - k); }};
}

Maps with_reversed_input(const Maps& cosine, Index n) {
  const auto load = [n, load = cosine.load](Index j) {
    const Term term = load(j);
    return Term{n - 1 - term.source, term.weight};
  };
  const auto store = [store = cosine.store](Index k) {
    const Term term = store(k);
    return Term{term.source, term.weight * alternating(k)};
  };
  return {.load = load, .store = store};
}

/// How often index j of a half spectrum appears in the whole.
long double multiplicity(Index j, Index n) { return j == 0 || 2 * j == n ? 1 : 2; }

Maps real_to_real(RealKind kind, Index n, long double end) {
  switch (kind) {
    case RealKind::dct1: return dct1(n, end);
    case RealKind::dct2: return dct2(n, end);
    case RealKind::dct3: return dct3(n, end);
    case RealKind::dct4: return dct4(n);
    case RealKind::dst1: return dst1(n);
    case RealKind::dst2: return with_alternating_input(dct2(n, end), n);
    case RealKind::dst3: return with_reversed_input(dct3(n, end), n);
    case RealKind::dst4: return with_reversed_input(dct4(n), n);
    case RealKind::hartley: return {unchanged, [](Index k) { return Term{k, {1, 1}}; }};
    case RealKind::to_halfcomplex:
      return {unchanged, [=](Index k) { return 2 * k <= n ? Term{k} : Term{n - k, -imaginary_unit}; }};
    case RealKind::from_halfcomplex:
      return {[=](Index j) { return Term{j, multiplicity(j, n) * (2 * j <= n ? 1 : imaginary_unit)}; },
              unchanged};
  }
  return {};
}

Maps maps_of(const FftProblem& problem) {
  const Index n = problem.axes[0].length;
  if (problem.kind == FftKind::real_to_complex) return {unchanged, unchanged};
  if (problem.kind == FftKind::complex_to_real) {
    return {[=](Index j) { return 2 * j <= n ? Term{j, multiplicity(j, n)} : Term{}; }, unchanged};
  }
  return real_to_real(problem.real_kinds[0], n, problem.orthogonalize ? root_two : 1);
}

Index complex_length(const FftProblem& problem) {
  const Index n = problem.axes[0].length;
  if (problem.kind != FftKind::real_to_real) return n;
  const RealKind kind = problem.real_kinds[0];
  return kind == RealKind::dct1 || kind == RealKind::dst1 ? period_of(kind, n) : n;
}

Offer offer(const FftProblem& problem, const Target& target, Planner& planner) {
  if (problem.kind == FftKind::complex) return decline("the transform is complex already");
  if (problem.axes.size() != 1) return decline("it takes one axis, not {}", problem.axes.size());
  const Index n = problem.axes[0].length;
  const BufferedLines lines(problem, complex_length(problem), target);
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
