// A product in the terms of the BLAS, which cuBLAS shares.
#pragma once

#include <cstdint>
#include <optional>

#include "problem/gemm_problem.hpp"

namespace tilefly {

struct BlasOperand {
  char operation = 'N';  ///< 'N', 'T' or 'C'.
  std::int64_t leading = 1;
};

/// One column-major product.
struct BlasShape {
  std::int64_t m = 1;
  std::int64_t n = 1;
  std::int64_t k = 1;
  BlasOperand a{};
  BlasOperand b{};
  std::int64_t c_leading = 1;
};

/// One member of the problem's batch as it stands, not transposed. Nothing if k is 0, or if the BLAS cannot
/// express a layout.
std::optional<BlasShape> blas_shape(const GemmProblem& problem);

}  // namespace tilefly
