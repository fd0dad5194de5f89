#include "graph/source/evaluator.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>

#include "base/format.hpp"

namespace tilefly::graph {
namespace {

/// The offset of least magnitude that has the same effect.
std::int64_t reduced(std::int64_t offset, Edge edge, std::int64_t length, std::int64_t operand_length) {
  if (edge == Edge::clamp || edge == Edge::constant) return std::clamp(offset, -length, operand_length);
  return offset % (edge == Edge::wrap ? operand_length : std::max<std::int64_t>(2 * operand_length - 2, 1));
}

}  // namespace

Memory memory_at(const Fusion& fusion, const Placement& placement, DType type) {
  const bool is_temporary = placement.array >= fusion.graph->input_count + fusion.graph->outputs.size();
  return {.word = {.number = placement.array, .type = type},
          .offset = placement.offset,
          .strides = placement.strides,
          .is_aligned = is_temporary || !is_complex(type)};
}

Evaluator::Evaluator(const Fusion& fusion, Words& words, const Shape& shape, const Digits& digits,
                     std::optional<std::size_t> destination)
    : fusion_(fusion), words_(words), shape_(shape), destination_(destination), place_(shape.size()) {
  for (const std::vector<std::size_t>& axes : digits) {
    Shape lengths;
    for (const std::size_t axis : axes) lengths.push_back(shape[axis]);
    const Coordinates parts = body_.split(body_.digit(element_count(lengths)), lengths);
    for (std::size_t part = 0; part < axes.size(); ++part) place_[axes[part]] = parts[part];
  }
}

bool Evaluator::is_in_memory(NodeId id) const {
  const std::optional<Placement>& placement = fusion_.placements[id];
  return placement && placement->array != destination_;
}

std::string Evaluator::evaluate(NodeId id, Coordinates at) {
  while (!is_in_memory(id) && is_strided_view(fusion_.node(id))) {
    at = through_view(fusion_.node(id), std::move(at));
    id = fusion_.node(id).operands[0];
  }
  if (const auto known = values_.find({id, at}); known != values_.end()) return known->second;
  const Node& node = fusion_.node(id);
  std::string value =
      is_in_memory(id) ? read(memory_at(fusion_, fusion_.placements[id].value(), node.type), node.shape, at)
                       : compute(id, at);
  return values_[{id, at}] = std::move(value);
}

Coordinates Evaluator::through_view(const Node& node, Coordinates at) {
  const Shape& shape = fusion_.node(node.operands[0]).shape;
  if (node.is<Reshape>()) return body_.split(offset_at(at, dense_strides(node.shape)), shape);
  if (const auto* slice = std::get_if<Slice>(&node.action)) {
    at[slice->axis] = offset_at({at[slice->axis]}, std::array{slice->step}, slice->start);
    return at;
  }
  Coordinates operand(shape.size());
  const auto* const transpose = std::get_if<Transpose>(&node.action);
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (transpose != nullptr) {
      operand[transpose->order[axis]] = at[axis];
    } else if (shape[axis] > 1) {
      operand[axis] = at[at.size() - shape.size() + axis];
    }
  }
  return operand;
}

std::string Evaluator::compute(NodeId id, const Coordinates& at) {
  const Node& node = fusion_.node(id);
  if (const auto* input = std::get_if<Input>(&node.action))
    return bound_value({.source = Word::Source::host_scalar, .number = input->number, .type = node.type});
  if (const auto* constant = std::get_if<Constant>(&node.action))
    return bound_value(
        {.source = Word::Source::constant, .number = id, .type = node.type, .constant = *constant});
  if (node.is<Shift>()) return shifted(node, at);
  if (node.is<Gather>()) return gathered(node, at);

  std::string operands = node.is<Iota>() ? body_.name_of(at[0], node.shape[0]) : "";
  for (const NodeId operand : node.operands)
    operands += (operands.empty() ? "" : ", ") + evaluate(operand, at);
  const auto* const apply = std::get_if<Apply>(&node.action);
  if (apply == nullptr)
    return body_.define(format("operations::cast<{}>({})", device_type(node.type), operands));
  instructions_ += signature_of(apply->operation).instructions;
  return body_.define(format("operations::{}({})", signature_of(apply->operation).name, operands));
}

/// Beyond a constant edge it reads the nearest element, and drops it.
std::string Evaluator::shifted(const Node& node, const Coordinates& at) {
  static constexpr std::array functions{"clamped", "wrapped", "mirrored", "clamped"};
  const auto& shift = std::get<Shift>(node.action);
  const Shape& shape = fusion_.node(node.operands[0]).shape;
  Coordinates moved = at;
  std::string is_inside = "true";
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    const std::int64_t low = reduced(shift.offsets[axis], shift.edge, node.shape[axis], shape[axis]);
    const std::int64_t high = low + node.shape[axis] - 1;
    moved[axis].constant += static_cast<std::uint64_t>(low);
    if (low >= 0 && high < shape[axis]) continue;
    const std::string index = body_.name_of(moved[axis], std::abs(low) + node.shape[axis] + 2 * shape[axis]);
    const std::string arguments = format("<{}, {}, {}>({})", low, high, shape[axis], index);
    is_inside += " && is_inside" + arguments;
    moved[axis] =
        body_.index(functions.at(static_cast<std::size_t>(shift.edge)) + arguments, shape[axis], moved[axis]);
  }
  std::string value = evaluate(node.operands[0], moved);
  if (shift.edge != Edge::constant) return value;
  const std::string fill = evaluate(node.operands[1], {});
  return body_.define(format("operations::select({}, {}, {})", is_inside, value, fill));
}

std::string Evaluator::gathered(const Node& node, const Coordinates& at) {
  const std::size_t axis = std::get<Gather>(node.action).axis;
  const std::int64_t length = fusion_.node(node.operands[0]).shape[axis];
  const auto first = at.begin() + static_cast<std::ptrdiff_t>(axis);
  const auto last = first + std::ssize(fusion_.node(node.operands[1]).shape);
  const std::string found =
      body_.define(format("find_index<{}>({})", length, evaluate(node.operands[1], {first, last})));
  Coordinates source(at.begin(), first);
  source.push_back(body_.index(found + ".place", length));
  source.insert(source.end(), last, at.end());
  return body_.define(format("operations::select({}.exists, {}, {}{{}})", found,
                             evaluate(node.operands[0], source), device_type(node.type)));
}

std::string Evaluator::bound_value(const Word& word) {
  return body_.define(format("value_at<{}, {}>(bindings)", device_type(word.type), words_.place_of(word)));
}

std::string Evaluator::address(const Memory& memory, const Shape& shape, const Coordinates& at) {
  std::int64_t reach = std::abs(memory.offset);
  const DType type = memory.word.type;
  Extent extent{in_bytes(memory.offset, type), in_bytes(memory.offset + 1, type)};
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    const std::int64_t span = (shape[axis] - 1) * memory.strides[axis];
    reach += std::abs(span);
    (span < 0 ? extent.begin : extent.end) += in_bytes(span, type);
  }
  const std::size_t place = words_.place_of(memory.word);
  words_.reach(place, extent);
  moved_bytes_[place] = in_bytes(std::min(element_count(shape), element_count(shape_)), type);
  const std::string array = format("array_at<{}, {}>(bindings)", device_type(type), place);
  if (!memory.is_aligned) alignment_tests_.insert(format(" && is_whole({})", array));
  return array + " + " + body_.name_of(offset_at(at, memory.strides, memory.offset), reach);
}

std::string Evaluator::read(const Memory& memory, const Shape& shape, const Coordinates& at) {
  if (element_count(shape) > largest_count_) {
    largest_count_ = element_count(shape);
    largest_strides_ = body_.slopes_of(offset_at(at, memory.strides));
  }
  // A smaller array is broadcast, so it should stay in the cache.
  const bool is_read_once = element_count(shape) >= element_count(shape_);
  return body_.define(format("read<{}{}>({})", memory.is_aligned ? "true" : "Aligned",
                             is_read_once ? ", Streamed" : "", address(memory, shape, at)));
}

std::string Evaluator::write(const Memory& memory, const std::string& value) {
  return format("write<{}, Streamed>({}, {})", memory.is_aligned ? "true" : "Aligned",
                address(memory, shape_, place_), value);
}

double Evaluator::bytes() const {
  double bytes = 0;
  for (const auto& [place, moved] : moved_bytes_) bytes += static_cast<double>(moved);
  return bytes;
}

std::string Evaluator::text(std::string_view name, DType type, std::string_view head, bool takes_value,
                            const std::string& last) const {
  std::string tests;
  for (const std::string& test : alignment_tests_) tests += test;
  return format(
      "struct {} {{\n"
      "  using Value = {};\n"
      "  using Index = {};\n"
      "  TILEFLY_DEVICE_INLINE static bool is_aligned(const Bindings& bindings) {{ return true{}; }}\n"
      "  template <bool Aligned = false, bool Streamed = false>\n"
      "  TILEFLY_DEVICE_INLINE static {}(const Bindings& bindings{}{}) {{\n{}    {};\n  }}\n}};\n",
      name, device_type(type), index_type(element_count(shape_)), tests, head,
      takes_value ? ", Value value" : "", body_.parameters(), body_.statements(), last);
}

}  // namespace tilefly::graph
