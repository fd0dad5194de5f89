#include "compat/cuda/allowance.hpp"

#include <cmath>

#include "solvers/operands/dense.hpp"

namespace tilefly::compat::cuda {
namespace {

constinit std::atomic<std::int64_t> saved_nanoseconds = 0;

}  // namespace

void Allowance::earn(double saving) { saved_nanoseconds += std::llround(saving * 1e9); }

bool Allowance::spend() {
  const double earned = 0.5e-9 * static_cast<double>(saved_nanoseconds) / cost_;
  if (static_cast<double>(spent_ + 1) > count_ + earned) return false;
  ++spent_;
  return true;
}

bool limit_compiling(Solvers solvers, Request& request, Allowance& compiling) {
  Request plain{.problem = with_plain_operands(request.problem), .target = request.target};
  const bool wants_to_compile = seconds_if_compiled(solvers, plain).has_value();
  if (wants_to_compile && compiling.spend()) return true;
  plain.may_compile = !wants_to_compile;
  if (plain.problem == request.problem) {
    request.may_compile = plain.may_compile;
  } else {
    // Every candidate compiles with an epilogue. The built-in kernels are few, and so are their variants with
    // one.
    const PlanPointer built_in = decide(solvers, plain).plan;
    request.solver = built_in->solver;
    request.variant = built_in->variant;
  }
  return !wants_to_compile;
}

}  // namespace tilefly::compat::cuda
