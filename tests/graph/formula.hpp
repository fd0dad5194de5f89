// A graph and its random inputs, written in few words.
#pragma once

#include <tilefly/graph.h>

#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include "graph/back_ends.hpp"
#include "problem/graph/builder.hpp"
#include "problem/graph/placement.hpp"

namespace tilefly::test {

class Formula {
 public:
  using Id = graph::NodeId;

  Id input(DType type, const graph::Shape& shape, const std::string& name = "") {
    return builder_.input({.strides = graph::dense_strides(shape), .name = name}, type, shape);
  }

  Id strided_input(DType type, const graph::Shape& shape, const graph::Strides& strides) {
    return builder_.input({.strides = strides}, type, shape);
  }

  Id constant(float value) { return builder_.constant(DType::f32, &value); }

  Id operator()(std::int32_t operation, const std::vector<Id>& operands,
                const std::vector<std::int64_t>& parameters = {}) {
    return builder_.apply(operation, operands, parameters);
  }

  Id times(Id left, Id right) { return (*this)(TILEFLY_OP_MULTIPLY, {left, right}); }
  Id plus(Id left, Id right) { return (*this)(TILEFLY_OP_ADD, {left, right}); }
  Id sum(Id operand, std::int64_t axes) {
    return (*this)(TILEFLY_OP_REDUCE, {operand}, {axes, TILEFLY_COMBINE_SUM});
  }

  [[nodiscard]] const graph::Node& operator[](Id id) const { return builder_[id]; }

  /// Seeded values for the inputs, which must be dense, and real or complex.
  [[nodiscard]] std::vector<Operand> operands() const {
    std::mt19937 random{1};  // NOLINT(cert-msc*, bugprone-random-generator-seed): tests are seeded
    std::vector<Operand> operands;
    for (Id id = 0; id < builder_.size(); ++id) {
      const graph::Node& node = builder_[id];
      if (!node.is<graph::Input>()) continue;
      Parts parts(static_cast<std::size_t>(graph::element_count(node.shape)) * parts_of(node.type));
      for (double& part : parts) part = std::uniform_real_distribution(-1.0, 1.0)(random);
      operands.push_back({.type = node.type, .shape = node.shape, .parts = parts});
    }
    return operands;
  }

  [[nodiscard]] graph::Graph graph(const std::vector<Id>& results) const {
    std::vector<graph::Output> outputs;
    outputs.reserve(results.size());
    for (const Id id : results) outputs.push_back({.node = id});
    return strided_graph(outputs);
  }

  /// Outputs without strides are dense.
  [[nodiscard]] graph::Graph strided_graph(std::vector<graph::Output> outputs) const {
    for (graph::Output& output : outputs) {
      if (output.strides.empty()) output.strides = graph::dense_strides(builder_[output.node].shape);
    }
    return builder_.extract(std::move(outputs)).graph;
  }

 private:
  graph::Builder builder_;
};

}  // namespace tilefly::test
