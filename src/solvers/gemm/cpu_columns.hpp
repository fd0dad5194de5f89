// Tiny products on the CPU's vectors, where the columns of a and c are contiguous.
#pragma once

#include <optional>

#include "problem/gemm_problem.hpp"
#include "solvers/gemm/cpu_members.hpp"

namespace tilefly {

struct ColumnKernel {
  RunMultiplier multiply;
  std::int64_t rows;  ///< In one vector.
};

/// On the widest vectors that this CPU has and that a column fills. Nothing if the layout does not suit.
std::optional<ColumnKernel> column_kernel(const GemmProblem& problem);

}  // namespace tilefly
