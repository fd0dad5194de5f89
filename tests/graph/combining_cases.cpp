#include "graph/combining_cases.hpp"

#include <cmath>
#include <cstring>
#include <random>

#include "base/host_memory.hpp"
#include "gpu/support.hpp"
#include "problem/graph/placement.hpp"
#include "solvers/graph/graph_plan.hpp"

namespace tilefly::test {
namespace {

using namespace graph;
using Bytes = std::vector<std::byte>;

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

Parts interpreted(const Combining& combining) {
  const Graph graph = graph_of(combining);
  std::vector<Bytes> buffers;
  buffers.reserve(combining.operands.size() + 1);
  for (const Operand& operand : combining.operands) buffers.push_back(bytes_of(operand));
  buffers.emplace_back(bytes_in(graph.nodes.back()));
  std::vector<void*> arrays;
  arrays.reserve(buffers.size());
  for (Bytes& buffer : buffers) arrays.push_back(buffer.data());
  const Plan plan = interpret(graph, {.solvers = {}, .target = {}}).plan;
  const BorrowedHostMemory workspace(plan.workspace_bytes);
  plan.run({.workspace = workspace.data(), .arrays = arrays});
  return parts_of(buffers.back(), graph.nodes.back().type);
}

}  // namespace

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
    operand.parts.insert(operand.parts.end(), parts.begin(), parts.begin() + (is_complex(type) ? 2 : 1));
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

Outcome run_on_gpu(const Combining& combining) {
  const gpu::Device& device = gpu::open_device(0);
  const Graph graph = graph_of(combining);
  const Plan plan = compile(graph, {.solvers = {}, .target = {.place = Place::gpu, .device = &device}}).plan;
  const ProgramStream stream;
  const std::size_t output_bytes = bytes_in(graph.nodes.back());
  std::vector<gpu::Buffer> buffers;
  buffers.reserve(combining.operands.size() + 1);
  for (const Operand& operand : combining.operands)
    buffers.push_back(gpu::upload_table(device, bytes_of(operand)));
  buffers.push_back(gpu::allocate(device, output_bytes));
  std::vector<void*> arrays;
  arrays.reserve(buffers.size());
  for (const gpu::Buffer& buffer : buffers) arrays.push_back(buffer.get());
  const gpu::Buffer workspace = gpu::allocate(device, plan.workspace_bytes);

  const auto queue = [&] {
    plan.run({.workspace = workspace.get(), .stream = stream.get(), .arrays = arrays});
  };
  const auto result_after = [&](unsigned char rubbish, const std::function<void()>& launch) {
    gpu::fill_bytes(arrays.back(), rubbish, output_bytes, stream.get());
    if (workspace) gpu::fill_bytes(workspace.get(), rubbish, plan.workspace_bytes, stream.get());
    launch();
    return download<std::byte>(arrays.back(), output_bytes, stream.get());
  };
  const Bytes first = result_after(0x7b, queue);
  EXPECT_TRUE(first == result_after(0xc5, stream.capture(queue))) << "two runs differ";
  return {.parts = parts_of(first, graph.nodes.back().type), .variant = plan.children.at(0)->variant};
}

void expect_as_interpreted(const Combining& combining, const std::string& tiling) {
  const Operand& first = combining.operands.front();
  const Outcome got = run_on_gpu(combining);
  SCOPED_TRACE(format("{} {}: {}", name_of(first.type), testing::PrintToString(first.shape), got.variant));
  EXPECT_NE(got.variant.find(tiling), std::string::npos) << tiling;
  const Parts wanted = interpreted(combining);
  for (std::size_t at = 0; at < wanted.size(); ++at) {
    if (got.parts[at] == wanted[at] || (std::isnan(got.parts[at]) && std::isnan(wanted[at]))) continue;
    FAIL() << "part " << at << " is " << got.parts[at] << ", not " << wanted[at];
  }
}

}  // namespace tilefly::test
