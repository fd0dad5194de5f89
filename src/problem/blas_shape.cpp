#include "problem/blas_shape.hpp"

namespace tilefly {
namespace {

/// The leading dimension of an array that is contiguous along `inner`, whose runs follow without overlap.
std::optional<std::int64_t> leading_dimension(std::int64_t inner_length, std::int64_t inner_stride,
                                              std::int64_t outer_length, std::int64_t outer_stride) {
  if (inner_length > 1 && inner_stride != 1) return std::nullopt;
  if (outer_length == 1) return inner_length;
  if (outer_stride < inner_length) return std::nullopt;
  return outer_stride;
}

std::optional<BlasOperand> operand_of(const MatrixLayout& layout, std::int64_t rows, std::int64_t columns) {
  const auto by_columns = leading_dimension(rows, layout.row_stride, columns, layout.column_stride);
  if (by_columns && !layout.conjugate) return BlasOperand{.operation = 'N', .leading = *by_columns};
  const auto by_rows = leading_dimension(columns, layout.column_stride, rows, layout.row_stride);
  if (by_rows) return BlasOperand{.operation = layout.conjugate ? 'C' : 'T', .leading = *by_rows};
  return std::nullopt;
}

}  // namespace

std::optional<BlasShape> blas_shape(const GemmProblem& problem) {
  const auto a = operand_of(problem.a, problem.m, problem.k);
  const auto b = operand_of(problem.b, problem.k, problem.n);
  const auto c = leading_dimension(problem.m, problem.c.row_stride, problem.n, problem.c.column_stride);
  if (problem.k == 0 || !a || !b || !c) return std::nullopt;
  return BlasShape{.m = problem.m, .n = problem.n, .k = problem.k, .a = *a, .b = *b, .c_leading = *c};
}

}  // namespace tilefly
