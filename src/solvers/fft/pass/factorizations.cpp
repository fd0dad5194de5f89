#include "solvers/fft/pass/factorizations.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>

#include "base/factors.hpp"

namespace tilefly::pass {
namespace {

constexpr std::int64_t shortest_factor = 8;
/// Up to here two passes always beat three.
constexpr std::int64_t longest_in_two_passes = std::int64_t{1} << 21;
/// Lopsided factors never win, so only this many are tried.
constexpr std::size_t factorizations_tried = 4;

}  // namespace

std::vector<Factorization> factorizations_of(std::int64_t length, int parts) {
  std::vector<std::int64_t> usable = divisors(length);
  std::erase_if(usable,
                [](std::int64_t factor) { return factor < shortest_factor || factor > longest_factor; });
  std::vector<std::pair<double, Factorization>> found;
  const auto consider = [&](Factorization factors) {
    if (!std::ranges::binary_search(usable, factors.back())) return;
    const auto [least, most] = std::ranges::minmax(factors);
    const auto ragged = std::ranges::count_if(factors, [](std::int64_t factor) { return factor % 4 != 0; });
    const double unevenness = std::log2(static_cast<double>(most) / static_cast<double>(least));
    found.emplace_back(unevenness + static_cast<double>(ragged), std::move(factors));
  };
  for (const std::int64_t first : usable) {
    if (parts == 2) {
      consider({first, length / first});
      continue;
    }
    for (const std::int64_t second : usable) {
      if (length / first % second == 0) consider({first, second, length / first / second});
    }
  }
  std::ranges::sort(found);
  std::vector<Factorization> factorizations;
  for (auto& entry : found) {
    if (factorizations.size() < factorizations_tried) factorizations.push_back(std::move(entry.second));
  }
  return factorizations;
}

std::vector<Factorization> factorizations_of(std::int64_t length) {
  std::vector<Factorization> factorizations = factorizations_of(length, 2);
  if (factorizations.empty() || length > longest_in_two_passes)
    std::ranges::move(factorizations_of(length, 3), std::back_inserter(factorizations));
  return factorizations;
}

std::optional<Factorization> around_largest_prime(std::int64_t length) {
  const std::vector<std::int64_t> rests = divisors(length / largest_prime_factor(length));
  const std::int64_t rest = *std::prev(std::ranges::upper_bound(rests, longest_factor));
  if (rest == 1) return std::nullopt;
  return Factorization{rest, length / rest};
}

std::vector<std::int64_t> rows_per_tile(std::int64_t length, std::int64_t row_bytes) {
  const std::vector<std::int64_t> factors = divisors(length);
  std::vector<std::int64_t> chosen;
  // The most that let six, three and two blocks share a multiprocessor.
  for (const std::int64_t tile_bytes : {34 << 10, 68 << 10, 104 << 10}) {
    const std::int64_t most =
        std::clamp<std::int64_t>(tile_bytes / row_bytes, 1, std::max<std::int64_t>(length / 2, 1));
    const std::int64_t rows = *std::prev(std::ranges::upper_bound(factors, most));
    if (rows > 1 && std::ranges::find(chosen, rows) == chosen.end()) chosen.push_back(rows);
  }
  return chosen;
}

}  // namespace tilefly::pass
