// Plans timed against each other, on scratch arrays.
#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include "planner/solver.hpp"

namespace tilefly {

/// The limits on measuring one problem: no build and no timing is begun after its stage has taken this long.
inline constexpr double building_seconds = 8;
inline constexpr double timing_seconds = 2;

class Deadline {
 public:
  explicit Deadline(double seconds_from_now);
  [[nodiscard]] bool has_passed() const;

 private:
  double time_;
};

/// The index of the fastest of `plans`, which all solve `problem` and are in order of estimate. Nothing if
/// there is no memory for the arrays.
std::optional<std::size_t> fastest_of(std::span<const PlanPointer> plans, const Problem& problem,
                                      const Target& target);

}  // namespace tilefly
