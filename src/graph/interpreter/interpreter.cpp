// The reference back end. Each node in turn is computed whole, into an output or a temporary, unless it is a
// view of its operand.
#include <algorithm>
#include <map>

#include "base/workspace.hpp"
#include "graph/graph_plan.hpp"
#include "graph/interpreter/steps.hpp"
#include "problem/graph/placement.hpp"
#include "problem/layout.hpp"

namespace tilefly::graph {
namespace {

using interpreter::StridedArray;
using interpreter::Task;

constexpr std::string_view solver_name = "interpreter";

/// So many bytes into one of a run's arrays, or into a temporary. Those are numbered after the arrays.
struct Location {
  std::size_t array = 0;
  std::int64_t bytes = 0;
};

struct Instruction {
  PlanPointer plan;
  std::vector<Location> operands{};
  std::size_t first_input = 0;  ///< Where the plan takes them.
  Location result{};
  Location scratch{};
};

void execute(const std::vector<Instruction>& instructions, std::size_t array_count,
             const std::vector<std::size_t>& offsets, const Run& run) {
  const auto address = [&](const Location& location) {
    if (location.array < array_count)
      return static_cast<std::byte*>(run.arrays[location.array]) + location.bytes;
    return run.workspace + offsets[location.array - array_count] + location.bytes;
  };
  for (const Instruction& instruction : instructions) {
    std::array<void*, most_problem_arrays> arrays{};
    std::ranges::transform(instruction.operands, &arrays.at(instruction.first_input), address);
    arrays.back() = address(instruction.result);
    instruction.plan->run({.arrays = arrays, .workspace = address(instruction.scratch)});
  }
}

class Translator {
 public:
  Translator(const Graph& graph, const Context& context)
      : graph_(&graph), context_(&context), array_count_(graph.input_count + graph.outputs.size()) {
    for (std::size_t index = 0; index < graph.outputs.size(); ++index) {
      const Output& output = graph.outputs[index];
      outputs_[output.node].push_back({.array = graph.input_count + index, .strides = output.strides});
    }
  }

  /// Nodes are added in order.
  void add(NodeId id) {
    unlisted_.push_back(id);
    placements_.push_back(place(id));
    const Placement& placement = placements_.back();
    for (const Placement& output : outputs_[id]) {
      if (output.array != placement.array) copy(id, output);
    }
  }

  GraphPlan finish() {
    const Workspace workspace = share_workspace(temporaries_, workspace_alignment);
    result_.plan.run = [instructions = std::move(instructions_), array_count = array_count_,
                        offsets = workspace.offsets](const Run& run) {
      execute(instructions, array_count, offsets, run);
    };
    result_.plan.workspace_bytes = workspace.bytes;
    result_.plan.solver = solver_name;
    result_.plan.problem = format("graph of {} nodes", graph_->nodes.size());
    return std::move(result_);
  }

 private:
  [[nodiscard]] const Node& node_at(NodeId id) const { return graph_->nodes[id]; }

  [[nodiscard]] StridedArray array_of(NodeId id, const Placement& placement) const {
    return {.type = node_at(id).type, .shape = node_at(id).shape, .strides = placement.strides};
  }

  /// Of the instruction that is being made.
  std::size_t new_temporary(std::size_t bytes) {
    temporaries_.push_back(
        {.bytes = bytes, .first_step = instructions_.size(), .last_step = instructions_.size()});
    return array_count_ + temporaries_.size() - 1;
  }

  Placement temporary_for(const Node& node) {
    return {.array = new_temporary(static_cast<std::size_t>(element_count(node.shape)) * size_of(node.type)),
            .strides = dense_strides(node.shape)};
  }

  Location use(NodeId id, const Placement& placement) {
    if (placement.array >= array_count_)
      temporaries_[placement.array - array_count_].last_step = instructions_.size();
    return {.array = placement.array, .bytes = in_bytes(placement.offset, node_at(id).type)};
  }

  void append(Instruction instruction) {
    const Plan& plan = *instruction.plan;
    instruction.scratch = {.array = new_temporary(plan.workspace_bytes)};
    result_.groups.push_back({.solvers = plan.solver.empty() ? std::string(solver_name) : solver_names(plan),
                              .nodes = std::exchange(unlisted_, {})});
    instructions_.push_back(std::move(instruction));
  }

  void copy(NodeId id, const Placement& destination) {
    const Task task{{array_of(id, placements_[id])}, array_of(id, destination), context_->target.threads};
    if (unlisted_.empty()) unlisted_.push_back(id);
    append({.plan = std::make_shared<Plan>(interpreter::plan_copy(task)),
            .operands = {use(id, placements_[id])},
            .result = use(id, destination)});
  }

  Placement place(NodeId id) {
    const Node& node = node_at(id);
    if (const auto* input = std::get_if<Input>(&node.action)) {
      unlisted_.pop_back();
      return {.array = input->number, .strides = input->strides};
    }
    if (is_strided_view(node)) {
      const NodeId operand = node.operands.front();
      if (auto view = view_of(node, node_at(operand).shape, placements_[operand])) return *view;
      const Placement dense = temporary_for(node_at(operand));
      copy(operand, dense);
      return {.array = dense.array, .strides = dense_strides(node.shape)};
    }
    const Placement destination = outputs_[id].empty() ? temporary_for(node) : outputs_[id].front();
    compute(id, destination);
    return destination;
  }

  void compute(NodeId id, const Placement& destination) {
    const Node& node = node_at(id);
    Task task{.result = array_of(id, destination), .threads = context_->target.threads};
    Instruction instruction{.plan = nullptr, .result = use(id, destination)};
    for (const NodeId operand : node.operands) {
      task.operands.push_back(array_of(operand, placements_[operand]));
      instruction.operands.push_back(use(operand, placements_[operand]));
    }
    const auto plan = [&](const auto& action) -> PlanPointer {
      if constexpr (requires { interpreter::plan_node(action, task); }) {
        return std::make_shared<Plan>(interpreter::plan_node(action, task));
      } else {
        return plan_child(id, task, instruction);
      }
    };
    instruction.plan = std::visit(plan, node.action);
    append(std::move(instruction));
  }

  /// A correlation's filter is moved to where the plan wants it.
  PlanPointer plan_child(NodeId id, const Task& task, Instruction& instruction) {
    std::vector<Strides> strides(task.operands.size());
    std::ranges::transform(task.operands, strides.begin(), &StridedArray::strides);
    strides.push_back(task.result.strides);
    const Child child = child_of(graph_->nodes, id, strides);
    instruction.first_input = first_input_of(child.problem);
    instruction.operands.back().bytes += in_bytes(child.filter_shift, task.operands.back().type);
    const Request request{.problem = child.problem, .target = context_->target, .effort = context_->effort};
    return result_.plan.children.emplace_back(decide(context_->solvers, request).plan);
  }

  const Graph* graph_;
  const Context* context_;
  std::size_t array_count_;
  std::map<NodeId, std::vector<Placement>> outputs_;
  std::vector<Placement> placements_;
  std::vector<Temporary> temporaries_;
  std::vector<Instruction> instructions_;
  std::vector<NodeId> unlisted_;  ///< In no group yet. A view joins that of the next instruction.
  GraphPlan result_;
};

}  // namespace

GraphPlan interpret(const Graph& graph, const Context& context) {
  Translator translator(graph, context);
  for (NodeId id = 0; id < graph.nodes.size(); ++id) translator.add(id);
  return translator.finish();
}

}  // namespace tilefly::graph
