#include "graph/back_ends.hpp"

#include <cstring>

#include "api/solver_table.hpp"
#include "base/host_memory.hpp"
#include "gpu/support.hpp"
#include "graph/graph_plan.hpp"
#include "problem/graph/placement.hpp"

namespace tilefly::test {
namespace {

using namespace graph;
using Bytes = std::vector<std::byte>;

Bytes bytes_of(const Operand& operand) {
  Bytes bytes(operand.parts.size() * size_of(real_of(operand.type)));
  with_part_type(operand.type, [&]<class Part>(Part part) {
    for (std::size_t index = 0; index < operand.parts.size(); ++index) {
      part = static_cast<Part>(operand.parts[index]);
      std::memcpy(&bytes[index * sizeof part], &part, sizeof part);
    }
  });
  return bytes;
}

Parts parts_of(const Bytes& bytes, DType type) {
  Parts parts;
  with_part_type(type, [&]<class Part>(Part part) {
    for (std::size_t at = 0; at < bytes.size(); at += sizeof part) {
      std::memcpy(&part, &bytes[at], sizeof part);
      parts.push_back(static_cast<double>(part));
    }
  });
  return parts;
}

std::size_t bytes_in(const Node& node) {
  return static_cast<std::size_t>(in_bytes(element_count(node.shape), node.type));
}

const Node& result_of(const Graph& graph) { return graph.nodes[graph.outputs.at(0).node]; }

}  // namespace

Parts interpreted(const Graph& graph, const std::vector<Operand>& operands) {
  std::vector<Bytes> buffers;
  buffers.reserve(operands.size() + 1);
  for (const Operand& operand : operands) buffers.push_back(bytes_of(operand));
  buffers.emplace_back(bytes_in(result_of(graph)));
  std::vector<void*> arrays;
  arrays.reserve(buffers.size());
  for (Bytes& buffer : buffers) arrays.push_back(buffer.data());
  const Plan plan = interpret(graph, {.solvers = solver_table(), .target = {}}).plan;
  const BorrowedHostMemory workspace(plan.workspace_bytes);
  plan.run({.arrays = arrays, .workspace = workspace.data()});
  return parts_of(buffers.back(), result_of(graph).type);
}

Outcome run_on_gpu(const Graph& graph, const std::vector<Operand>& operands, Effort effort) {
  const gpu::Device& device = gpu::open_device(0);
  const gpu::DeviceScope scope(device);
  const Plan plan = compile(graph, {.solvers = solver_table(),
                                    .target = {.place = Place::gpu, .device = &device},
                                    .effort = effort})
                        .plan;
  const ProgramStream stream;
  const std::size_t output_bytes = bytes_in(result_of(graph));
  std::vector<gpu::Buffer> buffers;
  buffers.reserve(operands.size() + 1);
  for (const Operand& operand : operands) buffers.push_back(gpu::upload_table(device, bytes_of(operand)));
  buffers.push_back(gpu::allocate(device, output_bytes));
  std::vector<void*> arrays;
  arrays.reserve(buffers.size());
  for (const gpu::Buffer& buffer : buffers) arrays.push_back(buffer.get());
  const gpu::Buffer workspace = gpu::allocate(device, plan.workspace_bytes);

  const auto queue = [&] {
    plan.run({.arrays = arrays, .workspace = workspace.get(), .stream = stream.get()});
  };
  const auto result_after = [&](unsigned char rubbish, const std::function<void()>& launch) {
    gpu::fill_bytes(arrays.back(), rubbish, output_bytes, stream.get());
    if (workspace) gpu::fill_bytes(workspace.get(), rubbish, plan.workspace_bytes, stream.get());
    launch();
    return download<std::byte>(arrays.back(), output_bytes, stream.get());
  };
  const Bytes first = result_after(0x7b, queue);
  EXPECT_TRUE(first == result_after(0xc5, stream.capture(queue))) << "two runs differ";
  return {.parts = parts_of(first, result_of(graph).type),
          .variant = plan.children.at(0)->variant,
          .description = describe(plan)};
}

}  // namespace tilefly::test
