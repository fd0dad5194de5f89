#include "mpi/cyclic.hpp"

namespace tilefly::mpi {
namespace {

/// Two distributions repeat after a few runs unless their blocks are large and coprime, and then runs are
/// few.
constexpr std::size_t longest_period = 32;

bool extend(Runs& runs, const Runs& next) {
  if (runs.length != next.length) return false;
  if (runs.count == 1) runs.step = {next.offset[0] - runs.offset[0], next.offset[1] - runs.offset[1]};
  for (std::size_t side = 0; side < 2; ++side) {
    if (runs.offset[side] + runs.count * runs.step[side] != next.offset[side]) return false;
  }
  ++runs.count;
  return true;
}

/// Joins single runs that are evenly spaced, so that one strided copy moves them all.
std::vector<Runs> joined(const std::vector<Runs>& singles) {
  std::vector<Runs> fewest = singles;
  for (std::size_t period = 1; period <= longest_period && period < fewest.size(); ++period) {
    std::vector<Runs> found;
    for (std::size_t first = 0; first < period; ++first) {
      found.push_back(singles[first]);
      for (std::size_t index = first + period; index < singles.size(); index += period) {
        if (!extend(found.back(), singles[index])) found.push_back(singles[index]);
      }
    }
    if (found.size() < fewest.size()) fewest = std::move(found);
  }
  return fewest;
}

}  // namespace

int Cyclic::owner(std::int64_t index) const {
  return static_cast<int>((first + (skip + index) / block) % processes);
}

std::int64_t Cyclic::held(int process, std::int64_t end) const {
  const std::int64_t turn = (std::int64_t{process} + processes - first) % processes;
  const auto below = [&](std::int64_t limit) {
    const std::int64_t blocks = limit / block;
    const std::int64_t last_turn = blocks % processes;
    return blocks / processes * block + (turn < last_turn ? block : turn == last_turn ? limit % block : 0);
  };
  return below(skip + end) - below(skip);
}

Cyclic Cyclic::slice(std::int64_t start, std::int64_t count) const {
  Cyclic result{.length = count,
                .block = block,
                .skip = (skip + start) % block,
                .first = owner(start),
                .processes = processes};
  if (processes == 1 || count <= block - result.skip) {
    result.block = std::max<std::int64_t>(count, 1);
    result.skip = 0;
  }
  return result;
}

CommonRuns common_runs(const Cyclic& left, const Cyclic& right, Interval range,
                       const std::function<bool(Owners)>& wanted) {
  CommonRuns common;
  std::int64_t length = 0;
  for (std::int64_t index = range.begin; index < range.end; index += length) {
    const auto rest_of_block = [index](const Cyclic& distribution) {
      return distribution.block - (distribution.skip + index) % distribution.block;
    };
    length = std::min({range.end - index, rest_of_block(left), rest_of_block(right)});
    const Owners owners{left.owner(index), right.owner(index)};
    if (!wanted(owners)) continue;
    const std::array offset{left.held(owners[0], index), right.held(owners[1], index)};
    std::vector<Runs>& runs = common[owners];
    if (!runs.empty() && runs.back().offset[0] + runs.back().length == offset[0] &&
        runs.back().offset[1] + runs.back().length == offset[1]) {
      runs.back().length += length;
    } else {
      runs.push_back({.length = length, .offset = offset});
    }
  }
  for (auto& [owners, runs] : common) runs = joined(runs);
  return common;
}

}  // namespace tilefly::mpi
