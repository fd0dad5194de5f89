// From a graph and its outputs to a plan, on the back end that their memory calls for.
#include <algorithm>
#include <map>
#include <optional>

#include "api/graph/graph.hpp"
#include "api/graph/index_checks.hpp"
#include "api/placement.hpp"
#include "api/solver_table.hpp"
#include "base/error.hpp"
#include "problem/graph/node_text.hpp"
#include "problem/graph/work.hpp"

namespace tilefly::api {
namespace {

graph::GraphPlan plan_for(const graph::Graph& graph, const Target& target, Effort effort) {
  const graph::Context context{.solvers = solver_table(), .target = target, .effort = effort};
  if (target.place == Place::cpu) return graph::interpret(graph, context);
  return target.place == Place::gpu ? graph::compile(graph, context) : graph::stage(graph, context);
}

/// Collects the arrays whose pointers a run reads: the inputs that are needed, and then the outputs that are
/// not empty.
struct UsedArrays {
  std::vector<PlannedArray> planned{};
  std::vector<void*> addresses{};     ///< As in Run::arrays.
  std::vector<Location> locations{};  ///< Of all but scalars on the host.

  void add(const GraphArray& array, const std::string& name, std::size_t position, bool is_output) {
    if (is_output) addresses.emplace_back();
    const std::size_t index = is_output ? addresses.size() - 1 : position;
    addresses[index] = array.view.data;
    planned.push_back({.role = {name.c_str()},
                       .layout = layout_of(array.view),
                       .index = index,
                       .position = position,
                       .is_output = is_output,
                       .on_device = array.location.on_device});
    if (is_output || !array.is_host_scalar()) locations.emplace_back(array.location).name = name.c_str();
  }
};

Residence locate_graph(const graph::Graph& graph, const std::vector<Location>& locations,
                       const Options& options) {
  for (const Location& location : locations) check_same_side(location, locations.back());
  if (locations.back().on_device) {
    return {.target = gpu_target(Place::gpu, device_holding(locations, options), options),
            .has_ordinary_memory = std::ranges::any_of(locations, &Location::is_ordinary)};
  }
  const std::optional<PlacementReason> asked = backend_asked_for(options);
  return for_host_arrays(asked ? *asked : choose_backend(graph::work_of(graph), options, expected_runs),
                         options);
}

RootMaker root_maker(const std::shared_ptr<PlannedGraph>& planned, const std::optional<IndexChecks>& checks) {
  return [planned, checks](const Target& target, const Options& options) {
    const graph::Graph& graph = planned->extract.graph;
    graph::GraphPlan made = plan_for(graph, target, options.effort);
    made.plan.problem = format("graph of {} node{}", graph.nodes.size(), graph.nodes.size() == 1 ? "" : "s");
    if (checks) made.plan.run = checks->around(std::move(made.plan.run), target);
    // A run may ask for a second root, for the CPU, while another thread prints the first.
    if (planned->groups.empty()) planned->groups = std::move(made.groups);
    return Decision{std::make_shared<const Plan>(std::move(made.plan)), ""};
  };
}

GraphArray checked_output(const graph::Builder& builder, graph::NodeId result, std::size_t position,
                          const tilefly_array& array) {
  GraphArray output = graph_array(format("outputs[{}]", position), &array, 0);
  const graph::Node& node = builder[result];
  const graph::Shape shape(shape_of(array).begin(), shape_of(array).end());
  if (type_of(array) != node.type || shape != node.shape) {
    fail(Status::invalid, "{} is {}, but results[{}] is {}; their dtypes and shapes must be equal",
         output.name, graph::type_text(type_of(array), shape), position, builder.describe(result));
  }
  return output;
}

Options graph_options(const tilefly_options* given, std::uint32_t flags) {
  const Options options = planning_options(given);
  if (!options.solver.empty()) {
    fail(Status::invalid,
         "options.solver is set, but a graph has many steps and no one solver; leave it NULL");
  }
  if (const std::uint32_t unknown = flags & ~std::uint32_t{TILEFLY_CHECK_INDICES}; unknown != 0) {
    fail(Status::invalid, "flags has the unknown bits {:#x}; clear them", unknown);
  }
  return options;
}

}  // namespace

std::unique_ptr<tilefly_plan> plan_graph(const tilefly_graph& graph, std::span<const tilefly_node> results,
                                         const tilefly_array* outputs, std::uint32_t flags,
                                         const tilefly_options* given_options) {
  const Options options = graph_options(given_options, flags);
  std::map<std::size_t, GraphArray> written;  // By position.
  std::vector<graph::Output> wanted;
  for (std::size_t position = 0; position < results.size(); ++position) {
    const graph::NodeId result = node_in(graph.builder, format("results[{}]", position), results[position]);
    GraphArray output = checked_output(graph.builder, result, position, outputs[position]);
    if (is_empty(output.view)) continue;
    wanted.push_back({.node = result, .strides = strides_of(output.view)});
    written.emplace(position, std::move(output));
  }

  auto plan = std::make_unique<tilefly_plan>();
  const auto planned = std::make_shared<PlannedGraph>();
  plan->graph = planned;
  if (wanted.empty()) {
    plan->description = "nothing: the outputs are empty\n";
    return plan;
  }
  std::optional<IndexChecks> checks;
  planned->extract = (flags & TILEFLY_CHECK_INDICES) != 0
                         ? checks.emplace().extract(graph.builder, std::move(wanted))
                         : graph.builder.extract(std::move(wanted));
  const graph::Graph& needed = planned->extract.graph;

  UsedArrays used{.addresses = std::vector<void*>(needed.input_count)};
  for (const graph::Node& node : needed.nodes) {
    const auto* input = std::get_if<graph::Input>(&node.action);
    if (input == nullptr) continue;
    const GraphArray& array = graph.inputs.at(input->number);
    used.add(array, planned->names.emplace_back(array.name), input->number, false);
  }
  for (const auto& [position, array] : written)
    used.add(array, planned->names.emplace_back(array.name), position, true);
  check_new_arrays(used.planned, used.addresses);
  plan->arrays = std::move(used.planned);
  plan->address_count = used.addresses.size();
  complete_plan(*plan, locate_graph(needed, used.locations, options), options, root_maker(planned, checks));
  return plan;
}

}  // namespace tilefly::api
