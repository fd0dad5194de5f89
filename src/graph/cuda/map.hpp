// The elementwise kernel, for the steps that need one beside their own.
#pragma once

#include "graph/source/functions.hpp"

namespace tilefly::graph {

/// From the function `Load` to the function `Store`, which take the flat digits of this node.
Plan plan_flat_map(const Functions& functions, const Node& node, const gpu::Device& device);

}  // namespace tilefly::graph
