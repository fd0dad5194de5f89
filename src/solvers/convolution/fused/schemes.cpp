#include "solvers/convolution/fused/schemes.hpp"

#include <algorithm>
#include <span>
#include <string_view>

#include "base/format.hpp"
#include "base/text.hpp"
#include "solvers/fft/pass/factorizations.hpp"

namespace tilefly::fused {
namespace {

using Parts = std::vector<Part>;

/// Where several axes have a choice of factors, each tries only this many.
constexpr std::size_t factorizations_among_axes = 1;

Parts parts_of(std::size_t axis, std::int64_t length, const pass::Factorization& factors) {
  Parts parts;
  std::int64_t done = 1;
  for (const std::int64_t factor : factors) {
    parts.push_back({.axis = axis, .length = factor, .weight = length / done / factor, .done = done});
    done *= factor;
  }
  return parts;
}

std::vector<pass::Factorization> factorizations_for(const Cuts& cuts, std::size_t axis,
                                                    std::int64_t most_values) {
  const std::int64_t length = cuts[axis].length;
  std::vector<pass::Factorization> factorizations;
  if (length > pass::longest_factor) factorizations = pass::factorizations_of(length);
  if (cuts.size() > 1) factorizations.resize(std::min(factorizations.size(), factorizations_among_axes));
  if (length <= (axis + 1 == cuts.size() ? most_values : pass::longest_factor))
    factorizations.push_back({length});
  return factorizations;
}

/// With the axes from the slowest to the fastest, and the other way round.
std::vector<Parts> orders_of(const Cuts& cuts, std::int64_t most_values) {
  std::vector<Parts> orders;
  for (const bool slowest_first : {true, false}) {
    std::vector<Parts> starts{{}};
    for (std::size_t turn = 0; turn < cuts.size(); ++turn) {
      const std::size_t axis = slowest_first ? turn : cuts.size() - 1 - turn;
      std::vector<Parts> longer;
      for (const pass::Factorization& factors : factorizations_for(cuts, axis, most_values)) {
        for (Parts parts : starts) {
          std::ranges::copy(parts_of(axis, cuts[axis].length, factors), std::back_inserter(parts));
          longer.push_back(std::move(parts));
        }
      }
      starts = std::move(longer);
    }
    std::ranges::move(starts, std::back_inserter(orders));
    if (cuts.size() == 1) break;
  }
  return orders;
}

/// A factor has its pass to itself, since a tile has only one position along a long axis.
bool can_share_pass(std::span<const Part> group, std::int64_t most_values) {
  std::int64_t values = 1;
  for (const Part& part : group) {
    values *= part.length;
    if (values > most_values || (group.size() > 1 && part.weight * part.done > 1)) return false;
  }
  return true;
}

void add_groupings(std::vector<Scheme>& schemes, const Scheme& start, std::int64_t most_values) {
  const std::size_t begin = start.group_ends.empty() ? 0 : start.group_ends.back();
  if (begin == start.parts.size()) schemes.push_back(start);
  for (std::size_t end = begin + 1; end <= start.parts.size(); ++end) {
    if (!can_share_pass(std::span(start.parts).subspan(begin, end - begin), most_values)) return;
    Scheme longer = start;
    longer.group_ends.push_back(end);
    add_groupings(schemes, longer, most_values);
  }
}

}  // namespace

std::vector<Scheme> schemes_of(const Cuts& cuts, DType type, const gpu::DeviceProperties& device) {
  const auto most_values = static_cast<std::int64_t>(device.shared_bytes_per_block / size_of(type));
  std::vector<Scheme> schemes;
  for (Parts& parts : orders_of(cuts, most_values)) {
    add_groupings(schemes, {.cuts = cuts, .parts = std::move(parts)}, most_values);
  }
  if (schemes.empty()) return schemes;
  const auto groups = [](const Scheme& scheme) { return scheme.group_ends.size(); };
  const Scheme fewest = std::ranges::min(schemes, {}, groups);
  // Nothing beats one pass whose blocks are small enough to share a multiprocessor.
  constexpr std::int64_t ample_blocks = 4;
  const bool is_small = can_share_pass(fewest.parts, most_values / ample_blocks);
  std::erase_if(schemes,
                [&](const Scheme& scheme) { return groups(scheme) > groups(fewest) + (is_small ? 0 : 1); });
  return schemes;
}

std::string describe(const Scheme& scheme) {
  constexpr std::string_view letters = "xyz";
  std::string text;
  for (std::size_t index = 0; index < scheme.parts.size(); ++index) {
    const Part& part = scheme.parts[index];
    if (index > 0) text += std::ranges::binary_search(scheme.group_ends, index) ? " | " : " ";
    text += format("{}{}", letters[scheme.cuts.size() - 1 - part.axis], part.length);
  }
  if (std::ranges::max(scheme.cuts, {}, &Cut::segments).segments == 1) return text;
  return text + ", hops " + join(scheme.cuts, 'x', &Cut::hop);
}

}  // namespace tilefly::fused
