// The interpreter's plan for each kind of node. A run's inputs are the node's operands.
#pragma once

#include <vector>

#include "planner/plan.hpp"
#include "problem/graph/graph.hpp"

namespace tilefly::graph::interpreter {

struct StridedArray {
  DType type = DType::f32;
  Shape shape{};
  Strides strides{};
};

struct Task {
  std::vector<StridedArray> operands{};
  StridedArray result{};
  int threads = 1;
};

Plan plan_node(const Constant& constant, const Task& task);
Plan plan_node(const Iota& iota, const Task& task);
Plan plan_node(const Apply& apply, const Task& task);
Plan plan_node(const Cast& cast, const Task& task);
Plan plan_node(const Shift& shift, const Task& task);
Plan plan_node(const Gather& gather, const Task& task);
Plan plan_node(const Scatter& scatter, const Task& task);
Plan plan_node(const Reduce& reduce, const Task& task);
Plan plan_node(const ReduceSegments& segments, const Task& task);
Plan plan_node(const Scan& scan, const Task& task);

/// From the first operand to a result of its type and shape.
Plan plan_copy(const Task& task);

}  // namespace tilefly::graph::interpreter
