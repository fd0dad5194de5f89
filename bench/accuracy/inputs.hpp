// The seeded matrices that the study multiplies.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "arrays.hpp"
#include "base/dtype.hpp"

namespace tilefly::accuracy {

struct Input {
  std::string name;
  Draw a;
  Draw b{};                ///< If empty, b is the conjugate transpose of a.
  bool is_exact = false;   ///< Whether plain arithmetic makes no error.
  bool subtracts = false;  ///< Whether alpha is -1 and beta 1.
};

/// Normal random numbers in both matrices.
Input normal_input();

std::vector<Input> all_inputs(DType type, std::int64_t m, std::int64_t n, std::int64_t k);

}  // namespace tilefly::accuracy
