#include "problem/graph/work.hpp"

#include "problem/graph/node_layout.hpp"
#include "problem/graph/placement.hpp"

namespace tilefly::graph {
namespace {

/// In a transform's operations, which run on full vectors: a byte to or from memory, an instruction on one
/// element, and a product's operation.
constexpr double per_byte = 1;
constexpr double per_instruction = 4;
constexpr double per_product_operation = 0.25;

/// Past those of the problems.
constexpr std::uint64_t graph_identity = 18;

double stored_bytes(const Node& node, const Strides& strides) {
  return static_cast<double>(extent_of(packed(layout_of(node, strides))).bytes());
}

double child_operations(const Graph& graph, NodeId id) {
  const Node& node = graph.nodes[id];
  std::vector<Strides> strides;
  strides.reserve(node.operands.size() + 1);
  for (const NodeId operand : node.operands) strides.push_back(dense_strides(graph.nodes[operand].shape));
  strides.push_back(dense_strides(node.shape));
  const HostWork work = tilefly::work_of(child_of(graph.nodes, id, strides).problem);
  return work.operations * (work.is_product ? per_product_operation : 1);
}

/// The interpreter writes every node but a view to memory, and reads its operands from there.
double operations_of(const Graph& graph, NodeId id) {
  const Node& node = graph.nodes[id];
  if (node.is<Input, Constant>() || is_strided_view(node)) return 0;
  double bytes = bytes_of(node);
  for (const NodeId operand : node.operands) {
    const Node& read = graph.nodes[operand];
    bytes += bytes_of(read.is<Broadcast>() ? graph.nodes[read.operands.front()] : read);
  }
  if (node.is<Transform, Convolve, Matmul>()) return per_byte * bytes + child_operations(graph, id);
  const auto* const apply = std::get_if<Apply>(&node.action);
  // The cheapest operations are vectorised, and hide behind their bytes.
  const int instructions = apply != nullptr ? signature_of(apply->operation).instructions : 0;
  return per_byte * bytes +
         (instructions > 1 ? per_instruction * instructions * static_cast<double>(element_count(node.shape))
                           : 0);
}

}  // namespace

HostWork work_of(const Graph& graph) {
  HostWork work{.identity = graph_identity};
  for (NodeId id = 0; id < graph.nodes.size(); ++id) {
    const Node& node = graph.nodes[id];
    work.operations += operations_of(graph, id);
    if (is_double(node.type)) work.type = DType::f64;
    if (const auto* input = std::get_if<Input>(&node.action))
      work.bytes_read += stored_bytes(node, input->strides);
    const auto* const apply = std::get_if<Apply>(&node.action);
    for (const std::int64_t number :
         {static_cast<std::int64_t>(node.action.index()), static_cast<std::int64_t>(node.type),
          element_count(node.shape), apply != nullptr ? static_cast<std::int64_t>(apply->operation) : 0}) {
      work.identity = mixed(work.identity, number);
    }
  }
  for (const Output& output : graph.outputs) work.bytes_written += bytes_of(graph.nodes[output.node]);
  return work;
}

}  // namespace tilefly::graph
