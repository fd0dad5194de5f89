// From a graph and its outputs to a plan, on the back end that their memory calls for.
#include <algorithm>
#include <map>

#include "api/graph/graph.hpp"
#include "api/placement.hpp"
#include "api/solver_table.hpp"
#include "base/error.hpp"
#include "base/log.hpp"
#include "problem/graph/node_text.hpp"
#include "problem/graph/work.hpp"

namespace tilefly::api {
namespace {

graph::GraphPlan plan_for(const graph::Graph& graph, const Target& target, Effort effort) {
  const graph::Context context{.solvers = solver_table(), .target = target, .effort = effort};
  if (target.place == Place::cpu) return graph::interpret(graph, context);
  return target.place == Place::gpu ? graph::compile(graph, context) : graph::stage(graph, context);
}

/// The arrays whose pointers a run looks at: the inputs that are needed, and the outputs that are not empty.
struct Use {
  const GraphArray* array;
  std::size_t position;
  bool is_output;
};

Residence locate_graph(const graph::Graph& graph, const std::vector<Use>& uses, const Options& options) {
  std::vector<Location> locations;
  for (const Use& use : uses) {
    if (!use.is_output && use.array->is_host_scalar()) continue;
    locations.emplace_back(use.array->location).name = use.array->name.c_str();
  }
  for (const Location& location : locations) check_same_side(location, locations.back());
  if (locations.back().on_device) {
    return {.target = gpu_target(Place::gpu, device_holding(locations, options), options)};
  }
  if (options.backend == Backend::cpu) return on_cpu(options, PlacementReason::cpu_was_asked_for);
  if (options.backend != Backend::gpu)
    return for_host_arrays(choose_backend(graph::work_of(graph), options, expected_runs), options);
  return for_host_arrays(gpu::is_forked() ? PlacementReason::forked : PlacementReason::gpu_was_asked_for,
                         options);
}

void set_operands(PlannedGraph& planned, const std::vector<Use>& uses) {
  planned.operands.resize(uses.size());
  std::vector<PlacedOperand> placed;
  std::size_t next_output = planned.extract.graph.input_count;
  for (std::size_t index = 0; index < uses.size(); ++index) {
    const auto& [array, position, is_output] = uses[index];
    GraphOperand& entry = planned.operands[index];
    entry = {.name = array->name,
             .position = position,
             .array = is_output ? next_output++ : position,
             .is_output = is_output};
    entry.operand = {.name = entry.name.c_str(),
                     .layout = layout_of(array->view),
                     .extent = extent_of(layout_of(array->view)),
                     .on_device = array->location.on_device};
    if (is_output) check_distinct(entry.operand);
    if (array->view.data == nullptr) continue;
    placed.push_back({.operand = &entry.operand, .address = array->view.data, .is_written = is_output});
  }
  check_all_apart(std::move(placed));
}

/// TILEFLY_CHECK_INDICES needs nothing of a back end: the extremes of the indices are further outputs.
void extract_with_checks(PlannedGraph& planned, const graph::Builder& given,
                         std::vector<graph::Output> outputs) {
  planned.checks_indices = true;
  graph::Builder builder = given.without_limit();
  std::map<graph::NodeId, std::size_t> extremes;  // By the node of the indices.
  for (const auto& [node, range] : given.index_ranges(outputs)) {
    const auto [entry, is_new] = extremes.try_emplace(range.indices, planned.hidden_outputs);
    planned.checks.push_back({.node = node, .range = range, .extremes = entry->second});
    if (!is_new) continue;
    for (const std::int64_t combine : {TILEFLY_COMBINE_MINIMUM, TILEFLY_COMBINE_MAXIMUM}) {
      const graph::NodeId extreme = builder.apply(TILEFLY_OP_REDUCE, std::array{range.indices},
                                                  std::array{std::int64_t{TILEFLY_ALL_AXES}, combine});
      outputs.push_back({.node = builder.apply(TILEFLY_OP_CAST, std::array{extreme},
                                               std::array{std::int64_t{TILEFLY_I64}})});
      ++planned.hidden_outputs;
    }
  }
  planned.extract = builder.extract(std::move(outputs));
}

void complete(tilefly_plan& plan, PlannedGraph& planned, const Residence& residence) {
  const graph::Graph& graph = planned.extract.graph;
  const Target& target = plan.request.target = residence.target;
  plan.may_fall_back = residence.reason == PlacementReason::gpu_is_faster;
  std::optional<gpu::DeviceScope> scope;
  if (target.device != nullptr) {
    scope.emplace(*target.device);
    plan.generation = target.device->generation();
  }
  graph::GraphPlan made = plan_for(graph, target, plan.request.effort);
  made.plan.problem = format("graph of {} node{}", graph.nodes.size(), graph.nodes.size() == 1 ? "" : "s");
  planned.groups = std::move(made.groups);
  plan.root = std::make_shared<const Plan>(std::move(made.plan));
  plan.description = describe(*plan.root);
  log_line("{}: on {}, because {}; by {}", plan.root->problem, place_text(target), text_of(residence.reason),
           solver_names(*plan.root));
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
  plan->routine = Routine::graph;
  plan->graph = planned;
  plan->request.effort = options.effort;
  plan->ignores_default_stream = options.backend == Backend::cpu;
  if (wanted.empty()) {
    plan->description = "nothing: the outputs are empty\n";
    return plan;
  }
  if ((flags & TILEFLY_CHECK_INDICES) != 0) {
    extract_with_checks(*planned, graph.builder, std::move(wanted));
  } else {
    planned->extract = graph.builder.extract(std::move(wanted));
  }

  std::vector<Use> uses;
  for (const graph::Node& node : planned->extract.graph.nodes) {
    if (const auto* input = std::get_if<graph::Input>(&node.action)) {
      uses.push_back(
          {.array = &graph.inputs.at(input->number), .position = input->number, .is_output = false});
    }
  }
  for (const auto& [position, output] : written) {
    uses.push_back({.array = &output, .position = position, .is_output = true});
  }
  set_operands(*planned, uses);
  const Residence residence = locate_graph(planned->extract.graph, uses, options);
  try {
    complete(*plan, *planned, residence);
  } catch (const Error& error) {
    if (residence.target.place != Place::staged || !note_gpu_failure(error) || !plan->may_fall_back) throw;
    complete(*plan, *planned, on_cpu(options, PlacementReason::gpu_failed));
  }
  return plan;
}

PlanPointer graph_on_cpu(const PlannedGraph& planned, const Target& cpu) {
  return std::make_shared<const Plan>(plan_for(planned.extract.graph, cpu, Effort::estimate).plan);
}

}  // namespace tilefly::api
