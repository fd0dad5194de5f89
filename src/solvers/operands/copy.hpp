// The step that copies between a user's array and its dense form.
#pragma once

#include "solvers/operands/dense.hpp"

namespace tilefly {

/// A dense buffer of this size stays in a core's cache: half of a small L2, through which the arrays stream
/// too.
inline constexpr std::size_t cpu_cached_bytes = std::size_t{256} << 10;

/// Its runs take {from, to}. On the CPU, any function must have a host form.
Candidate operand_copy(const DenseOperand& operand, bool is_load, const Target& target);

/// How many elements each thread of the elementwise kernel takes, at most.
int map_unrolling(std::int64_t count, DType type, const gpu::Device& device);

}  // namespace tilefly
