// A product never moves, so it cannot wait until it has paid for itself, as a transform does. To protect a
// program whose shapes are ever new, all products together may spend only so long on one kind of preparation,
// and half of what they have saved.
#pragma once

#include <atomic>
#include <cstdint>

#include "planner/planner.hpp"

namespace tilefly::compat::cuda {

class Allowance {
 public:
  constexpr Allowance(double seconds, double cost) : count_(seconds / cost), cost_(cost) {}

  static void earn(double saving);

  /// Whether there was enough left for one more.
  bool spend();

 private:
  double count_;
  double cost_;
  std::atomic<std::int64_t> spent_ = 0;
};

/// Keeps the request from compiling a kernel for its shape alone, unless that is best and `compiling` pays.
/// False if it is best, but was not paid for.
bool limit_compiling(Solvers solvers, Request& request, Allowance& compiling);

}  // namespace tilefly::compat::cuda
