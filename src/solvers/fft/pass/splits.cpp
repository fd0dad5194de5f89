#include "solvers/fft/pass/splits.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>

#include "base/factors.hpp"
#include "base/format.hpp"

namespace tilefly::pass {
namespace {

constexpr std::int64_t shortest_factor = 8;
/// Up to here two passes always beat three.
constexpr std::int64_t longest_in_two_passes = std::int64_t{1} << 21;
/// Lopsided splits never win, so only this many are tried.
constexpr std::size_t splits_tried = 4;

}  // namespace

std::vector<Split> splits_of(std::int64_t length, int parts) {
  std::vector<std::int64_t> usable = divisors(length);
  std::erase_if(usable,
                [](std::int64_t factor) { return factor < shortest_factor || factor > longest_factor; });
  std::vector<std::pair<double, Split>> found;
  const auto consider = [&](Split factors) {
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
  std::vector<Split> splits;
  for (auto& entry : found) {
    if (splits.size() < splits_tried) splits.push_back(std::move(entry.second));
  }
  return splits;
}

std::vector<Split> splits_of(std::int64_t length) {
  std::vector<Split> splits = splits_of(length, 2);
  if (splits.empty() || length > longest_in_two_passes)
    std::ranges::move(splits_of(length, 3), std::back_inserter(splits));
  return splits;
}

std::string name_of(const Split& factors) {
  std::string name;
  for (const std::int64_t factor : factors) name += format("{}{}", name.empty() ? "" : "*", factor);
  return name;
}

}  // namespace tilefly::pass
