// Calls with narrow storage, valid boxes or functions. Their reference is that of a plain call on dense
// arrays.
#pragma once

#include <cstddef>

#include "cli/harness/reference.hpp"

namespace tilefly::harness {

/// An element of the output. Of the values that a narrow storage would round to it, the nearest to `wanted`.
Value load_result(const Call& call, const std::byte* element, Value wanted);

/// For a call that has operands or a middle function.
Expected expected_with_operands(const Call& call, int draw, const Sampling& sampling);

}  // namespace tilefly::harness
