#include "graph/host/cut.hpp"

#include <algorithm>
#include <cstdlib>
#include <set>

#include "base/checked.hpp"
#include "problem/convolution_mode.hpp"

namespace tilefly::graph {
namespace {

/// Footprints of a node that lie within so many indices of each other become one, as a stencil's do.
constexpr std::int64_t widest_gap = 16;

/// A node's further strips are gathered, or their number could double from each node to the next.
constexpr std::size_t most_strips = 8;

/// Comparing an output's axes takes a pass over the graph for each.
constexpr std::size_t most_searched_outputs = 16;

/// The rest goes to the first and the last tile. This also keeps a footprint's numbers near its axis's
/// length.
bool is_most_of(Range interior, std::int64_t length) {
  return interior.length() >= std::max<std::int64_t>(2, length / 2);
}

/// What a footprint of a node needs of each operand: a footprint, or all of it. Nothing if the axis ends at
/// the node.
class FootprintRule {
 public:
  using Footprints = std::optional<std::vector<std::optional<Footprint>>>;

  FootprintRule(const Graph& graph, const Node& node, const Footprint& footprint)
      : graph_(&graph), node_(&node), footprint_(footprint) {}

  /// Leaves and elementwise nodes.
  template <class Plain>
  Footprints operator()(const Plain& /*action*/) const {
    return Footprints(std::in_place, node_->operands.size(), footprint_);
  }

  Footprints operator()(const Slice& slice) const {
    if (slice.axis != footprint_.axis) return each({footprint_});
    const std::int64_t first = slice.start + slice.step * footprint_.begin;
    const std::int64_t last = slice.start + slice.step * (footprint_.end - 1);
    return each({Footprint{.axis = footprint_.axis,
                           .step = footprint_.step * slice.step,
                           .begin = std::min(first, last),
                           .end = std::max(first, last) + 1}});
  }

  Footprints operator()(const Broadcast& /*action*/) const {
    const std::size_t added = node_->shape.size() - shape_of(0).size();
    return each({footprint_.axis < added ? std::nullopt : unless_repeated(0, footprint_.axis - added)});
  }

  Footprints operator()(const Transpose& transpose) const {
    return each({along(transpose.order[footprint_.axis])});
  }

  /// The operand needs an axis that starts at the same place in row-major order, and is cut between indices.
  Footprints operator()(const Reshape& /*action*/) const {
    const Shape& from = shape_of(0);
    const std::int64_t inner = inner_count(node_->shape, footprint_.axis);
    for (std::size_t axis = 0; axis < from.size(); ++axis) {
      const std::int64_t unit = inner_count(from, axis);
      if (from[axis] == 1 || from[axis] * unit != node_->shape[footprint_.axis] * inner) continue;
      if (std::gcd(footprint_.step, std::gcd(footprint_.begin, footprint_.end)) * inner % unit != 0) break;
      return each({Footprint{.axis = axis,
                             .step = footprint_.step * inner / unit,
                             .begin = footprint_.begin * inner / unit,
                             .end = footprint_.end * inner / unit}});
    }
    return std::nullopt;
  }

  Footprints operator()(const Shift& shift) const {
    const std::int64_t offset = shift.offsets[footprint_.axis];
    const std::int64_t before = std::max<std::int64_t>(0, -offset);
    const std::int64_t after =
        std::max<std::int64_t>(0, node_->shape[footprint_.axis] + offset - shape_of(0)[footprint_.axis]);
    if (shift.edge == Edge::wrap && before + after > 0) return std::nullopt;
    // A mirror shows what lies as far inside the end as the shift reaches beyond it.
    return each(
        {shift.edge == Edge::mirror ? moved(offset - after, offset + before) : moved(offset, offset)});
  }

  Footprints operator()(const Gather& gather) const {
    const std::size_t picked = shape_of(1).size();
    if (footprint_.axis < gather.axis) return each({footprint_});
    if (footprint_.axis < gather.axis + picked)
      return each({std::nullopt, along(footprint_.axis - gather.axis)});
    return each({along(footprint_.axis + 1 - picked)});
  }

  Footprints operator()(const Scatter& scatter) const {
    if (footprint_.axis == scatter.axis) return std::nullopt;
    return each(
        {footprint_, std::nullopt,
         footprint_.axis < scatter.axis ? footprint_ : along(footprint_.axis - 1 + shape_of(1).size())});
  }

  Footprints operator()(const Reduce& reduce) const {
    std::size_t axis = footprint_.axis;
    for (std::size_t passed = 0; passed <= axis; ++passed) axis += has_axis(reduce.axes, passed) ? 1 : 0;
    return each({along(axis)});
  }

  Footprints operator()(const ReduceSegments& segments) const {
    return looping_unless(segments.axis == footprint_.axis);
  }
  Footprints operator()(const Scan& scan) const { return looping_unless(scan.axis == footprint_.axis); }
  Footprints operator()(const Transform& transform) const {
    return looping_unless(has_axis(transform.axes, footprint_.axis));
  }

  Footprints operator()(const Convolve& convolve) const {
    if (!has_axis(convolve.axes, footprint_.axis))
      return each({unless_repeated(0, footprint_.axis), unless_repeated(1, footprint_.axis)});
    if (convolve.mode == TILEFLY_MODE_CIRCULAR) return std::nullopt;
    const FilterAxis axis =
        axis_in_mode(convolve.mode, shape_of(0)[footprint_.axis], shape_of(1)[footprint_.axis]);
    return each({moved(axis.offset - (axis.taps - 1), axis.offset)});
  }

  Footprints operator()(const Matmul& /*action*/) const {
    const std::size_t rows = node_->shape.size() - 2;
    if (footprint_.axis < rows) return each({footprint_, footprint_});
    return footprint_.axis == rows ? each({footprint_}) : each({std::nullopt, footprint_});
  }

 private:
  [[nodiscard]] const Shape& shape_of(std::size_t operand) const {
    return graph_->nodes[node_->operands[operand]].shape;
  }

  /// The operands that are not listed are whole.
  [[nodiscard]] Footprints each(std::initializer_list<std::optional<Footprint>> first) const {
    Footprints footprints(std::in_place, first);
    footprints->resize(node_->operands.size());
    return footprints;
  }

  [[nodiscard]] Footprints looping_unless(bool is_operation_axis) const {
    return is_operation_axis ? std::nullopt : each({footprint_});
  }

  [[nodiscard]] Footprint along(std::size_t axis) const {
    return {.axis = axis, .step = footprint_.step, .begin = footprint_.begin, .end = footprint_.end};
  }

  [[nodiscard]] Footprint moved(std::int64_t begin_by, std::int64_t end_by) const {
    return {.axis = footprint_.axis,
            .step = footprint_.step,
            .begin = footprint_.begin + begin_by,
            .end = footprint_.end + end_by};
  }

  [[nodiscard]] std::optional<Footprint> unless_repeated(std::size_t operand, std::size_t axis) const {
    return shape_of(operand)[axis] == 1 ? std::nullopt : std::optional(along(axis));
  }

  const Graph* graph_;
  const Node* node_;
  Footprint footprint_;
};

StripId ask(Need& need, const std::optional<Footprint>& footprint) {
  if (!footprint) {
    need.is_whole = true;
    return std::nullopt;
  }
  for (std::size_t strip = 0; strip < need.strips.size(); ++strip) {
    Footprint& known = need.strips[strip].footprint;
    const std::int64_t gap = std::max(known.begin, footprint->begin) - std::min(known.end, footprint->end);
    if (known.axis != footprint->axis || known.step != footprint->step ||
        gap > widest_gap * std::abs(known.step))
      continue;
    known.begin = std::min(known.begin, footprint->begin);
    known.end = std::max(known.end, footprint->end);
    return strip;
  }
  need.strips.push_back({.footprint = *footprint});
  return need.strips.size() - 1;
}

/// False if the axis ends at the node.
bool pass_on(const Graph& graph, const Node& node, Strip& strip, Cut& cut) {
  const FootprintRule::Footprints footprints =
      std::visit(FootprintRule(graph, node, strip.footprint), node.action);
  if (!footprints) return false;
  for (std::size_t operand = 0; operand < footprints->size(); ++operand) {
    const std::optional<Footprint>& footprint = (*footprints)[operand];
    const Shape& shape = graph.nodes[node.operands[operand]].shape;
    if (footprint &&
        !is_most_of(footprint->interior({.end = cut.length}, shape[footprint->axis]), cut.length))
      return false;
  }
  for (std::size_t operand = 0; operand < footprints->size(); ++operand)
    strip.operands.push_back(ask(cut.needs[node.operands[operand]], (*footprints)[operand]));
  return true;
}

/// For each output that has been decided on, a footprint that covers one of its axes exactly, or nothing if
/// it stays whole.
using OutputFootprints = std::vector<std::pair<std::size_t, std::optional<Footprint>>>;

Footprint covering(const Shape& shape, std::size_t axis, std::int64_t length) {
  return {.axis = axis, .step = shape[axis] / length, .end = shape[axis] / length};
}

Cut follow(const Graph& graph, std::int64_t length, const OutputFootprints& footprints) {
  Cut cut{.length = length,
          .needs = std::vector<Need>(graph.nodes.size()),
          .outputs = std::vector<OutputStrip>(graph.outputs.size())};
  for (const auto& [output, footprint] : footprints)
    cut.outputs[output] = {.footprint = footprint,
                           .strip = ask(cut.needs[graph.outputs[output].node], footprint)};
  for (NodeId id = graph.nodes.size(); id-- > 0;) {
    const Node& node = graph.nodes[id];
    Need& need = cut.needs[id];
    for (std::size_t index = 0; index < need.strips.size(); ++index) {
      Strip& strip = need.strips[index];
      cut.interior = strip.footprint.interior(cut.interior, node.shape[strip.footprint.axis]);
      strip.is_gathered = index >= most_strips || !pass_on(graph, node, strip, cut);
      need.is_whole |= strip.is_gathered;
    }
    for (const NodeId operand : node.operands) cut.needs[operand].is_whole |= need.is_whole;
  }
  return cut;
}

/// The bytes of all that one index of the cut needs.
double bytes_per_index(const Graph& graph, const Cut& cut) {
  double bytes = 0;
  for (NodeId id = 0; id < graph.nodes.size(); ++id) {
    const Need& need = cut.needs[id];
    bytes += bytes_of(graph.nodes[id]) * ((need.is_whole ? 1 : 0) + static_cast<double>(need.strips.size()) /
                                                                        static_cast<double>(cut.length));
  }
  return bytes;
}

/// The leader is the largest output. Each of the others in turn takes the axis that suits those before it
/// best. Those that are not searched take the leader's if they have its shape, and else the first that
/// divides.
Cut cut_along(const Graph& graph, std::int64_t length, std::size_t leader, std::size_t leaders_axis) {
  const auto shape_of = [&](std::size_t output) -> const Shape& {
    return graph.nodes[graph.outputs[output].node].shape;
  };
  OutputFootprints footprints{{leader, covering(shape_of(leader), leaders_axis, length)}};
  for (std::size_t output = 0; output < graph.outputs.size(); ++output) {
    if (output == leader) continue;
    const Shape& shape = shape_of(output);
    std::vector<std::optional<Footprint>> choices;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      if (shape[axis] % length == 0) choices.emplace_back(covering(shape, axis, length));
    }
    choices.emplace_back();
    const std::optional<Footprint> guess =
        shape == shape_of(leader) ? footprints.front().second : choices.front();
    footprints.emplace_back(output, guess);
    if (footprints.size() > most_searched_outputs) continue;
    const std::optional<Footprint> best =
        std::ranges::min(choices, {}, [&](const std::optional<Footprint>& footprint) {
          footprints.back().second = footprint;
          return bytes_per_index(graph, follow(graph, length, footprints));
        });
    footprints.back().second = best;
  }
  return follow(graph, length, footprints);
}

}  // namespace

std::int64_t inner_count(const Shape& shape, std::size_t axis) {
  return element_count(Shape(shape.begin() + static_cast<std::ptrdiff_t>(axis) + 1, shape.end()));
}

Cut uncut(const Graph& graph) {
  return {.needs = std::vector(graph.nodes.size(), Need{.is_whole = true}),
          .outputs = std::vector<OutputStrip>(graph.outputs.size())};
}

std::vector<Cut> cuts_of(const Graph& graph) {
  // An output's axis may have been several before a reshape, and is then cut only between the slowest's
  // indices.
  std::set<std::int64_t> lengths;
  const auto note = [&](NodeId id) {
    lengths.insert(graph.nodes[id].shape.begin(), graph.nodes[id].shape.end());
  };
  for (const Output& output : graph.outputs) note(output.node);
  for (const Node& node : graph.nodes) {
    if (node.is<Reshape>()) note(node.operands.front());
  }
  lengths.erase(1);

  const auto leader = std::ranges::max_element(
      graph.outputs, {}, [&](const Output& output) { return bytes_of(graph.nodes[output.node]); });
  const Shape& shape = graph.nodes[leader->node].shape;
  std::vector<Cut> cuts;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    for (const std::int64_t length : lengths) {
      if (shape[axis] % length != 0) continue;
      Cut cut = cut_along(graph, length, static_cast<std::size_t>(leader - graph.outputs.begin()), axis);
      if (is_most_of(cut.interior, length)) cuts.push_back(std::move(cut));
    }
  }
  return cuts;
}

}  // namespace tilefly::graph
