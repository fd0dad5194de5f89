// The cosine kinds use Makhoul's order, with the even indices rising and then the odd ones falling. The sine
// kinds are those with one side reversed and the signs of the other alternating.
#include "solvers/fft/real_kinds.hpp"

#include <numbers>

#include "base/roots.hpp"

namespace tilefly {
namespace {

using Index = std::int64_t;
using Maps = RealKindMaps;

constexpr Weight imaginary_unit{0, 1};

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

}  // namespace

RealKindMaps real_kind_maps(RealKind kind, std::int64_t n, bool orthogonalize) {
  const long double end = orthogonalize ? std::numbers::sqrt2_v<long double> : 1;
  switch (kind) {
    case RealKind::dct1: return dct1(n, end);
    case RealKind::dct2: return dct2(n, end);
    case RealKind::dct3: return dct3(n, end);
    case RealKind::dct4: return dct4(n);
    case RealKind::dst1: return dst1(n);
    case RealKind::dst2: return with_alternating_input(dct2(n, end), n);
    case RealKind::dst3: return with_reversed_input(dct3(n, end), n);
    case RealKind::dst4: return with_reversed_input(dct4(n), n);
    case RealKind::hartley: return {unchanged_term, [](Index k) { return Term{k, {1, 1}}; }};
    case RealKind::to_halfcomplex:
      return {unchanged_term, [=](Index k) { return 2 * k <= n ? Term{k} : Term{n - k, -imaginary_unit}; }};
    case RealKind::from_halfcomplex:
      return {
          [=](Index j) { return Term{j, spectrum_multiplicity(j, n) * (2 * j <= n ? 1 : imaginary_unit)}; },
          unchanged_term};
  }
  return {};
}

}  // namespace tilefly
