// A padded, cropped or narrow transform as a careful user of another library writes it: one kernel that fills
// a dense array of the full shape, the plain transform, and one kernel that stores what is wanted of its
// result.
#pragma once

#include <functional>

#include "cli/harness/bench_arrays.hpp"
#include "cli/harness/case.hpp"

namespace tilefly::harness {

class OperandBaseline {
 public:
  /// The transform in the middle. An array with a box or narrow storage becomes a plain, row-major one.
  static Case plain_case(const Case& problem);

  /// Compiles the kernels, of which a plain array needs none.
  explicit OperandBaseline(const Call& call);

  /// Queues the steps on the device. `plan` and `dense` are for the plain case, and `arrays` for the call.
  void run(const tilefly_plan& plan, const BenchArrays& arrays, const BenchArrays& dense) const;

 private:
  using Step = std::function<void(const void* from, void* to)>;

  Step load_;
  Step store_;
};

}  // namespace tilefly::harness
