// A padded, cropped or narrow transform has two forms. A public function takes its arrays as memory holds
// them, with the transform's lengths beside them. Problem text gives them the arithmetic's shapes and types,
// and operands that say what memory holds.
#pragma once

#include <optional>

#include "problem/call.hpp"

namespace tilefly {

/// Whether a transform is in the first form, and needs the second.
inline bool needs_operands(const Call& transform) {
  return transform.as<TransformParameters>().lengths || is_narrow(type_of(transform.inputs[0])) ||
         is_narrow(type_of(transform.output));
}

/// Such a transform in the second form. Its arrays have been checked, and have one rank. Throws if they do
/// not fit the lengths.
Call with_operands(const Call& transform);

/// Any call without its operands. Nothing if no public function has a way to ask for those.
std::optional<Call> without_operands(const Call& call);

}  // namespace tilefly
