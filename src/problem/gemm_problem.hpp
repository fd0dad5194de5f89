// A batch of matrix products, without addresses.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "base/dtype.hpp"
#include "problem/operand.hpp"

namespace tilefly {

/// Element (row, column) is at row * row_stride + column * column_stride. Strides may be negative, an
/// input's may be 0, and the stride along a length of 1 is 0.
struct MatrixLayout {
  std::int64_t row_stride = 0;
  std::int64_t column_stride = 0;
  bool conjugate = false;  ///< Never for c, or for a real type.
  /// Whether a run passes a table of pointers, one to each matrix. Batch strides then count its entries.
  bool is_table = false;

  bool operator==(const MatrixLayout&) const = default;
};

struct BatchAxis {
  std::int64_t length = 1;
  std::int64_t a_stride = 0;
  std::int64_t b_stride = 0;
  std::int64_t c_stride = 0;

  bool operator==(const BatchAxis&) const = default;
};

/// Where alpha or beta is found when the plan runs. A null pointer stands for alpha = 1 or beta = 0.
struct ScalarLayout {
  bool on_device = false;  ///< Only if the matrices are.
  bool conjugate = false;

  bool operator==(const ScalarLayout&) const = default;
};

/// c = alpha a b + beta c, where a is m x k and b is k x n. Only k may be 0. If beta is 0, c is not read;
/// if alpha is 0, a and b are not.
struct GemmProblem {
  DType input_type = DType::f32;
  DType output_type = DType::f32;  ///< The input's, or f32 for f16 and bf16 inputs.
  std::int64_t m = 1;
  std::int64_t n = 1;
  std::int64_t k = 1;
  MatrixLayout a{};
  MatrixLayout b{};
  MatrixLayout c{};
  std::vector<BatchAxis> batch{};
  ScalarLayout alpha{};
  ScalarLayout beta{};
  /// Those of a, b and c. A function of c takes the whole sum, in which beta multiplies what c's array holds.
  std::array<Operand, 3> operands{};

  bool operator==(const GemmProblem&) const = default;
};

/// The type of alpha and beta.
constexpr DType scalar_type(const GemmProblem& problem) {
  return is_half(problem.input_type) ? DType::f32 : problem.input_type;
}

constexpr bool has_tables(const GemmProblem& problem) {
  return problem.a.is_table || problem.b.is_table || problem.c.is_table;
}

/// Equal work made to look equal: no unit batch axes, the rest by falling |c_stride| and merged where all
/// three arrays are contiguous across them. a and b keep their roles.
GemmProblem canonical(GemmProblem problem);

/// The same work as c^T = b^T a^T, in which a and b have changed places.
GemmProblem transposed(GemmProblem problem);

/// How many products the batch holds.
std::int64_t batch_count(const GemmProblem& problem);

}  // namespace tilefly
