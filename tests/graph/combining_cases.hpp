// One node that combines elements, on arrays that a test fills.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "graph/back_ends.hpp"

namespace tilefly::test {

struct Combining {
  graph::Action action;
  std::vector<Operand> operands;
  std::vector<graph::Node> later{};  ///< They are numbered after it, and the last is then the result.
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

inline Outcome run_on_gpu(const Combining& combining) {
  return run_on_gpu(graph_of(combining), combining.operands);
}

/// Also expects the plan's variant to contain `tiling`, so that a case stays on the path that it is there
/// for.
void expect_as_interpreted(const Combining& combining, const std::string& tiling = "");

}  // namespace tilefly::test
