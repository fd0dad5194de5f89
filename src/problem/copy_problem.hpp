// A copy between two layouts that do not overlap, without addresses.
#pragma once

#include "base/dtype.hpp"
#include "problem/axis.hpp"

namespace tilefly {

/// out = scale * [conj] in. With a scale of 1 and no conjugation every bit is kept. No length is 0.
struct CopyProblem {
  DType type = DType::f32;
  Axes axes{};             ///< Origins rotate an axis on the way.
  double scale = 1;        ///< Always 1 for a narrow type.
  bool conjugate = false;  ///< Never for a narrow type.

  bool operator==(const CopyProblem&) const = default;
};

/// Narrow complex values are copied as their parts, since only those need be aligned.
inline CopyProblem canonical(CopyProblem problem) {
  if (is_narrow(problem.type) && is_complex(problem.type)) {
    problem.type = real_of(problem.type);
    for (Axis& axis : problem.axes) {
      axis.in_stride *= 2;
      axis.out_stride *= 2;
    }
    problem.axes.push_back({.length = 2, .in_stride = 1, .out_stride = 1});
  }
  problem.axes = canonical_loops(std::move(problem.axes));
  problem.conjugate = problem.conjugate && is_complex(problem.type);
  return problem;
}

}  // namespace tilefly
