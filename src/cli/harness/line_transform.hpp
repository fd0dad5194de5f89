// The definition of every kind of transform along one axis.
#pragma once

#include <cstdint>
#include <vector>

#include "cli/harness/fourier_sums.hpp"
#include "cli/harness/reference.hpp"

namespace tilefly::harness {

/// The length of the Fourier sums behind a transformed axis of `call`, which is also what a norm divides by.
std::int64_t period_along(const Call& call, int axis);

/// Each kind is y[k] = after[k] * sum of before[j] x[j] exp(-2 pi i jk/period), or the real part of that.
class LineTransform {
 public:
  /// `outputs` are the indices k that are wanted.
  LineTransform(const Call& call, int axis, const Indices& outputs);

  /// `x` has room for the period, and is 0 beyond the axis's length. It is overwritten.
  const std::vector<Value>& operator()(Value* x);

 private:
  FourierSums sums_;
  std::vector<Value> before_;  ///< Empty if all are 1,
  std::vector<Value> after_;   ///< and this if the result is complex.
  std::vector<Value> results_;
};

}  // namespace tilefly::harness
