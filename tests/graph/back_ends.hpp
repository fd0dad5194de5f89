// A graph with one output, on arrays that a test fills, compiled for the GPU or interpreted.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "planner/planner.hpp"
#include "problem/graph/graph.hpp"

namespace tilefly::test {

/// The real parts of an array's elements, in the order of memory. A double holds each that the tests use.
using Parts = std::vector<double>;

/// Calls `visit` with a value like one real part of an element.
template <class Visit>
void with_part_type(DType type, const Visit& visit) {
  switch (real_of(type)) {
    case DType::f32: return visit(float{});
    case DType::f64: return visit(double{});
    case DType::i32: return visit(std::int32_t{});
    case DType::i64: return visit(std::int64_t{});
    default: return visit(std::uint8_t{});
  }
}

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
Outcome run_on_gpu(const graph::Graph& graph, const std::vector<Operand>& operands,
                   Effort effort = Effort::estimate);

}  // namespace tilefly::test
