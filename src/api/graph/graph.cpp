// The public functions of tilefly/graph.h.
#include "api/graph/graph.hpp"

#include <cstring>

#include "api/boundary/guard.hpp"
#include "base/error.hpp"
#include "base/host_memory.hpp"
#include "gpu/memory.hpp"
#include "problem/graph/node_text.hpp"

namespace tilefly::api {
namespace {

/// Each message about a node may repeat its name.
constexpr std::size_t max_name_bytes = 1024;

/// No operation takes more operands or parameters, and this leaves room to say how many it does take.
constexpr std::size_t max_arguments = 64;

template <class Graph>
Graph& existing(Graph* graph) {
  if (graph == nullptr) fail(Status::invalid, "graph is NULL; make one with tilefly_graph_create");
  return *graph;
}

/// Where a call's result goes. It is cleared for the case that the call fails.
template <class Result>
Result& cleared(const char* name, Result* result) {
  if (result == nullptr) fail(Status::invalid, "{0} is NULL; pass where the {0} is to go", name);
  return *result = {};
}

template <class Value>
std::span<const Value> list_of(const char* name, const Value* values, const char* count_name,
                               std::int32_t count, std::size_t most) {
  if (count < 0 || static_cast<std::size_t>(count) > most) {
    fail(Status::invalid, "{} is {}; it must be from 0 to {}", count_name, count, most);
  }
  if (values == nullptr && count > 0)
    fail(Status::invalid, "{} is NULL, but {} is {}", name, count_name, count);
  return {values, static_cast<std::size_t>(count)};
}

graph::NodeId add_input(tilefly_graph& graph, const tilefly_array* array, const char* given_name) {
  const std::string name(
      given_name != nullptr ? std::string_view(given_name, strnlen(given_name, max_name_bytes + 1)) : "");
  if (name.size() > max_name_bytes)
    fail(Status::invalid, "name is over {} bytes; shorten it", max_name_bytes);
  const GraphArray& input = graph.inputs.emplace_back(
      graph_array(graph::input_text(graph.inputs.size(), name), array, TILEFLY_CONJUGATE));
  try {
    return graph.builder.input(
        {.strides = strides_of(*array), .name = name, .is_host_scalar = input.is_host_scalar()},
        type_of(*array), {shape_of(*array).begin(), shape_of(*array).end()},
        has_flag(*array, TILEFLY_CONJUGATE) && is_complex(type_of(*array)));
  } catch (...) {
    graph.inputs.pop_back();
    throw;
  }
}

}  // namespace

graph::NodeId node_in(const graph::Builder& builder, const std::string& name, tilefly_node node) {
  if (node < 1 || static_cast<std::size_t>(node) > builder.size()) {
    fail(Status::invalid, "{} is {}, which is no node of this graph; {}", name, node,
         node == 0 ? "did the call that made it fail?" : "is it another's?");
  }
  return static_cast<graph::NodeId>(node) - 1;
}

GraphArray graph_array(std::string name, const tilefly_array* array, std::uint32_t allowed_flags) {
  if (array == nullptr) fail(Status::invalid, "the array for {} is NULL; pass a tilefly_array", name);
  graph::node_type(name + ".dtype", array->dtype);
  check_array(name.c_str(), *array, allowed_flags);
  Location location;
  if (!is_empty(*array)) {
    location = location_of(name.c_str(), *array);
    check_alignment(name.c_str(), array->data, type_of(*array));
  }
  location.name = nullptr;
  return {.name = std::move(name), .view = *array, .location = location};
}

graph::Strides strides_of(const tilefly_array& array) {
  graph::Strides strides;
  for (const Dimension& dimension : layout_of(array).dimensions) strides.push_back(dimension.stride);
  return strides;
}

}  // namespace tilefly::api

using namespace tilefly;
using api::cleared;
using api::existing;
using api::guarded;

tilefly_status tilefly_graph_create(tilefly_graph** graph) {
  return guarded(__func__, [&] {
    tilefly_graph*& result = cleared("graph", graph);
    result = new tilefly_graph{};
  });
}

void tilefly_graph_destroy(tilefly_graph* graph) { delete graph; }

tilefly_status tilefly_graph_input(tilefly_graph* graph, tilefly_node* node, const tilefly_array* array,
                                   const char* name) {
  return guarded(__func__, [&] {
    tilefly_node& result = cleared("node", node);
    result = api::handle_of(api::add_input(existing(graph), array, name));
  });
}

tilefly_status tilefly_graph_constant(tilefly_graph* graph, tilefly_node* node, int32_t dtype,
                                      const void* value) {
  return guarded(__func__, [&] {
    tilefly_node& result = cleared("node", node);
    if (value == nullptr) fail(Status::invalid, "value is NULL; pass its address on the host");
    if (gpu::device_of(value)) fail(Status::invalid, "value is on a GPU; make it an input of rank 0");
    result = api::handle_of(existing(graph).builder.constant(graph::node_type("dtype", dtype), value));
  });
}

tilefly_status tilefly_graph_apply(tilefly_graph* graph, tilefly_node* node, int32_t operation,
                                   const tilefly_node* operands, int32_t operand_count,
                                   const int64_t* parameters, int32_t parameter_count) {
  // The result is stored last, because `node` may point to one of the operands.
  tilefly_node result = 0;
  const tilefly_status status = guarded(__func__, [&] {
    if (node == nullptr) fail(Status::invalid, "node is NULL; pass where the node is to go");
    graph::Builder& builder = existing(graph).builder;
    std::vector<graph::NodeId> ids;
    for (const tilefly_node operand :
         api::list_of("operands", operands, "operand_count", operand_count, api::max_arguments)) {
      ids.push_back(api::node_in(builder, format("operands[{}]", ids.size()), operand));
    }
    result = api::handle_of(builder.apply(
        operation, ids,
        api::list_of("parameters", parameters, "parameter_count", parameter_count, api::max_arguments)));
  });
  if (node != nullptr) *node = result;
  return status;
}

tilefly_status tilefly_graph_shape(const tilefly_graph* graph, tilefly_node node, tilefly_array* array) {
  return guarded(__func__, [&] {
    tilefly_array& result = cleared("array", array);
    const graph::Builder& builder = existing(graph).builder;
    const graph::Node& found = builder[api::node_in(builder, "node", node)];
    result = tilefly_dense(nullptr, static_cast<int32_t>(found.type),
                           static_cast<int32_t>(found.shape.size()), found.shape.data());
  });
}

tilefly_status tilefly_plan_graph(tilefly_plan** plan, const tilefly_graph* graph,
                                  const tilefly_node* results, const tilefly_array* outputs, int32_t count,
                                  uint32_t flags, const tilefly_options* options) {
  return guarded(__func__, [&] {
    tilefly_plan*& result = cleared("plan", plan);
    const auto nodes = api::list_of("results", results, "count", count, graph::max_nodes);
    const auto arrays = api::list_of("outputs", outputs, "count", count, graph::max_nodes);
    result = api::plan_graph(existing(graph), nodes, arrays.data(), flags, options).release();
  });
}

tilefly_status tilefly_print_graph(const tilefly_plan* plan, int32_t form, char** text) {
  return guarded(__func__, [&] {
    char*& result = cleared("text", text);
    if (plan == nullptr) fail(Status::invalid, "plan is NULL; did planning fail?");
    const std::string picture = api::print_graph(*plan, form);
    HostMemory copy = allocate_host(picture.size() + 1);
    std::memcpy(copy.get(), picture.c_str(), picture.size() + 1);
    result = reinterpret_cast<char*>(copy.release());
  });
}
