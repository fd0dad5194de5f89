#include "graph/fusion/fusion.hpp"

#include <algorithm>
#include <limits>
#include <ranges>
#include <set>

#include "kernels/graph/bindings.cuh"

namespace tilefly::graph {
namespace {

/// A node that is broadcast is computed again for each copy, up to this many instructions. They hide behind
/// a trip to memory, and take less time than a launch of their own.
constexpr int most_repeated_instructions = 12;

/// The compiler takes about a second for a function of this many nodes.
constexpr std::size_t most_nodes_in_function = 300;

/// A kernel has up to three functions, and each may need a word for its result or its scale.
constexpr std::size_t most_words_in_function = kernels::binding_words / 3 - 2;

/// Their kernels take no fused prologue.
bool takes_only_memory(const Node& node) { return node.is<Convolve, Matmul>(); }

bool is_elementwise(const Node& node) { return node.is<Apply, Cast>(); }

int instructions_of(const Node& node) {
  const auto* const apply = std::get_if<Apply>(&node.action);
  if (apply != nullptr) return signature_of(apply->operation).instructions;
  return node.is<Gather>() ? most_repeated_instructions / 2 : 0;
}

bool is_free_to_repeat(const Node& node) {
  return node.is<Shift>() || (node.operands.size() < 2 && instructions_of(node) == 0);
}

class Fuser {
 public:
  Fuser(const Graph& graph, const GainsFromEpilogue& gains_from_epilogue)
      : nodes_(graph.nodes),
        gains_from_epilogue_(gains_from_epilogue),
        fusion_{.graph = &graph,
                .placements = std::vector<std::optional<Placement>>(nodes_.size()),
                .array_count = graph.input_count + graph.outputs.size()},
        consumers_(nodes_.size()),
        is_worth_sharing_(nodes_.size()),
        is_claimed_(nodes_.size()),
        core_of_(nodes_.size()),
        forward_(nodes_.size()) {
    for (NodeId id = 0; id < nodes_.size(); ++id) {
      for (const NodeId operand : nodes_[id].operands) consumers_[operand].insert(id);
    }
  }

  Fusion fuse(const CanFuseInverse& can_fuse_inverse) && {
    place_inputs_and_outputs();
    store_cores_and_their_arrays();
    store_shared_nodes();
    while (cut_large_functions()) {
    }
    for (NodeId id = 0; id < nodes_.size(); ++id) {
      if (is_core(nodes_[id]) && !takes_only_memory(nodes_[id]) && is_temporary(id))
        extend(id, can_fuse_inverse);
    }
    // Products come last: the nodes that another core takes cost no step of their own.
    for (NodeId id = 0; id < nodes_.size(); ++id) {
      if (nodes_[id].is<Matmul>() && is_temporary(id)) extend(id, can_fuse_inverse);
    }
    list_steps();
    return std::move(fusion_);
  }

 private:
  [[nodiscard]] bool is_stored(NodeId id) const { return fusion_.placements[id].has_value(); }
  [[nodiscard]] std::size_t array_of(NodeId id) const { return fusion_.placements[id].value().array; }

  [[nodiscard]] bool is_temporary(NodeId id) const {
    return array_of(id) >= fusion_.graph->input_count + fusion_.graph->outputs.size();
  }

  [[nodiscard]] Placement output_at(std::size_t index) const {
    return {.array = fusion_.graph->input_count + index, .strides = fusion_.graph->outputs[index].strides};
  }

  void store(NodeId id) {
    if (is_stored(id)) return;
    fusion_.placements[id] = {.array = fusion_.array_count++, .strides = dense_strides(nodes_[id].shape)};
  }

  void place_inputs_and_outputs() {
    for (NodeId id = 0; id < nodes_.size(); ++id) {
      const auto* const input = std::get_if<Input>(&nodes_[id].action);
      if (input != nullptr && !input->is_host_scalar)
        fusion_.placements[id] = {.array = input->number, .strides = input->strides};
    }
    for (std::size_t index = 0; index < fusion_.graph->outputs.size(); ++index) {
      std::optional<Placement>& placement = fusion_.placements[fusion_.graph->outputs[index].node];
      if (!placement) placement = output_at(index);
    }
  }

  void store_cores_and_their_arrays() {
    std::vector<bool> needs_memory(nodes_.size());
    for (NodeId id = nodes_.size(); id-- > 0;) {
      const Node& node = nodes_[id];
      if (is_core(node)) store(id);
      if (takes_only_memory(node) || (needs_memory[id] && !is_stored(id) && is_strided_view(node))) {
        for (const NodeId operand : node.operands) needs_memory[operand] = true;
      }
    }
    std::vector<std::optional<Placement>> views(nodes_.size());
    for (NodeId id = 0; id < nodes_.size(); ++id) {
      const Node& node = nodes_[id];
      if (!needs_memory[id]) continue;
      if (!is_stored(id) && is_strided_view(node))
        views[id] = view_of(node, nodes_[node.operands[0]].shape, views[node.operands[0]].value());
      if (views[id]) continue;
      store(id);
      views[id] = fusion_.placements[id];
    }
  }

  /// The instructions for one element of each node, with all that it would compute inline. A node of host
  /// scalars alone has none, since a thread computes it once for all its elements.
  [[nodiscard]] std::vector<int> inline_instructions() const {
    std::vector<int> counts(nodes_.size());
    std::vector<bool> is_uniform(nodes_.size());
    for (NodeId id = 0; id < nodes_.size(); ++id) {
      const Node& node = nodes_[id];
      if (is_stored(id)) continue;
      is_uniform[id] = node.shape.empty() && std::ranges::all_of(node.operands, [&](NodeId one) -> bool {
                         return is_uniform[one];
                       });
      if (is_uniform[id]) continue;
      int count = std::max(instructions_of(node), is_free_to_repeat(node) ? 0 : 1);
      for (const NodeId operand : node.operands) count += counts[operand];
      counts[id] = std::min(count, most_repeated_instructions + 1);
    }
    return counts;
  }

  /// A node is computed inline only if all who need it are in one function, and need the same element. Each
  /// such "element" is numbered by the node whose function or view gives rise to it.
  void store_shared_nodes() {
    constexpr std::size_t several = std::numeric_limits<std::size_t>::max();
    struct Use {
      std::optional<std::size_t> element{};
      bool is_repeated = false;
    };
    const std::vector<int> instructions = inline_instructions();
    std::vector<Use> uses(nodes_.size());
    std::size_t elements = 0;
    for (NodeId id = nodes_.size(); id-- > 0;) {
      const Node& node = nodes_[id];
      Use use = uses[id];
      const bool is_costly = use.is_repeated && instructions[id] > most_repeated_instructions;
      is_worth_sharing_[id] = instructions[id] > 0 && !is_free_to_repeat(node);
      if (is_worth_sharing_[id] && (use.element == several || is_costly)) store(id);
      if (is_stored(id)) use = {.element = elements++};
      for (const NodeId operand : node.operands) {
        if (!is_elementwise(node) && use.element != several) use.element = elements++;
        Use& other = uses[operand];
        other.element = other.element.value_or(*use.element) == use.element ? use.element : several;
        const bool repeats =
            node.is<Broadcast, Gather>() && element_count(node.shape) > element_count(nodes_[operand].shape);
        other.is_repeated = other.is_repeated || use.is_repeated || repeats;
      }
    }
  }

  [[nodiscard]] bool fits_a_function(const std::vector<NodeId>& members) const {
    std::size_t words = 0;
    for (const NodeId id : members) {
      const Node& node = nodes_[id];
      const bool is_value = node.shape.empty() && node.is<Constant, Input>();
      if (is_value || is_stored(id)) words += is_value && node.type == DType::c128 ? 2 : 1;
    }
    return members.size() <= most_nodes_in_function && words <= most_words_in_function;
  }

  /// Whether it stored any node, which may have added a word to a function that it had passed.
  bool cut_large_functions() {
    bool has_cut = false;
    std::vector<std::vector<NodeId>> members(nodes_.size());
    std::vector<NodeId> base(nodes_.size());  // What a strided view is a view of.
    for (NodeId id = 0; id < nodes_.size(); ++id) {
      const Node& node = nodes_[id];
      base[id] = is_strided_view(node) && !is_stored(id) ? base[node.operands[0]] : id;
      const auto gather = [&] {
        std::set<NodeId> all{id};
        for (const NodeId operand : node.operands)
          all.insert(members[base[operand]].begin(), members[base[operand]].end());
        members[id].assign(all.begin(), all.end());
      };
      if (base[id] == id && !is_core(node)) gather();
      while (!fits_a_function(members[id])) {
        const NodeId largest =
            base[std::ranges::max(node.operands, {}, [&](NodeId one) { return members[base[one]].size(); })];
        store(largest);
        members[largest] = {largest};
        has_cut = true;
        gather();
      }
      if (is_stored(id)) members[id] = {id};
    }
    return has_cut;
  }

  [[nodiscard]] std::optional<NodeId> inverse_after(NodeId core, NodeId last,
                                                    const CanFuseInverse& can_fuse_inverse) const {
    if (!nodes_[core].is<Transform>() || forward_[core] || consumers_[last].size() != 1) return std::nullopt;
    const NodeId next = *consumers_[last].begin();
    const bool can_fuse = nodes_[next].is<Transform>() && nodes_[last].type == nodes_[core].type &&
                          can_fuse_inverse(core, next);
    return can_fuse ? std::optional(next) : std::nullopt;
  }

  /// Whether a function that ends in `last` would compute nothing that the nodes after it need too.
  [[nodiscard]] bool shares_nothing(NodeId last) const {
    std::set<NodeId> own{last};
    const std::vector<NodeId>& operands = nodes_[last].operands;
    for (std::set<NodeId> waiting(operands.begin(), operands.end()); !waiting.empty();) {
      const NodeId id = waiting.extract(std::prev(waiting.end())).value();
      if (is_stored(id)) continue;
      if (std::ranges::includes(own, consumers_[id])) {
        own.insert(id);
      } else if (is_worth_sharing_[id]) {
        return false;
      }
      waiting.insert(nodes_[id].operands.begin(), nodes_[id].operands.end());
    }
    return true;
  }

  /// Follows the elementwise nodes after a core, and stops where they all meet in one: a node that is stored
  /// anyway, or the inverse of a transform. Failing those, it takes the one with the smallest elements, but
  /// for a product, where that would save no step and cost a long compilation.
  void extend(NodeId core, const CanFuseInverse& can_fuse_inverse) {
    std::set<NodeId> waiting{core};
    std::vector<NodeId> passed;
    NodeId best = core;
    const bool is_product = nodes_[core].is<Matmul>();
    while (!waiting.empty()) {
      const NodeId id = waiting.extract(waiting.begin()).value();
      if (id != core && (!is_elementwise(nodes_[id]) || is_claimed_[id])) break;
      passed.push_back(id);
      const bool is_end = id != core && is_stored(id);
      const bool is_smaller = !is_product && size_of(nodes_[id].type) < size_of(nodes_[best].type);
      if (waiting.empty() && (is_end || (is_smaller && shares_nothing(id)))) best = id;
      if (is_end) break;
      if (const auto inverse = waiting.empty() ? inverse_after(core, id, can_fuse_inverse) : std::nullopt) {
        forward_[*inverse] = core;
        claim(passed, id);
        return;
      }
      waiting.insert(consumers_[id].begin(), consumers_[id].end());
    }
    if (best == core) return;
    if (is_product &&
        !gains_from_epilogue_(
            fusion_, {.core = core, .result = best, .destination = fusion_.placements[best].value()}))
      return;
    store(best);
    core_of_[best] = core;
    claim(passed, best);
  }

  void claim(const std::vector<NodeId>& passed, NodeId last) {
    fusion_.placements[passed.front()].reset();
    for (const NodeId id : passed) is_claimed_[id] = id <= last;
  }

  void list_steps() {
    for (NodeId id = 0; id < nodes_.size(); ++id) {
      if (!is_stored(id) || array_of(id) < fusion_.graph->input_count) continue;
      const std::optional<NodeId> core = is_core(nodes_[id]) ? id : core_of_[id];
      fusion_.steps.push_back({.core = core,
                               .result = id,
                               .destination = fusion_.placements[id].value(),
                               .forward = core ? forward_[*core] : std::nullopt});
    }
    for (std::size_t index = 0; index < fusion_.graph->outputs.size(); ++index) {
      const NodeId id = fusion_.graph->outputs[index].node;
      if (array_of(id) != output_at(index).array)
        fusion_.steps.push_back({.result = id, .destination = output_at(index)});
    }
  }

  const std::vector<Node>& nodes_;
  const GainsFromEpilogue& gains_from_epilogue_;
  Fusion fusion_;
  std::vector<std::set<NodeId>> consumers_;
  std::vector<bool> is_worth_sharing_;
  std::vector<bool> is_claimed_;  ///< By a core's kernel.
  std::vector<std::optional<NodeId>> core_of_;
  std::vector<std::optional<NodeId>> forward_;
};

}  // namespace

Fusion fuse(const Graph& graph, const CanFuseInverse& can_fuse_inverse,
            const GainsFromEpilogue& gains_from_epilogue) {
  return Fuser(graph, gains_from_epilogue).fuse(can_fuse_inverse);
}

std::optional<Placement> find_in_memory(const Fusion& fusion, NodeId id) {
  std::vector<NodeId> views;
  for (; !fusion.placements[id]; id = fusion.node(id).operands[0]) {
    if (!is_strided_view(fusion.node(id))) return std::nullopt;
    views.push_back(id);
  }
  std::optional<Placement> placement = fusion.placements[id];
  for (const NodeId view : std::views::reverse(views)) {
    if (placement) placement = view_of(fusion.node(view), fusion.node(id).shape, *placement);
    id = view;
  }
  return placement;
}

Members members_of(const Fusion& fusion, const Step& step) {
  Members members;
  for (std::set<NodeId> waiting{step.result}; !waiting.empty();) {
    const NodeId id = waiting.extract(std::prev(waiting.end())).value();
    const std::optional<Placement>& placement = fusion.placements[id];
    if (placement && placement->array != step.destination.array) {
      members.read.push_back(id);
    } else {
      members.computed.push_back(id);
      waiting.insert(fusion.node(id).operands.begin(), fusion.node(id).operands.end());
    }
  }
  std::ranges::reverse(members.computed);
  return members;
}

}  // namespace tilefly::graph
