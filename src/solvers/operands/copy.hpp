// The step that copies between a user's array and its dense form.
#pragma once

#include "solvers/operands/dense.hpp"

namespace tilefly {

/// Its runs take {from, to}. On the CPU, any function must have a host form.
Candidate operand_copy(const DenseOperand& operand, bool is_load, const Target& target);

/// How many elements each thread of the elementwise kernel takes, at most.
int map_unrolling(std::int64_t count, DType type, const gpu::Device& device);

}  // namespace tilefly
