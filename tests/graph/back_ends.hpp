// A graph with one output, on arrays that a test fills, compiled for the GPU or interpreted.
#pragma once

#include <string>
#include <vector>

#include "problem/graph/graph.hpp"

namespace tilefly::test {

/// The real parts of an array's elements, in the order of memory. A double holds each that the tests use.
using Parts = std::vector<double>;

struct Operand {
  DType type = DType::f32;
  graph::Shape shape{};
  Parts parts{};
  graph::Strides strides{};  ///< Dense if there are none. None is negative.
};

struct Outcome {
  Parts parts;
  std::string variant;  ///< Of the first step.
  std::string description;
};

Parts interpreted(const graph::Graph& graph, const std::vector<Operand>& operands);

/// Runs it twice, the second time from a capture, and expects the same bits. The workspace and the output
/// start as rubbish each time.
Outcome run_on_gpu(const graph::Graph& graph, const std::vector<Operand>& operands);

}  // namespace tilefly::test
