#include "graph/host/part.hpp"

#include <cstring>

#include "problem/convolution_mode.hpp"

namespace tilefly::graph {
namespace {

std::int64_t length_of(Range range) { return range.end - range.begin; }

/// A node of the part, and which of its origin's indices it has along an axis.
struct Held {
  NodeId node = 0;
  std::size_t axis = 0;
  Range range{};
};

class PartMaker {
 public:
  PartMaker(const Graph& graph, const Cut& cut, Range stretch)
      : graph_(&graph), stretch_(stretch), wholes_(graph.nodes.size()), strips_(graph.nodes.size()) {
    for (; origin_ < graph.nodes.size(); ++origin_) {
      const Need& need = cut.needs[origin_];
      if (need.is_whole) wholes_[origin_] = add_whole();
      for (const Strip& strip : need.strips) strips_[origin_].push_back(add_strip(strip));
    }
    part_.graph.input_count = 1 + part_.portions.size();
    for (std::size_t output = 0; output < graph.outputs.size(); ++output)
      add_output(output, cut.outputs[output]);
  }

  Part take() { return std::move(part_); }

 private:
  [[nodiscard]] const Node& origin() const { return graph_->nodes[origin_]; }
  [[nodiscard]] Range range_of(const Band& band) const {
    return band.within(origin().shape[band.axis], stretch_);
  }

  NodeId add(Node node) {
    part_.graph.nodes.push_back(std::move(node));
    part_.origins.push_back(origin_);
    return part_.origins.size() - 1;
  }

  /// Gives its packed strides.
  Strides add_portion(std::size_t array, const Strides& strides, const std::optional<Band>& band) {
    part_.portions.push_back({.array = array, .whole = layout_of(origin(), strides), .band = band});
    Strides result;
    for (const Dimension& dimension : packed(part_.portions.back().layout_for(stretch_)).dimensions)
      result.push_back(dimension.stride);
    return result;
  }

  NodeId add_input(Node node, const std::optional<Band>& band) {
    auto& input = std::get<Input>(node.action);
    input.strides = add_portion(input.number, input.strides, band);
    input.number = part_.portions.size();
    input.is_host_scalar = node.shape.empty();
    return add(std::move(node));
  }

  void add_output(std::size_t number, const OutputStrip& cut) {
    const Output& output = graph_->outputs[number];
    origin_ = output.node;
    const NodeId node =
        cut.band ? trimmed(strips_[origin_][cut.strip.value()], range_of(*cut.band)) : wholes_[origin_];
    part_.graph.outputs.push_back(
        {.node = node, .strides = add_portion(graph_->input_count + number, output.strides, cut.band)});
  }

  NodeId add_whole() {
    Node node = origin();
    for (NodeId& operand : node.operands) operand = wholes_[operand];
    return node.is<Input>() ? add_input(std::move(node), std::nullopt) : add(std::move(node));
  }

  NodeId trimmed(const Held& held, Range range) {
    if (length_of(range) == length_of(held.range)) return held.node;
    Node node = part_.graph.nodes[held.node];
    node.action = Slice{.axis = held.axis, .start = range.begin - held.range.begin};
    node.shape[held.axis] = length_of(range);
    node.operands = {held.node};
    return add(std::move(node));
  }

  NodeId add_integer(std::int64_t value) {
    Constant constant;
    std::memcpy(constant.bytes.data(), &value, sizeof value);
    return add({.action = constant, .type = DType::i64});
  }

  NodeId add_arithmetic(Operation operation, NodeId left, NodeId right) {
    return add({.action = Apply{operation},
                .type = DType::i64,
                .shape = part_.graph.nodes[left].shape,
                .operands = {left, right}});
  }

  /// The band's indices, as i64.
  NodeId add_indices(const Band& band) {
    const Range range = range_of(band);
    if (!start_) start_ = add({.action = Input{.name = "start", .is_host_scalar = true}, .type = DType::i64});
    NodeId first = *start_;
    if (band.pace != 1) first = add_arithmetic(Operation::multiply, first, add_integer(band.pace));
    if (const std::int64_t lead = range.begin - stretch_.begin * band.pace; lead != 0)
      first = add_arithmetic(Operation::add, first, add_integer(lead));
    first =
        add({.action = Broadcast{}, .type = DType::i64, .shape = {length_of(range)}, .operands = {first}});
    return add_arithmetic(Operation::add, first,
                          add({.action = Iota{}, .type = DType::i64, .shape = {length_of(range)}}));
  }

  /// Fits a node, which is to have `held.range`, to the strip of an operand. Gives the operand to take.
  NodeId fit(Node& node, Held& held, const Held& operand, const Shape& operand_shape) {
    const std::size_t axis = held.axis;
    if (auto* slice = std::get_if<Slice>(&node.action); slice != nullptr && slice->axis == axis) {
      slice->start += slice->step * held.range.begin - operand.range.begin;
      if (node.shape[axis] == 1) slice->step = 1;
    } else if (auto* shift = std::get_if<Shift>(&node.action)) {
      shift->offsets[axis] += held.range.begin - operand.range.begin;
    } else if (const auto* convolve = std::get_if<Convolve>(&node.action);
               convolve != nullptr && has_axis(convolve->axes, axis)) {
      // Its ends are wrong where the signal goes on, but lie outside the band.
      const std::int64_t taps = graph_->nodes[origin().operands.back()].shape[axis];
      node.shape[axis] = axis_in_mode(convolve->mode, length_of(operand.range), taps).length;
      held.range = {.begin = operand.range.begin, .end = operand.range.begin + node.shape[axis]};
    } else if (node.is<Reshape>()) {
      const std::int64_t inner = inner_count(node.shape, axis);
      const std::int64_t unit = inner_count(operand_shape, operand.axis);
      return trimmed(operand,
                     {.begin = held.range.begin * inner / unit, .end = held.range.end * inner / unit});
    } else {
      return trimmed(operand, held.range);
    }
    return operand.node;
  }

  Held add_strip(const Strip& strip) {
    Held held{.axis = strip.band.axis, .range = range_of(strip.band)};
    Node node = origin();
    node.shape[held.axis] = length_of(held.range);
    if (strip.is_gathered) {
      node.action = Gather{held.axis};
      node.operands = {wholes_[origin_], add_indices(strip.band)};
    } else if (node.is<Iota>()) {
      node.action = Cast{};
      node.operands = {add_indices(strip.band)};
    }
    for (std::size_t operand = 0; operand < strip.operands.size(); ++operand) {
      const NodeId id = node.operands[operand];
      const StripId which = strip.operands[operand];
      node.operands[operand] =
          which ? fit(node, held, strips_[id][*which], graph_->nodes[id].shape) : wholes_[id];
    }
    held.node = node.is<Input>() ? add_input(std::move(node), strip.band) : add(std::move(node));
    return held;
  }

  const Graph* graph_;
  Range stretch_;
  NodeId origin_ = 0;  ///< The node in hand.
  std::vector<NodeId> wholes_;
  std::vector<std::vector<Held>> strips_;
  std::optional<NodeId> start_;
  Part part_;
};

}  // namespace

Layout Portion::layout_for(Range stretch) const {
  Layout layout = whole;
  if (!band) return layout;
  Dimension& dimension = layout.dimensions[band->axis];
  dimension.length = length_of(band->within(dimension.length, stretch));
  if (dimension.length == 1) dimension.stride = 0;
  return layout;
}

std::int64_t Portion::offset_for(Range stretch) const {
  if (!band) return 0;
  const Dimension& dimension = whole.dimensions[band->axis];
  return in_bytes(band->within(dimension.length, stretch).begin * dimension.stride, whole.type);
}

Part part_of(const Graph& graph, const Cut& cut, Range stretch) {
  return PartMaker(graph, cut, stretch).take();
}

}  // namespace tilefly::graph
