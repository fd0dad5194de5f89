// Nodes that rearrange their operand's elements.
#include <tilefly/graph.h>

#include <algorithm>
#include <limits>

#include "problem/conventions.hpp"
#include "problem/graph/builder_rules.hpp"

namespace tilefly::graph {
namespace {

constexpr std::int64_t max_offset = std::int64_t{1} << 56;

NodeId add_view(const Call& call, Action action, Shape shape) {
  return call.builder->add({.action = std::move(action),
                            .type = call.type(),
                            .shape = std::move(shape),
                            .operands = {call.operands[0]}});
}

/// A slice's start or stop, as Python takes it.
std::int64_t slice_end(std::int64_t end, std::int64_t length, std::int64_t step) {
  const std::int64_t lowest = step < 0 ? -1 : 0;
  return std::clamp(end < 0 ? end + length : end, lowest, length + lowest);
}

}  // namespace

NodeId make_slice(const Call& call) {
  call.expect(1, 4, "(x; axis, start, stop, step)");
  const std::size_t axis = call.axis(0);
  const std::int64_t step = std::max(call.parameters[3], -std::numeric_limits<std::int64_t>::max());
  if (step == 0) refuse("step is 0; use a broadcast to repeat an element");
  Shape shape = call.shape();
  const std::int64_t start = slice_end(call.parameters[1], shape[axis], step);
  const std::int64_t stop = slice_end(call.parameters[2], shape[axis], step);
  const std::int64_t distance = step > 0 ? stop - start : start - stop;
  const std::int64_t length = distance > 0 ? (distance - 1) / std::abs(step) + 1 : 0;
  if (length == shape[axis] && (step > 0 || length <= 1)) return call.operands[0];
  shape[axis] = length;
  return add_view(call, Slice{.axis = axis, .start = start, .step = length > 1 ? step : 1}, shape);
}

NodeId make_broadcast(const Call& call) {
  call.expect(1, call.parameters.size(), "(x; lengths...)");
  const Shape shape(call.parameters.begin(), call.parameters.end());
  check_size(call.type(), shape);
  return call.broadcast(call.operands[0], shape);
}

NodeId make_transpose(const Call& call) {
  call.expect(1, call.rank(), "(x; the axis of x for each axis of the result...)");
  const Shape from = call.shape();
  Transpose transpose;
  Shape shape;
  for (std::size_t parameter = 0; parameter < from.size(); ++parameter) {
    const std::size_t axis = call.axis(parameter);
    if (std::ranges::count(transpose.order, axis) != 0)
      refuse("axis {} is named twice; name each once", axis);
    transpose.order.push_back(axis);
    shape.push_back(from[axis]);
  }
  if (std::ranges::is_sorted(transpose.order)) return call.operands[0];
  return add_view(call, std::move(transpose), shape);
}

NodeId make_reshape(const Call& call) {
  call.expect(1, call.parameters.size(), "(x; lengths...)");
  Shape shape(call.parameters.begin(), call.parameters.end());
  const std::string wanted = shape_text(shape);
  if (std::ranges::count(shape, -1) > 1) refuse("the shape is {}; only one length may be -1", wanted);
  const auto unknown = std::ranges::find(shape, -1);
  if (unknown != shape.end()) *unknown = 1;
  check_size(call.type(), shape);
  const std::int64_t count = element_count(call.shape());
  if (unknown != shape.end()) {
    if (element_count(shape) == 0) refuse("the shape is {}; beside a length of 0, give all others", wanted);
    *unknown = count / element_count(shape);
  }
  if (element_count(shape) != count) {
    refuse("{} elements cannot become {}; the lengths' product must stay the same", count, wanted);
  }
  return call.reshape(call.operands[0], shape);
}

NodeId make_shift(const Call& call) {
  const bool has_fill = !call.parameters.empty() && call.parameters[0] == TILEFLY_EDGE_CONSTANT;
  call.expect(
      has_fill ? 2 : 1, 1 + 2 * call.rank(),
      "(x, and a fill for TILEFLY_EDGE_CONSTANT; edge, then an offset and a length for each axis...)");
  if (call.parameters[0] < TILEFLY_EDGE_CLAMP || call.parameters[0] > TILEFLY_EDGE_CONSTANT) {
    refuse("edge is {}; use a TILEFLY_EDGE_* value", call.parameters[0]);
  }
  Shift shift{.edge = static_cast<Edge>(call.parameters[0])};
  Shape shape;
  for (std::size_t axis = 0; axis < call.rank(); ++axis) {
    const std::int64_t offset = call.parameters[1 + 2 * axis];
    if (offset < -max_offset || offset > max_offset) {
      refuse("the offset of axis {} is {}; it must be from -2^56 to 2^56", axis, offset);
    }
    shift.offsets.push_back(offset);
    shape.push_back(call.parameters[2 + 2 * axis]);
  }
  check_size(call.type(), shape);
  std::vector<NodeId> operands{call.operands[0]};
  if (has_fill) {
    if (!call.shape(1).empty()) refuse("the fill must have rank 0");
    operands.push_back(call.widen(call.operands[1], call.type(), "the fill"));
  }
  if (shape == call.shape() && shift.offsets == Shape(shape.size())) return operands.front();
  if (element_count(call.shape()) == 0 && element_count(shape) != 0) {
    if (!has_fill) refuse("an empty array has no edge to extend; use the constant edge");
    return call.broadcast(operands.back(), shape);
  }
  return call.builder->add(
      {.action = std::move(shift), .type = call.type(), .shape = shape, .operands = operands});
}

}  // namespace tilefly::graph
