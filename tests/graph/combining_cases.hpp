// One node that combines elements, on arrays that a test fills, compiled for the GPU or interpreted.
#pragma once

#include <cstdint>
#include <functional>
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

struct Combining {
  graph::Action action;
  std::vector<Operand> operands;
  std::vector<graph::Node> later{};  ///< They are numbered after it, and the last is then the result.
};

struct Outcome {
  Parts parts;
  std::string variant;
};

/// Seeded values that `combine` takes to the same result in any order, with many ties.
Operand exact_operand(DType type, const graph::Shape& shape, graph::Combine combine);

Operand vector_of(DType type, const Parts& parts);

// On exact operands. Some of a scatter's indices are negative, and some out of range.
Combining reduction(DType type, const graph::Shape& shape, std::uint32_t axes, graph::Combine combine);
Combining scan(DType type, const graph::Shape& shape, const graph::Scan& action);
Combining segments(DType type, const graph::Shape& shape, const graph::ReduceSegments& action,
                   const Parts& offsets);
Combining scatter(DType type, const graph::Shape& shape, const graph::Scatter& action, std::int64_t entries);

graph::Graph graph_of(const Combining& combining);

/// Runs it twice, the second time from a capture, and expects the same bits. The workspace and the output
/// start as rubbish each time.
Outcome run_on_gpu(const Combining& combining);

/// Also expects the plan's variant to contain `tiling`, so that a case stays on the path that it is there
/// for.
void expect_as_interpreted(const Combining& combining, const std::string& tiling = "");

}  // namespace tilefly::test
