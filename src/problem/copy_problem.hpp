// A copy between two layouts that do not overlap, without addresses.
#pragma once

#include "base/dtype.hpp"
#include "problem/axis.hpp"

namespace tilefly {

/// out = scale * [conj] in. With a scale of 1 and no conjugation every bit is kept. No length is 0.
struct CopyProblem {
  DType type = DType::f32;
  Axes axes{};       ///< Origins rotate an axis on the way.
  double scale = 1;  ///< Always 1 for f16 and bf16.
  bool conjugate = false;

  bool operator==(const CopyProblem&) const = default;
};

inline CopyProblem canonical(CopyProblem problem) {
  problem.axes = canonical_loops(std::move(problem.axes));
  problem.conjugate = problem.conjugate && is_complex(problem.type);
  return problem;
}

}  // namespace tilefly
