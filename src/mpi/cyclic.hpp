// Block-cyclic distributions of indices, and what two of them have in common.
#pragma once

#include <functional>
#include <map>
#include <vector>

#include "mpi/box.hpp"

namespace tilefly::mpi {

/// Index i, from 0 to length, is in block (skip + i) / block, and block 0 is with process `first`.
struct Cyclic {
  std::int64_t length = 0;
  std::int64_t block = 1;
  std::int64_t skip = 0;
  std::int32_t first = 0;
  std::int32_t processes = 1;

  [[nodiscard]] int owner(std::int64_t index) const;

  /// How many indices below `end` the process has. For one of its own, that is where it keeps it.
  [[nodiscard]] std::int64_t held(int process, std::int64_t end) const;
  [[nodiscard]] std::int64_t held(int process) const { return held(process, length); }

  /// The `count` indices from `start`, in a form that is equal for equal distributions.
  [[nodiscard]] Cyclic slice(std::int64_t start, std::int64_t count) const;

  bool operator==(const Cyclic&) const = default;
};

/// `count` runs of `length` indices, and where each of two owners keeps them.
struct Runs {
  std::int64_t length = 0;
  std::array<std::int64_t, 2> offset{};
  std::int64_t count = 1;
  std::array<std::int64_t, 2> step{};
};

using Owners = std::array<int, 2>;
using CommonRuns = std::map<Owners, std::vector<Runs>>;

/// The indices in `range` by their owners under two distributions, for the pairs that are `wanted`.
CommonRuns common_runs(const Cyclic& left, const Cyclic& right, Interval range,
                       const std::function<bool(Owners)>& wanted);

}  // namespace tilefly::mpi
