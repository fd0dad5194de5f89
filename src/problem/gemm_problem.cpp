#include "problem/gemm_problem.hpp"

#include <algorithm>

#include "base/checked.hpp"
#include "problem/axis.hpp"

namespace tilefly {
namespace {

MatrixLayout canonical_layout(MatrixLayout layout, std::int64_t rows, std::int64_t columns, DType type) {
  // An empty operand is never read, so nothing about it matters.
  if (rows == 0 || columns == 0) return {};
  return {.row_stride = rows == 1 ? 0 : layout.row_stride,
          .column_stride = columns == 1 ? 0 : layout.column_stride,
          .conjugate = layout.conjugate && is_complex(type),
          .is_table = layout.is_table};
}

bool continues(const BatchAxis& outer, const BatchAxis& inner) {
  const auto follows = [&](std::int64_t outer_stride, std::int64_t inner_stride) {
    return outer_stride % inner.length == 0 && outer_stride / inner.length == inner_stride;
  };
  return follows(outer.a_stride, inner.a_stride) && follows(outer.b_stride, inner.b_stride) &&
         follows(outer.c_stride, inner.c_stride);
}

}  // namespace

GemmProblem canonical(GemmProblem problem) {
  problem.a = canonical_layout(problem.a, problem.m, problem.k, problem.input_type);
  problem.b = canonical_layout(problem.b, problem.k, problem.n, problem.input_type);
  problem.c = canonical_layout(problem.c, problem.m, problem.n, problem.output_type);
  if (problem.k == 0) {
    for (BatchAxis& axis : problem.batch) axis.a_stride = axis.b_stride = 0;
  }
  problem.batch = merged_loops(std::move(problem.batch), &BatchAxis::c_stride, continues);
  problem.alpha.conjugate = problem.alpha.conjugate && is_complex(problem.input_type);
  problem.beta.conjugate = problem.beta.conjugate && is_complex(problem.input_type);
  return problem;
}

GemmProblem transposed(GemmProblem problem) {
  std::swap(problem.m, problem.n);
  std::swap(problem.a, problem.b);
  std::swap(problem.operands[0], problem.operands[1]);
  for (Operand& operand : problem.operands) std::ranges::reverse(operand.valid);
  for (MatrixLayout* layout : {&problem.a, &problem.b, &problem.c}) {
    std::swap(layout->row_stride, layout->column_stride);
  }
  for (BatchAxis& axis : problem.batch) std::swap(axis.a_stride, axis.b_stride);
  return problem;
}

std::int64_t batch_count(const GemmProblem& problem) {
  return checked_product(problem.batch, &BatchAxis::length);
}

}  // namespace tilefly
