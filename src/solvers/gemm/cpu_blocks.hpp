// A product on the CPU, a block of c at a time. Blocks of a and b are gathered into dense matrices of the
// type that arithmetic is done in, so any layout and type come down to one simple product.
#pragma once

#include <cstdint>

#include "planner/solver.hpp"
#include "solvers/gemm/arranged.hpp"

namespace tilefly {

/// sums += a b, where the sums are rows x columns. `a` holds `rows` values for each index of the depth in
/// turn, and `b` holds `columns`.
struct DenseBlocks {
  DType type;  ///< f32, f64, c64 or c128.
  std::int64_t rows;
  std::int64_t columns;
  std::int64_t depth;
  const void* a;
  const void* b;
  void* sums;
};

struct BlockMethod {
  void (*multiply)(const DenseBlocks& blocks);
  std::int64_t side;             ///< The most rows, columns and depth of a block.
  std::int64_t row_multiple;     ///< Rows are padded with zeros to a multiple of this,
  std::int64_t column_multiple;  ///< and columns to one of this.
  int threads;                   ///< How many blocks may be in work at once.
  double operations_per_second;  ///< Of one call of `multiply`.
};

Candidate blocked_candidate(const ArrangedProduct& problem, const BlockMethod& method);

/// c = beta c, for one product whose alpha is 0.
void scale_output(const GemmProblem& problem, const kernels::Product& product);

}  // namespace tilefly
