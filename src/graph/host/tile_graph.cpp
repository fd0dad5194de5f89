#include "graph/host/tile_graph.hpp"

#include <cstring>

#include "problem/convolution_mode.hpp"

namespace tilefly::graph {
namespace {

/// A node of the tile's graph, and which of its origin's indices it has along an axis.
struct BuiltStrip {
  NodeId node = 0;
  std::size_t axis = 0;
  Range range{};
};

class TileGraphBuilder {
 public:
  /// Appends what the tile needs of the run's arrays to `arrays`.
  TileGraphBuilder(const Graph& graph, const Cut& cut, Range tile, std::vector<staging::TiledArray>& arrays)
      : graph_(&graph),
        tile_(tile),
        arrays_(&arrays),
        wholes_(graph.nodes.size()),
        strips_(graph.nodes.size()) {
    for (; origin_ < graph.nodes.size(); ++origin_) {
      const Need& need = cut.needs[origin_];
      if (need.is_whole) wholes_[origin_] = add_whole();
      for (const Strip& strip : need.strips) strips_[origin_].push_back(add_strip(strip));
    }
    tile_graph_.graph.input_count = 1 + arrays_->size();
    for (std::size_t output = 0; output < graph.outputs.size(); ++output)
      add_output(output, cut.outputs[output]);
  }

  TileGraph take() { return std::move(tile_graph_); }

 private:
  [[nodiscard]] const Node& origin() const { return graph_->nodes[origin_]; }
  [[nodiscard]] Range range_of(const Footprint& footprint) const {
    return footprint.of(tile_, origin().shape[footprint.axis]);
  }

  NodeId add(Node node) {
    tile_graph_.graph.nodes.push_back(std::move(node));
    tile_graph_.origins.push_back(origin_);
    return tile_graph_.origins.size() - 1;
  }

  /// Gives its packed strides.
  Strides add_array(std::size_t array, const Strides& strides, const std::optional<Footprint>& footprint) {
    arrays_->push_back({.argument = array, .whole = layout_of(origin(), strides), .footprints = {footprint}});
    Strides result;
    for (const Dimension& dimension : packed(arrays_->back().layout_of({.ranges = {tile_}})).dimensions)
      result.push_back(dimension.stride);
    return result;
  }

  NodeId add_input(Node node, const std::optional<Footprint>& footprint) {
    auto& input = std::get<Input>(node.action);
    input.strides = add_array(input.number, input.strides, footprint);
    input.number = arrays_->size();
    input.is_host_scalar = node.shape.empty();
    arrays_->back().is_copied = !input.is_host_scalar;
    return add(std::move(node));
  }

  void add_output(std::size_t number, const OutputStrip& cut) {
    const Output& output = graph_->outputs[number];
    origin_ = output.node;
    const NodeId node = cut.footprint ? trimmed(strips_[origin_][cut.strip.value()], range_of(*cut.footprint))
                                      : wholes_[origin_];
    tile_graph_.graph.outputs.push_back(
        {.node = node, .strides = add_array(graph_->input_count + number, output.strides, cut.footprint)});
  }

  NodeId add_whole() {
    Node node = origin();
    for (NodeId& operand : node.operands) operand = wholes_[operand];
    return node.is<Input>() ? add_input(std::move(node), std::nullopt) : add(std::move(node));
  }

  NodeId trimmed(const BuiltStrip& built, Range range) {
    if (range.length() == built.range.length()) return built.node;
    Node node = tile_graph_.graph.nodes[built.node];
    node.action = Slice{.axis = built.axis, .start = range.begin - built.range.begin};
    node.shape[built.axis] = range.length();
    node.operands = {built.node};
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
                .shape = tile_graph_.graph.nodes[left].shape,
                .operands = {left, right}});
  }

  /// The footprint's indices, as i64.
  NodeId add_indices(const Footprint& footprint) {
    const Range range = range_of(footprint);
    if (!start_) start_ = add({.action = Input{.name = "start", .is_host_scalar = true}, .type = DType::i64});
    NodeId first = *start_;
    if (footprint.step != 1) first = add_arithmetic(Operation::multiply, first, add_integer(footprint.step));
    if (const std::int64_t lead = range.begin - tile_.begin * footprint.step; lead != 0)
      first = add_arithmetic(Operation::add, first, add_integer(lead));
    first = add({.action = Broadcast{}, .type = DType::i64, .shape = {range.length()}, .operands = {first}});
    return add_arithmetic(Operation::add, first,
                          add({.action = Iota{}, .type = DType::i64, .shape = {range.length()}}));
  }

  /// Fits a node, which is to have `built.range`, to the strip of an operand. Gives the operand to take.
  NodeId fit(Node& node, BuiltStrip& built, const BuiltStrip& operand, const Shape& operand_shape) {
    const std::size_t axis = built.axis;
    if (auto* slice = std::get_if<Slice>(&node.action); slice != nullptr && slice->axis == axis) {
      slice->start += slice->step * built.range.begin - operand.range.begin;
      if (node.shape[axis] == 1) slice->step = 1;
    } else if (auto* shift = std::get_if<Shift>(&node.action)) {
      shift->offsets[axis] += built.range.begin - operand.range.begin;
    } else if (const auto* convolve = std::get_if<Convolve>(&node.action);
               convolve != nullptr && has_axis(convolve->axes, axis)) {
      // Its ends are wrong where the signal goes on, but lie outside the footprint.
      const std::int64_t taps = graph_->nodes[origin().operands.back()].shape[axis];
      node.shape[axis] = axis_in_mode(convolve->mode, operand.range.length(), taps).length;
      built.range = {.begin = operand.range.begin, .end = operand.range.begin + node.shape[axis]};
    } else if (node.is<Reshape>()) {
      const std::int64_t inner = inner_count(node.shape, axis);
      const std::int64_t unit = inner_count(operand_shape, operand.axis);
      return trimmed(operand,
                     {.begin = built.range.begin * inner / unit, .end = built.range.end * inner / unit});
    } else {
      return trimmed(operand, built.range);
    }
    return operand.node;
  }

  BuiltStrip add_strip(const Strip& strip) {
    BuiltStrip built{.axis = strip.footprint.axis, .range = range_of(strip.footprint)};
    Node node = origin();
    node.shape[built.axis] = built.range.length();
    if (strip.is_gathered) {
      node.action = Gather{built.axis};
      node.operands = {wholes_[origin_], add_indices(strip.footprint)};
    } else if (node.is<Iota>()) {
      node.action = Cast{};
      node.operands = {add_indices(strip.footprint)};
    }
    for (std::size_t operand = 0; operand < strip.operands.size(); ++operand) {
      const NodeId id = node.operands[operand];
      const StripId which = strip.operands[operand];
      node.operands[operand] =
          which ? fit(node, built, strips_[id][*which], graph_->nodes[id].shape) : wholes_[id];
    }
    built.node = node.is<Input>() ? add_input(std::move(node), strip.footprint) : add(std::move(node));
    return built;
  }

  const Graph* graph_;
  Range tile_;
  std::vector<staging::TiledArray>* arrays_;
  NodeId origin_ = 0;  ///< The node that is being translated.
  std::vector<NodeId> wholes_;
  std::vector<std::vector<BuiltStrip>> strips_;
  std::optional<NodeId> start_;
  TileGraph tile_graph_;
};

}  // namespace

TiledGraph tiled(const Graph& graph, const Cut& cut, std::int64_t chunk) {
  // The first and the last tile must hold an index of the interior too.
  const Range interior{.begin = cut.interior.begin + (cut.interior.begin > 0 ? 1 : 0),
                       .end = cut.interior.end - (cut.interior.end < cut.length ? 1 : 0)};
  TiledGraph tiles{.tiling = {.axes = {{.length = cut.length, .chunk = chunk, .interior = interior}}}};
  for (const staging::Tile& tile : tiles.tiling.shapes()) {
    // All shapes have the same arrays.
    tiles.tiling.arrays.clear();
    tiles.graphs.push_back(TileGraphBuilder(graph, cut, tile.ranges[0], tiles.tiling.arrays).take());
  }
  tiles.tiling.first_output = tiles.tiling.arrays.size() - graph.outputs.size();
  return tiles;
}

}  // namespace tilefly::graph
