// A node's elements, as memory sees them.
#pragma once

#include "problem/graph/graph.hpp"
#include "problem/layout.hpp"

namespace tilefly::graph {

inline double bytes_of(const Node& node) {
  return static_cast<double>(element_count(node.shape)) * static_cast<double>(size_of(node.type));
}

inline Layout layout_of(const Node& node, const Strides& strides) {
  Layout layout{.type = node.type};
  for (std::size_t axis = 0; axis < strides.size(); ++axis)
    layout.dimensions.push_back({.length = node.shape[axis], .stride = strides[axis]});
  return layout;
}

}  // namespace tilefly::graph
