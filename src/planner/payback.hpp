// When to compile for a problem that is called again and again, without knowing how often. Its calls run on
// an interim plan, which compiles nothing, until the time that they have lost by it equals that of compiling.
// Both times are estimates, so the moment depends on no clock and on nothing that a cache holds.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>

#include "planner/solver.hpp"

namespace tilefly {

/// Safe to use from many threads.
class Payback {
 public:
  /// The process's account for this problem on the target's GPU, in any context. It outlasts the plans, so a
  /// cache that drops one neither restarts the count nor undoes the move.
  static std::shared_ptr<Payback> of(const Problem& problem, const Target& target);

  /// Counts a call on the interim plan, which the best one would have made in `saving` seconds less.
  void add(double saving);

  /// Ends the wait early.
  void settle();

  /// Whether calls are to use the best plan. Once true, it stays so.
  [[nodiscard]] bool is_reached() const;

 private:
  std::atomic<std::int64_t> picoseconds_ = 0;  ///< Whole numbers, whose sum is the same in any order.
};

}  // namespace tilefly
