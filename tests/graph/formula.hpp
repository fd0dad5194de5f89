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

  /// Of a real or complex type.
  Id input(DType type, const graph::Shape& shape, const std::string& name = "") {
    Parts parts(static_cast<std::size_t>(graph::element_count(shape)) * (is_complex(type) ? 2 : 1));
    for (double& part : parts) part = std::uniform_real_distribution(-1.0, 1.0)(random_);
    operands_.push_back({.type = type, .shape = shape, .parts = parts});
    return builder_.input({.strides = graph::dense_strides(shape), .name = name}, type, shape);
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
  [[nodiscard]] const std::vector<Operand>& operands() const { return operands_; }

  [[nodiscard]] graph::Graph graph(const std::vector<Id>& results) const {
    std::vector<graph::Output> outputs;
    outputs.reserve(results.size());
    for (const Id id : results)
      outputs.push_back({.node = id, .strides = graph::dense_strides(builder_[id].shape)});
    return builder_.extract(outputs).graph;
  }

 private:
  graph::Builder builder_;
  std::vector<Operand> operands_;
  std::mt19937 random_{1};  // NOLINT(cert-msc*, bugprone-random-generator-seed): tests are seeded
};

}  // namespace tilefly::test
