#include "graph/host/cut.hpp"

#include <algorithm>
#include <cstdlib>
#include <set>

#include "base/checked.hpp"
#include "problem/convolution_mode.hpp"

namespace tilefly::graph {
namespace {

/// Bands of a node that lie within so many indices of each other become one, as a stencil's do.
constexpr std::int64_t widest_gap = 16;

/// A node's further strips are gathered, or their number could double from each node to the next.
constexpr std::size_t most_strips = 8;

/// Weighing an output's axes takes a pass over the graph for each.
constexpr std::size_t most_weighed_outputs = 16;

Range interior_of(const Band& band, std::int64_t axis_length, Range stretch) {
  const std::int64_t pace = std::abs(band.pace);
  const std::int64_t behind = band.pace > 0 ? band.begin : axis_length - band.end;
  const std::int64_t ahead = band.pace > 0 ? axis_length - band.end : band.begin;
  return {.begin = std::max(stretch.begin, behind < 0 ? divide_up(-behind, pace) : 0),
          .end = std::min(stretch.end, ahead < 0 ? 0 : ahead / pace + 1)};
}

/// The rest goes to the first and the last stretch. This also keeps a band's numbers near its axis's length.
bool is_most_of(Range interior, std::int64_t length) {
  return interior.end - interior.begin >= std::max<std::int64_t>(2, length / 2);
}

/// What a band of a node needs of each operand: a band, or all of it. Nothing if the axis ends at the node.
class Follower {
 public:
  using Bands = std::optional<std::vector<std::optional<Band>>>;

  Follower(const Graph& graph, const Node& node, const Band& band)
      : graph_(&graph), node_(&node), band_(band) {}

  /// Leaves and elementwise nodes.
  template <class Plain>
  Bands operator()(const Plain& /*action*/) const {
    return Bands(std::in_place, node_->operands.size(), band_);
  }

  Bands operator()(const Slice& slice) const {
    if (slice.axis != band_.axis) return each({band_});
    const std::int64_t first = slice.start + slice.step * band_.begin;
    const std::int64_t last = slice.start + slice.step * (band_.end - 1);
    return each({Band{.axis = band_.axis,
                      .pace = band_.pace * slice.step,
                      .begin = std::min(first, last),
                      .end = std::max(first, last) + 1}});
  }

  Bands operator()(const Broadcast& /*action*/) const {
    const std::size_t added = node_->shape.size() - shape_of(0).size();
    return each({band_.axis < added ? std::nullopt : unless_repeated(0, band_.axis - added)});
  }

  Bands operator()(const Transpose& transpose) const { return each({along(transpose.order[band_.axis])}); }

  /// The operand needs an axis that starts at the same place in row-major order, and is cut between indices.
  Bands operator()(const Reshape& /*action*/) const {
    const Shape& from = shape_of(0);
    const std::int64_t inner = inner_count(node_->shape, band_.axis);
    for (std::size_t axis = 0; axis < from.size(); ++axis) {
      const std::int64_t unit = inner_count(from, axis);
      if (from[axis] == 1 || from[axis] * unit != node_->shape[band_.axis] * inner) continue;
      if (std::gcd(band_.pace, std::gcd(band_.begin, band_.end)) * inner % unit != 0) break;
      return each({Band{.axis = axis,
                        .pace = band_.pace * inner / unit,
                        .begin = band_.begin * inner / unit,
                        .end = band_.end * inner / unit}});
    }
    return std::nullopt;
  }

  Bands operator()(const Shift& shift) const {
    const std::int64_t offset = shift.offsets[band_.axis];
    const std::int64_t before = std::max<std::int64_t>(0, -offset);
    const std::int64_t after =
        std::max<std::int64_t>(0, node_->shape[band_.axis] + offset - shape_of(0)[band_.axis]);
    if (shift.edge == Edge::wrap && before + after > 0) return std::nullopt;
    // A mirror shows what lies as far inside the end as the shift reaches beyond it.
    return each(
        {shift.edge == Edge::mirror ? moved(offset - after, offset + before) : moved(offset, offset)});
  }

  Bands operator()(const Gather& gather) const {
    const std::size_t picked = shape_of(1).size();
    if (band_.axis < gather.axis) return each({band_});
    if (band_.axis < gather.axis + picked) return each({std::nullopt, along(band_.axis - gather.axis)});
    return each({along(band_.axis + 1 - picked)});
  }

  Bands operator()(const Scatter& scatter) const {
    if (band_.axis == scatter.axis) return std::nullopt;
    return each({band_, std::nullopt,
                 band_.axis < scatter.axis ? band_ : along(band_.axis - 1 + shape_of(1).size())});
  }

  Bands operator()(const Reduce& reduce) const {
    std::size_t axis = band_.axis;
    for (std::size_t passed = 0; passed <= axis; ++passed) axis += has_axis(reduce.axes, passed) ? 1 : 0;
    return each({along(axis)});
  }

  Bands operator()(const ReduceSegments& segments) const {
    return looping_unless(segments.axis == band_.axis);
  }
  Bands operator()(const Scan& scan) const { return looping_unless(scan.axis == band_.axis); }
  Bands operator()(const Transform& transform) const {
    return looping_unless(has_axis(transform.axes, band_.axis));
  }

  Bands operator()(const Convolve& convolve) const {
    if (!has_axis(convolve.axes, band_.axis))
      return each({unless_repeated(0, band_.axis), unless_repeated(1, band_.axis)});
    if (convolve.mode == TILEFLY_MODE_CIRCULAR) return std::nullopt;
    const FilterAxis axis = axis_in_mode(convolve.mode, shape_of(0)[band_.axis], shape_of(1)[band_.axis]);
    return each({moved(axis.offset - (axis.taps - 1), axis.offset)});
  }

  Bands operator()(const Matmul& /*action*/) const {
    const std::size_t rows = node_->shape.size() - 2;
    if (band_.axis < rows) return each({band_, band_});
    return band_.axis == rows ? each({band_}) : each({std::nullopt, band_});
  }

 private:
  [[nodiscard]] const Shape& shape_of(std::size_t operand) const {
    return graph_->nodes[node_->operands[operand]].shape;
  }

  /// The operands that are not listed are whole.
  [[nodiscard]] Bands each(std::initializer_list<std::optional<Band>> first) const {
    Bands bands(std::in_place, first);
    bands->resize(node_->operands.size());
    return bands;
  }

  [[nodiscard]] Bands looping_unless(bool is_worked_along) const {
    return is_worked_along ? std::nullopt : each({band_});
  }

  [[nodiscard]] Band along(std::size_t axis) const {
    return {.axis = axis, .pace = band_.pace, .begin = band_.begin, .end = band_.end};
  }

  [[nodiscard]] Band moved(std::int64_t begin_by, std::int64_t end_by) const {
    return {
        .axis = band_.axis, .pace = band_.pace, .begin = band_.begin + begin_by, .end = band_.end + end_by};
  }

  [[nodiscard]] std::optional<Band> unless_repeated(std::size_t operand, std::size_t axis) const {
    return shape_of(operand)[axis] == 1 ? std::nullopt : std::optional(along(axis));
  }

  const Graph* graph_;
  const Node* node_;
  Band band_;
};

StripId ask(Need& need, const std::optional<Band>& band) {
  if (!band) {
    need.is_whole = true;
    return std::nullopt;
  }
  for (std::size_t strip = 0; strip < need.strips.size(); ++strip) {
    Band& known = need.strips[strip].band;
    const std::int64_t gap = std::max(known.begin, band->begin) - std::min(known.end, band->end);
    if (known.axis != band->axis || known.pace != band->pace || gap > widest_gap * std::abs(known.pace))
      continue;
    known.begin = std::min(known.begin, band->begin);
    known.end = std::max(known.end, band->end);
    return strip;
  }
  need.strips.push_back({.band = *band});
  return need.strips.size() - 1;
}

/// False if the axis ends at the node.
bool pass_on(const Graph& graph, const Node& node, Strip& strip, Cut& cut) {
  const Follower::Bands bands = std::visit(Follower(graph, node, strip.band), node.action);
  if (!bands) return false;
  for (std::size_t operand = 0; operand < bands->size(); ++operand) {
    const std::optional<Band>& band = (*bands)[operand];
    const Shape& shape = graph.nodes[node.operands[operand]].shape;
    if (band && !is_most_of(interior_of(*band, shape[band->axis], {.end = cut.length}), cut.length))
      return false;
  }
  for (std::size_t operand = 0; operand < bands->size(); ++operand)
    strip.operands.push_back(ask(cut.needs[node.operands[operand]], (*bands)[operand]));
  return true;
}

/// For each output that has been decided on, a band that covers one of its axes exactly, or nothing if it
/// stays whole.
using OutputBands = std::vector<std::pair<std::size_t, std::optional<Band>>>;

Band covering(const Shape& shape, std::size_t axis, std::int64_t length) {
  return {.axis = axis, .pace = shape[axis] / length, .end = shape[axis] / length};
}

Cut follow(const Graph& graph, std::int64_t length, const OutputBands& bands) {
  Cut cut{.length = length,
          .needs = std::vector<Need>(graph.nodes.size()),
          .outputs = std::vector<OutputStrip>(graph.outputs.size())};
  for (const auto& [output, band] : bands)
    cut.outputs[output] = {.band = band, .strip = ask(cut.needs[graph.outputs[output].node], band)};
  for (NodeId id = graph.nodes.size(); id-- > 0;) {
    const Node& node = graph.nodes[id];
    Need& need = cut.needs[id];
    for (std::size_t index = 0; index < need.strips.size(); ++index) {
      Strip& strip = need.strips[index];
      cut.interior = interior_of(strip.band, node.shape[strip.band.axis], cut.interior);
      strip.is_gathered = index >= most_strips || !pass_on(graph, node, strip, cut);
      need.is_whole |= strip.is_gathered;
    }
    for (const NodeId operand : node.operands) cut.needs[operand].is_whole |= need.is_whole;
  }
  return cut;
}

/// The bytes of all that one index of the cut needs.
double burden_of(const Graph& graph, const Cut& cut) {
  double bytes = 0;
  for (NodeId id = 0; id < graph.nodes.size(); ++id) {
    const Need& need = cut.needs[id];
    bytes += bytes_of(graph.nodes[id]) * ((need.is_whole ? 1 : 0) + static_cast<double>(need.strips.size()) /
                                                                        static_cast<double>(cut.length));
  }
  return bytes;
}

/// Each of the other outputs in turn takes the axis that suits those before it best. Those that are not
/// weighed take the leader's if they have its shape, and else the first that divides.
Cut cut_along(const Graph& graph, std::int64_t length, std::size_t leader, std::size_t leaders_axis) {
  const auto shape_of = [&](std::size_t output) -> const Shape& {
    return graph.nodes[graph.outputs[output].node].shape;
  };
  OutputBands bands{{leader, covering(shape_of(leader), leaders_axis, length)}};
  for (std::size_t output = 0; output < graph.outputs.size(); ++output) {
    if (output == leader) continue;
    const Shape& shape = shape_of(output);
    std::vector<std::optional<Band>> choices;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      if (shape[axis] % length == 0) choices.emplace_back(covering(shape, axis, length));
    }
    choices.emplace_back();
    const std::optional<Band> guess = shape == shape_of(leader) ? bands.front().second : choices.front();
    bands.emplace_back(output, guess);
    if (bands.size() > most_weighed_outputs) continue;
    const std::optional<Band> best = std::ranges::min(choices, {}, [&](const std::optional<Band>& band) {
      bands.back().second = band;
      return burden_of(graph, follow(graph, length, bands));
    });
    bands.back().second = best;
  }
  return follow(graph, length, bands);
}

}  // namespace

Range Band::within(std::int64_t length, Range stretch) const {
  const std::int64_t first = stretch.begin * pace;
  const std::int64_t last = (stretch.end - 1) * pace;
  return {.begin = std::max<std::int64_t>(0, begin + std::min(first, last)),
          .end = std::min(length, end + std::max(first, last))};
}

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
