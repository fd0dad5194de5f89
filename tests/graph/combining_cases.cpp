#include "graph/combining_cases.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "base/format.hpp"
#include "problem/graph/placement.hpp"

namespace tilefly::test {

using namespace graph;

Operand exact_operand(DType type, const Shape& shape, Combine combine) {
  Operand operand{.type = type, .shape = shape};
  const std::int64_t count = element_count(shape);
  std::mt19937 random(static_cast<unsigned>(count));
  const bool orders = combine != Combine::sum && combine != Combine::product;
  // Few values reach the ends of a wide range, so an extreme depends on all of them.
  const std::int64_t reach = orders ? std::min<std::int64_t>(count / 8 + 1, 1 << 24) : 9;
  const auto draw = [&] { return static_cast<double>(std::uniform_int_distribution(-reach, reach)(random)); };
  for (std::int64_t element = 0; element < count; ++element) {
    std::array parts{draw(), draw()};
    if (type == DType::boolean)
      parts[0] = (parts[0] == 0) == (combine == Combine::maximum || combine == Combine::argmax) ? 1 : 0;
    if (combine == Combine::product) {
      const double unit = parts[0] < 0 ? -1 : 1;
      parts = is_complex(type) && parts[1] < 0 ? std::array{0.0, unit} : std::array{unit, 0.0};
    }
    operand.parts.insert(operand.parts.end(), parts.begin(), parts.begin() + parts_of(type));
  }
  return operand;
}

Combining reduction(DType type, const Shape& shape, std::uint32_t axes, Combine combine) {
  return {.action = Reduce{.axes = axes, .combine = combine},
          .operands = {exact_operand(type, shape, combine)}};
}

Combining scan(DType type, const Shape& shape, const Scan& action) {
  return {.action = action, .operands = {exact_operand(type, shape, action.combine)}};
}

Operand vector_of(DType type, const Parts& parts) {
  return {.type = type, .shape = {std::ssize(parts)}, .parts = parts};
}

Combining segments(DType type, const Shape& shape, const ReduceSegments& action, const Parts& offsets) {
  return {.action = action,
          .operands = {exact_operand(type, shape, action.combine), vector_of(DType::i64, offsets)}};
}

Combining scatter(DType type, const Shape& shape, const Scatter& action, std::int64_t entries) {
  const std::int64_t reach = shape[action.axis] + 2;
  std::mt19937 random(static_cast<unsigned>(entries));
  Parts indices(static_cast<std::size_t>(entries));
  for (double& index : indices)
    index = static_cast<double>(std::uniform_int_distribution(-reach, reach)(random));
  Shape values = shape;
  values[action.axis] = entries;
  return {.action = action,
          .operands = {exact_operand(type, shape, action.combine), vector_of(DType::i32, indices),
                       exact_operand(type, values, action.combine)}};
}

Graph graph_of(const Combining& combining) {
  Graph graph{.input_count = combining.operands.size()};
  const Operand& first = combining.operands.front();
  Node node{.action = combining.action, .type = first.type, .shape = first.shape};
  for (const Operand& operand : combining.operands) {
    const Input input{.number = graph.nodes.size(),
                      .strides = operand.strides.empty() ? dense_strides(operand.shape) : operand.strides};
    node.operands.push_back(graph.nodes.size());
    graph.nodes.push_back({.action = input, .type = operand.type, .shape = operand.shape});
  }
  if (const auto* reduce = std::get_if<Reduce>(&node.action)) {
    node.shape.clear();
    for (std::size_t axis = 0; axis < first.shape.size(); ++axis) {
      if (!has_axis(reduce->axes, axis)) node.shape.push_back(first.shape[axis]);
    }
    if (reduce->combine == Combine::argmin || reduce->combine == Combine::argmax) node.type = DType::i64;
  } else if (const auto* segments = std::get_if<ReduceSegments>(&node.action)) {
    node.shape[segments->axis] = combining.operands[1].shape[0] - 1;
  }
  graph.nodes.push_back(node);
  graph.nodes.insert(graph.nodes.end(), combining.later.begin(), combining.later.end());
  graph.outputs.push_back(
      {.node = graph.nodes.size() - 1, .strides = dense_strides(graph.nodes.back().shape)});
  return graph;
}

void expect_as_interpreted(const Combining& combining, const std::string& tiling) {
  const Operand& first = combining.operands.front();
  const Outcome got = run_on_gpu(combining);
  SCOPED_TRACE(format("{} {}: {}", name_of(first.type), testing::PrintToString(first.shape), got.variant));
  EXPECT_NE(got.variant.find(tiling), std::string::npos) << tiling;
  const Parts wanted = interpreted(graph_of(combining), combining.operands);
  for (std::size_t at = 0; at < wanted.size(); ++at) {
    if (got.parts[at] == wanted[at] || (std::isnan(got.parts[at]) && std::isnan(wanted[at]))) continue;
    FAIL() << "part " << at << " is " << got.parts[at] << ", not " << wanted[at];
  }
}

}  // namespace tilefly::test
