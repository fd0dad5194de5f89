#include "api/plans/overlap.hpp"

#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <span>

#include "base/checked.hpp"

namespace tilefly::api {
namespace {

/// Blocks, slices and interleavings of one array are settled in a few steps; this many take some
/// microseconds.
constexpr int max_steps = 1000;

/// Any multiple of `step`, from 0 to `most` times.
struct Term {
  std::int64_t step;
  std::int64_t most;
};

using Terms = InlineVector<Term, 2 * max_dimensions>;

void add_terms(const Layout& layout, Terms& terms) {
  const auto size = static_cast<std::int64_t>(size_of(layout.type, layout.storage));
  for (const auto [length, stride] : layout.dimensions) {
    if (length > 1 && stride != 0) terms.push_back({.step = std::abs(stride) * size, .most = length - 1});
  }
  std::ranges::sort(terms, std::greater{}, &Term::step);
}

std::int64_t largest_sum(std::span<const Term> terms) {
  std::int64_t sum = 0;
  for (const Term& term : terms) sum += term.step * term.most;
  return sum;
}

/// Whether the terms, by falling step, have a sum from `low` to `high`.
bool has_sum(std::span<const Term> terms, std::int64_t low, std::int64_t high, int& steps_left) {
  if (high < 0 || --steps_left < 0) return false;
  if (low <= 0) return true;
  std::int64_t divisor = 0;
  for (const Term& term : terms) divisor = std::gcd(divisor, term.step);
  if (divisor == 0 || round_up(low, divisor) > high) return false;

  Term largest{.step = terms.front().step, .most = 0};
  for (; !terms.empty() && terms.front().step == largest.step; terms = terms.subspan(1)) {
    largest.most += terms.front().most;
  }
  const std::int64_t fewest = divide_up(std::max<std::int64_t>(low - largest_sum(terms), 0), largest.step);
  for (std::int64_t times = std::min(largest.most, high / largest.step); times >= fewest && steps_left > 0;
       --times) {
    if (has_sum(terms, low - times * largest.step, high - times * largest.step, steps_left)) return true;
  }
  return false;
}

}  // namespace

// Two indices meet if their difference, positive along the first axis where it is not 0, has an offset of 0.
bool overlaps_itself(const Layout& layout) {
  const auto repeats = [](Dimension dimension) { return dimension.length > 1 && dimension.stride == 0; };
  if (std::ranges::any_of(layout.dimensions, repeats)) return true;
  Terms axes;
  add_terms(layout, axes);
  for (std::span<const Term> rest = axes; !rest.empty(); rest = rest.subspan(1)) {
    const std::int64_t sum = largest_sum(rest.subspan(1)) - rest.front().step;
    Terms differences{{.step = rest.front().step, .most = rest.front().most - 1}};
    for (const Term& axis : rest.subspan(1))
      differences.push_back({.step = axis.step, .most = 2 * axis.most});
    int steps_left = max_steps;
    if (has_sum(differences, sum, sum, steps_left)) return true;
  }
  return false;
}

// Counting up from the first array's lowest byte and down from the second's highest, the two must meet.
bool overlap(const Layout& first, const Layout& second, std::int64_t distance) {
  Terms terms;
  add_terms(first, terms);
  add_terms(second, terms);
  const std::int64_t gap = distance + extent_of(second).end - 1 - extent_of(first).begin;
  const auto within_elements =
      static_cast<std::int64_t>(size_of(first.type, first.storage) + size_of(second.type, second.storage)) -
      2;
  int steps_left = max_steps;
  return has_sum(terms, gap - within_elements, gap, steps_left);
}

}  // namespace tilefly::api
