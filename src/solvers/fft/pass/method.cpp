#include "solvers/fft/pass/method.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "base/factors.hpp"
#include "base/text.hpp"
#include "kernels/fft/butterfly.cuh"

namespace tilefly::pass {
namespace {

using kernels::Core;
using kernels::PrimeMethod;

/// No block's shared memory holds a longer line, even a real one in single precision.
constexpr std::int64_t longest_line = 1 << 16;

/// The largest radices to try. Each further step saves stages, and costs registers.
constexpr std::array single_caps{10, 16, 21, 32};
constexpr std::array double_caps{8, 12, 16, 25};

/// Instructions per value and stage besides the butterfly: a twiddle, a load, a store, and a barrier's wait.
constexpr double stage_overhead = 10;
/// Instructions to find one butterfly's addresses.
constexpr double butterfly_overhead = 20;
/// Instructions per value for each doubling from the least radix to the largest, which leaves threads idle.
constexpr double imbalance_cost = 2;

struct Factoring {
  double cost = std::numeric_limits<double>::infinity();  ///< Per value.
  std::vector<int> radices{};                             ///< Falling.
};

double stage_cost(int radix) {
  return (butterfly_instructions(radix) + butterfly_overhead) / radix + stage_overhead;
}

struct Search {
  int cap;
  std::size_t most_stages;
  std::vector<int> radices{};
  Factoring best{};

  void extend(int rest, double cost) {
    if (rest == 1 && !radices.empty()) {
      cost += imbalance_cost * std::log2(static_cast<double>(radices.front()) / radices.back());
      if (cost < best.cost) best = {.cost = cost, .radices = radices};
      return;
    }
    if (radices.size() == most_stages || cost + stage_overhead >= best.cost) return;
    const int most = radices.empty() ? std::max<int>(cap, largest_direct_prime) : radices.back();
    for (int radix = std::min(most, rest); radix > 1; --radix) {
      if (rest % radix != 0 || (radix > cap && kernels::least_prime_factor(radix) != radix)) continue;
      radices.push_back(radix);
      extend(rest / radix, cost + stage_cost(radix));
      radices.pop_back();
    }
  }
};

Factoring factor(std::int64_t length, int cap, std::size_t most_stages = kernels::max_stages) {
  if (length == 1) return {.cost = 0};
  Search search{.cap = cap, .most_stages = most_stages};
  search.extend(static_cast<int>(length), 0);
  return search.best;
}

/// The first radix of a real transform holds half as much if it is even, and the larger it is, the less the
/// later stages compute twice.
Factoring factor_real(std::int64_t length, int cap) {
  Factoring best = length == 1 ? Factoring{.cost = 0, .radices = {1}} : Factoring{};
  for (int first = 2; first <= std::max<int>(2 * cap, largest_direct_prime); ++first) {
    const int held = first % 2 == 0 ? first / 2 : first;
    if (length % first != 0 || (held > cap && kernels::least_prime_factor(first) != first)) continue;
    Factoring rest = factor(length / first, cap, kernels::max_stages - 1);
    const int kept = first / 2 + 1;
    rest.cost =
        (real_butterfly_instructions(first) + butterfly_overhead + kept * (stage_overhead + rest.cost)) /
        first;
    if (!rest.radices.empty()) {
      rest.cost += imbalance_cost / 2 * std::abs(std::log2(static_cast<double>(kept) / rest.radices.front()));
    }
    rest.radices.insert(rest.radices.begin(), first);
    if (rest.cost < best.cost) best = std::move(rest);
  }
  return best;
}

/// Appends the method if it exists. A convolution's middle must be a stage of its own.
void add(std::vector<Method>& methods, Core core, PrimeMethod prime_method, const Factoring& factoring) {
  if (factoring.radices.size() < (prime_method == PrimeMethod::none ? 1U : 2U)) return;
  methods.push_back({.core = core, .prime_method = prime_method, .radices = factoring.radices});
}

/// The methods for one axis under one cap on the radix.
std::vector<Method> methods_under(const PassAxis& axis, int cap, const std::vector<std::int64_t>& padded) {
  std::vector<Method> methods;
  if (is_halved(axis.core)) {
    add(methods, axis.core, PrimeMethod::none, factor_real(axis.length, cap));
  } else if (axis.length == 1) {
    methods.push_back({.core = axis.core, .radices = {1}});
  } else {
    add(methods, axis.core, PrimeMethod::none, factor(axis.length, cap));
    if (!methods.empty()) {
      // The two orders differ in which end's accesses are the longer runs.
      Method rising = methods.front();
      std::ranges::reverse(rising.radices);
      methods.insert(methods.begin(), std::move(rising));
    }
  }
  if (padded.empty()) return methods;
  if (largest_prime_factor(axis.length) == axis.length) {
    add(methods, Core::convolution, PrimeMethod::permutation, factor(axis.length - 1, cap));
  }
  for (const std::int64_t length : padded) {
    if (length <= longest_line) add(methods, Core::convolution, PrimeMethod::chirp, factor(length, cap));
  }
  return methods;
}

/// The lengths to which Bluestein's convolution for an axis can be padded.
std::vector<std::int64_t> paddings_of(const PassAxis& axis, DType precision, bool may_halve) {
  // With half a spectrum, the distances between inputs and outputs reach only half as far one way. Otherwise
  // the chirp's two ends may share a place, since it is even.
  const bool halves = may_halve && is_halved(axis.core);
  return padded_lengths(halves ? axis.length + axis.length / 2 : 2 * axis.length - 2, precision);
}

void add_sets(std::vector<std::vector<Method>>& sets, const PassTask& task, bool may_halve) {
  std::vector<std::vector<std::int64_t>> padded;
  padded.reserve(task.axes.size());
  for (const PassAxis& axis : task.axes)
    padded.push_back(is_smooth(axis.length) ? std::vector<std::int64_t>{}
                                            : paddings_of(axis, task.precision, may_halve));

  for (const int cap : is_double(task.precision) ? double_caps : single_caps) {
    std::vector<std::vector<Method>> choices(task.axes.size());
    for (std::size_t axis = 0; axis < task.axes.size(); ++axis) {
      choices[axis] = methods_under(task.axes[axis], cap, padded[axis]);
    }
    const auto [fewest, most] = std::ranges::minmax(choices, {}, &std::vector<Method>::size);
    for (std::size_t pick = 0; !fewest.empty() && pick < most.size(); ++pick) {
      std::vector<Method> set;
      set.reserve(choices.size());
      for (const std::vector<Method>& choice : choices)
        set.push_back(choice[std::min(pick, choice.size() - 1)]);
      if (std::ranges::find(sets, set) == sets.end()) sets.push_back(std::move(set));
    }
  }
}

}  // namespace

bool is_smooth(std::int64_t length) { return largest_prime_factor(length) <= largest_direct_prime; }

std::vector<std::vector<Method>> methods_for(const PassTask& task) {
  std::vector<std::vector<Method>> sets;
  if (std::ranges::any_of(task.axes, [](const PassAxis& axis) { return axis.length > longest_line; }))
    return sets;
  add_sets(sets, task, false);
  if (std::ranges::any_of(
          task.axes, [](const PassAxis& axis) { return is_halved(axis.core) && !is_smooth(axis.length); }))
    add_sets(sets, task, true);
  return sets;
}

std::vector<std::int64_t> chirp_lengths(const PassAxis& axis, DType precision) {
  std::vector<std::int64_t> lengths = paddings_of(axis, precision, false);
  for (const std::int64_t length : paddings_of(axis, precision, true)) {
    if (std::ranges::find(lengths, length) == lengths.end()) lengths.push_back(length);
  }
  return lengths;
}

std::vector<std::int64_t> padded_lengths(std::int64_t length, DType precision) {
  constexpr std::size_t kept = 2;
  constexpr std::int64_t most_padding_percent = 125;
  const int cap = is_double(precision) ? double_caps[2] : single_caps[2];
  constexpr std::int64_t unit = 16;  // Keeps every stage's runs whole.
  const std::int64_t least = (length + unit - 1) / unit;
  std::vector<std::pair<double, std::int64_t>> costs;
  for (std::int64_t units = next_smooth(least, 7);
       costs.empty() || units * 100 <= least * most_padding_percent; units = next_smooth(units + 1, 7)) {
    const std::int64_t padded = units * unit;
    double cost = 0;
    if (padded <= longest_line / 2) {
      cost = factor(padded, cap).cost;
    } else {
      for (const std::int64_t prime : prime_factors(padded)) {
        const auto radix = static_cast<int>(prime);
        cost += butterfly_instructions(radix) / radix + stage_overhead * std::log2(radix) / std::log2(cap);
      }
    }
    costs.emplace_back(cost * static_cast<double>(padded), padded);
  }
  std::ranges::sort(costs);
  std::vector<std::int64_t> lengths;
  for (std::size_t index = 0; index < std::min(kept, costs.size()); ++index) {
    lengths.push_back(costs[index].second);
  }
  return lengths;
}

double butterfly_instructions(int radix) {
  if (radix <= 2) return 4.0 * (radix - 1);
  if (kernels::least_prime_factor(radix) == radix) return (radix - 1.0) * (radix + 4.0);
  const int first = kernels::first_part_of(radix);
  const int second = radix / first;
  const bool coprime = second % kernels::least_prime_factor(first) != 0;
  constexpr double twiddle = 3;  // Of four: some are quarter turns, and some products fuse with a sum.
  return first * butterfly_instructions(second) + second * butterfly_instructions(first) +
         (coprime || radix == 4 ? 0 : twiddle * (first - 1) * (second - 1));
}

double real_butterfly_instructions(int radix) {
  constexpr double share_left = 0.75;  // Of an odd butterfly, once the compiler has dropped what is unused.
  constexpr double untangling = 3;
  if (radix % 2 == 1) return share_left * butterfly_instructions(radix);
  return butterfly_instructions(radix / 2) + untangling * radix;
}

std::string describe(const Method& method) {
  std::string text = join(method.radices, 'x');
  if (method.prime_method == PrimeMethod::none) return text;
  return (method.prime_method == PrimeMethod::chirp ? "chirp " : "rader ") + text;
}

}  // namespace tilefly::pass
