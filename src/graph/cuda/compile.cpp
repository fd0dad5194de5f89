// The CUDA back end: a graph's steps, one after another, with their temporaries in one workspace.
#include <algorithm>
#include <array>
#include <memory_resource>

#include "base/error.hpp"
#include "base/workspace.hpp"
#include "graph/cuda/steps.hpp"
#include "planner/side_by_side.hpp"
#include "problem/graph/node_text.hpp"
#include "problem/layout.hpp"

namespace tilefly::graph {
namespace {

constexpr std::size_t addresses_on_stack = 256;

Plan plan_step(const Fusion& fusion, const Step& step, const Context& context) {
  if (!step.core) return plan_map(fusion, step, context);
  const Node& core = fusion.node(*step.core);
  if (core.is<Transform>()) return plan_transform(fusion, step, context);
  if (core.is<Reduce>()) return plan_reduce(fusion, step, context);
  if (core.is<ReduceSegments>()) return plan_segments(fusion, step, context);
  if (core.is<Scan>()) return plan_scan(fusion, step, context);
  if (core.is<Scatter>()) return plan_scatter(fusion, step, context);
  return plan_child(fusion, step, context);
}

/// One for each array after the graph's own.
std::vector<Temporary> temporaries_of(const Fusion& fusion, const std::vector<Members>& members) {
  const std::size_t first = fusion.graph->input_count + fusion.graph->outputs.size();
  std::vector<Temporary> temporaries(fusion.array_count - first);
  for (std::size_t index = 0; index < fusion.steps.size(); ++index) {
    const Step& step = fusion.steps[index];
    const Node& result = fusion.node(step.result);
    if (step.destination.array >= first) {
      temporaries[step.destination.array - first] = {
          .bytes = static_cast<std::size_t>(in_bytes(element_count(result.shape), result.type)),
          .first_step = index,
          .last_step = index};
    }
    for (const NodeId id : members[index].read) {
      const std::size_t array = fusion.placements[id].value().array;
      if (array >= first) temporaries[array - first].last_step = index;
    }
  }
  return temporaries;
}

void check_room(std::size_t bytes, const Target& target) {
  if (bytes <= target.max_workspace_bytes) return;
  fail(Status::no_memory, "the graph needs {} bytes of workspace, but max_device_bytes = {}; raise it", bytes,
       target.max_workspace_bytes);
}

/// With what the temporaries leave of the workspace.
std::vector<PlanPointer> plan_steps(const Fusion& fusion, Context context, std::size_t temporary_bytes) {
  check_room(temporary_bytes, context.target);
  context.target = without_workspace(context.target, temporary_bytes);
  Target builders = context.target;
  if (context.effort == Effort::measure) builders.threads = 1;  // Timings need the GPU to themselves.
  std::vector<PlanPointer> plans(fusion.steps.size());
  build_side_by_side(plans.size(), builders, [&](std::size_t index) {
    Plan plan = plan_step(fusion, fusion.steps[index], context);
    const Node& result = fusion.node(fusion.steps[index].result);
    if (plan.problem.empty()) plan.problem = type_text(result.type, result.shape);
    plans[index] = std::make_shared<const Plan>(std::move(plan));
  });
  return plans;
}

}  // namespace

GraphPlan compile(const Graph& graph, const Context& context) {
  const Fusion fusion = fuse(
      graph,
      [&](NodeId forward, NodeId inverse) { return can_fuse_inverse(graph, forward, inverse, context); },
      [&](const Fusion& so_far, const Step& step) { return gains_from_epilogue(so_far, step, context); });
  std::vector<Members> members;
  members.reserve(fusion.steps.size());
  for (const Step& step : fusion.steps) members.push_back(members_of(fusion, step));
  std::vector<Temporary> temporaries = temporaries_of(fusion, members);
  const Workspace alone = share_workspace(temporaries, workspace_alignment);
  const std::vector<PlanPointer> plans = plan_steps(fusion, context, alone.bytes);

  // A step's scratch memory is one more temporary, unless it is better off after all the others.
  GraphPlan result;
  Workspace after = alone;
  for (std::size_t index = 0; index < plans.size(); ++index) {
    temporaries.push_back({.bytes = plans[index]->workspace_bytes, .first_step = index, .last_step = index});
    after.offsets.push_back(alone.bytes);
    after.bytes = std::max(after.bytes, alone.bytes + plans[index]->workspace_bytes);
    result.groups.push_back({.solvers = solver_names(*plans[index]), .nodes = members[index].computed});
  }
  const Workspace workspace =
      std::ranges::min({after, share_workspace(temporaries, workspace_alignment)}, {}, &Workspace::bytes);
  check_room(workspace.bytes, context.target);

  const auto run = [plans, offsets = workspace.offsets](const Run& given) {
    // Only a graph with hundreds of arrays allocates.
    std::array<void*, addresses_on_stack> stack{};
    std::pmr::monotonic_buffer_resource room(stack.data(), sizeof stack);
    std::pmr::vector<void*> arrays(&room);
    arrays.reserve(given.arrays.size() + offsets.size());
    arrays.assign(given.arrays.begin(), given.arrays.end());
    for (const std::size_t offset : offsets) arrays.push_back(given.workspace + offset);
    for (std::size_t index = 0; index < plans.size(); ++index) {
      plans[index]->run({.arrays = arrays,
                         .workspace = static_cast<std::byte*>(arrays[arrays.size() - plans.size() + index]),
                         .stream = given.stream});
    }
  };
  result.plan = {.run = run,
                 .workspace_bytes = workspace.bytes,
                 .children = plans,
                 .solver = "fused",
                 .problem = format("a graph of {} nodes", graph.nodes.size())};
  return result;
}

}  // namespace tilefly::graph
