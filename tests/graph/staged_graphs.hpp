// What the tests of cutting and of staging share: graphs on strided host arrays, and the interpreter's
// answer.
#pragma once

#include <gtest/gtest.h>
#include <tilefly/graph.h>

#include <cmath>
#include <cstring>
#include <random>

#include "api/solver_table.hpp"
#include "base/host_memory.hpp"
#include "graph/formula.hpp"
#include "graph/graph_plan.hpp"
#include "problem/graph/node_layout.hpp"

namespace tilefly::graph::staged {

using test::Formula;
using test::with_part_type;

/// max(norm(ifft(fft(signal * window) * conj(filters))), -1)
inline Graph matched_filter(std::int64_t signals, std::int64_t filters, std::int64_t length) {
  Formula f;
  const NodeId windowed =
      f(TILEFLY_OP_MULTIPLY, {f.input(DType::c64, {signals, 1, length}), f.input(DType::f32, {length})});
  const NodeId bank = f(TILEFLY_OP_CONJUGATE, {f.input(DType::c64, {filters, length})});
  const NodeId product =
      f(TILEFLY_OP_MULTIPLY, {f(TILEFLY_OP_FFT, {windowed}, {4, TILEFLY_NORM_BACKWARD}), bank});
  const NodeId power = f(TILEFLY_OP_NORM, {f(TILEFLY_OP_IFFT, {product}, {4, TILEFLY_NORM_BACKWARD})});
  return f.graph({f(TILEFLY_OP_REDUCE, {power}, {4, TILEFLY_COMBINE_MAXIMUM})});
}

inline Context on_cpu() { return {.solvers = solver_table(), .target = {}}; }

inline void run_on_cpu(const Plan& plan, std::span<void* const> arrays) {
  const BorrowedHostMemory workspace(plan.workspace_bytes);
  plan.run({.arrays = arrays, .workspace = workspace.data()});
}

/// A run's arrays, full of small whole numbers. So are the gaps, which a comparison therefore includes.
class HostArrays {
 public:
  explicit HostArrays(const Graph& graph) : buffers_(graph.input_count), addresses_(graph.input_count) {
    for (const Node& node : graph.nodes) {
      if (const auto* input = std::get_if<Input>(&node.action))
        fill(input->number, layout_of(node, input->strides));
    }
    for (const Output& output : graph.outputs) {
      buffers_.emplace_back();
      addresses_.emplace_back();
      fill(buffers_.size() - 1, layout_of(graph.nodes[output.node], output.strides));
    }
  }

  [[nodiscard]] std::span<void* const> addresses() const { return addresses_; }

  /// Relative to each array's largest value.
  void expect_as_interpreted(const Graph& graph, double tolerance) const {
    const HostArrays wanted(graph);
    run_on_cpu(interpret(graph, on_cpu()).plan, wanted.addresses());
    for (std::size_t array = 0; array < buffers_.size(); ++array) {
      const std::vector<double> want = wanted.buffers_[array].values();
      const std::vector<double> got = buffers_[array].values();
      double largest = 1;
      for (const double value : want) largest = std::max(largest, std::abs(value));
      for (std::size_t at = 0; at < want.size(); ++at)
        ASSERT_NEAR(got[at], want[at], tolerance * largest) << "array " << array << ", at " << at;
    }
  }

 private:
  struct Buffer {
    DType type = DType::f32;
    std::vector<std::byte> bytes;

    [[nodiscard]] std::vector<double> values() const {
      std::vector<double> values;
      with_part_type(type, [&]<class Part>(Part part) {
        for (std::size_t at = 0; at < bytes.size(); at += sizeof part) {
          std::memcpy(&part, &bytes[at], sizeof part);
          values.push_back(static_cast<double>(part));
        }
      });
      return values;
    }
  };

  void fill(std::size_t array, const Layout& layout) {
    const Extent extent = extent_of(layout);
    Buffer& buffer = buffers_[array] = {.type = layout.type, .bytes = std::vector<std::byte>(extent.bytes())};
    addresses_[array] = buffer.bytes.data() - extent.begin;
    std::mt19937 random(static_cast<unsigned>(array));
    with_part_type(layout.type, [&]<class Part>(Part part) {
      for (std::size_t at = 0; at < buffer.bytes.size(); at += sizeof part) {
        part = static_cast<Part>(layout.type == DType::boolean ? static_cast<int>(random() % 2)
                                                               : static_cast<int>(random() % 19) - 9);
        std::memcpy(&buffer.bytes[at], &part, sizeof part);
      }
    });
  }

  std::vector<Buffer> buffers_;
  std::vector<void*> addresses_;
};

}  // namespace tilefly::graph::staged
