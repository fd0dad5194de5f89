#include "problem/graph/placement.hpp"

#include <algorithm>

#include "problem/convolution_mode.hpp"

namespace tilefly::graph {
namespace {

FftProblem transform_of(const Node& node, const Node& operand, std::span<const Strides> strides) {
  const auto& transform = std::get<Transform>(node.action);
  FftProblem problem{.kind = transform.kind,
                     .precision = real_of(node.type),
                     .real_kinds = transform.real_kinds,
                     .scale = transform.scale,
                     .conjugate_input = transform.is_inverse && is_complex(operand.type),
                     .conjugate_output = transform.is_inverse && is_complex(node.type),
                     .orthogonalize = transform.orthogonalize};
  const Shape& lengths = transform.kind == FftKind::complex_to_real ? node.shape : operand.shape;
  for (std::size_t axis = 0; axis < lengths.size(); ++axis) {
    (has_axis(transform.axes, axis) ? problem.axes : problem.loops)
        .push_back({.length = lengths[axis], .in_stride = strides[0][axis], .out_stride = strides[1][axis]});
  }
  return problem;
}

Child convolution_of(const Node& node, const Node& signal, const Node& filter,
                     std::span<const Strides> strides) {
  const auto& convolve = std::get<Convolve>(node.action);
  ConvolutionProblem problem{.signal_type = signal.type,
                             .filter_type = filter.type,
                             .circular = convolve.mode == TILEFLY_MODE_CIRCULAR};
  std::int64_t last_tap = 0;
  for (std::size_t index = 0; index < node.shape.size(); ++index) {
    const bool is_convolved = has_axis(convolve.axes, index);
    FilterAxis axis{.length = node.shape[index]};
    if (is_convolved) axis = axis_in_mode(convolve.mode, signal.shape[index], filter.shape[index]);
    axis.signal_stride = strides[0][index];
    axis.filter_stride = strides[1][index];
    axis.out_stride = strides[2][index];
    last_tap += (axis.taps - 1) * axis.filter_stride;
    (is_convolved ? problem.axes : problem.loops).push_back(axis);
  }
  if (!convolve.correlates) return {.problem = problem};
  return {.problem = mirrored(problem), .filter_shift = last_tap};
}

GemmProblem product_of(const Node& node, const Node& left, std::span<const Strides> strides) {
  const std::size_t row = node.shape.size() - 2;
  const auto layout = [&](std::size_t array) {
    return MatrixLayout{.row_stride = strides[array][row], .column_stride = strides[array][row + 1]};
  };
  GemmProblem problem{.input_type = node.type,
                      .output_type = node.type,
                      .m = node.shape[row],
                      .n = node.shape[row + 1],
                      .k = left.shape[row + 1],
                      .a = layout(0),
                      .b = layout(1),
                      .c = layout(2)};
  for (std::size_t axis = 0; axis < row; ++axis) {
    problem.batch.push_back({.length = node.shape[axis],
                             .a_stride = strides[0][axis],
                             .b_stride = strides[1][axis],
                             .c_stride = strides[2][axis]});
  }
  return problem;
}

/// Each axis of the new shape must lie within a run of old axes that are contiguous with each other.
std::optional<Strides> reshaped(const Shape& from, const Strides& strides, const Shape& to) {
  Strides result(to.size());
  std::size_t next = from.size();
  std::int64_t length = 1;  // What is left of the run, and its stride.
  std::int64_t stride = 0;
  for (std::size_t axis = to.size(); axis-- > 0;) {
    while (length % to[axis] != 0) {
      if (from[--next] == 1) continue;
      if (length > 1 && strides[next] != stride * length) return std::nullopt;
      if (length == 1) stride = strides[next];
      length *= from[next];
    }
    result[axis] = to[axis] == 1 ? 0 : stride;
    length /= to[axis];
    stride *= to[axis];
  }
  return result;
}

}  // namespace

Strides dense_strides(const Shape& shape) {
  Strides strides(shape.size());
  std::int64_t count = 1;
  for (std::size_t axis = shape.size(); axis-- > 0; count *= shape[axis])
    strides[axis] = shape[axis] == 1 ? 0 : count;
  return strides;
}

std::optional<Placement> view_of(const Node& node, const Shape& operand_shape, const Placement& operand) {
  Placement view = operand;
  if (const auto* slice = std::get_if<Slice>(&node.action)) {
    view.offset += slice->start * operand.strides[slice->axis];
    view.strides[slice->axis] *= node.shape[slice->axis] == 1 ? 0 : slice->step;
  } else if (const auto* transpose = std::get_if<Transpose>(&node.action)) {
    std::ranges::transform(transpose->order, view.strides.begin(),
                           [&](std::size_t axis) { return operand.strides[axis]; });
  } else if (node.is<Broadcast>()) {
    view.strides.insert(view.strides.begin(), node.shape.size() - operand_shape.size(), 0);
  } else if (auto strides =
                 node.is<Reshape>() ? reshaped(operand_shape, operand.strides, node.shape) : std::nullopt) {
    view.strides = std::move(*strides);
  } else {
    return std::nullopt;
  }
  return view;
}

Child child_of(const std::vector<Node>& nodes, NodeId id, std::span<const Strides> strides) {
  const Node& node = nodes[id];
  const Node& first = nodes[node.operands.front()];
  if (node.is<Transform>()) return {.problem = transform_of(node, first, strides)};
  if (node.is<Matmul>()) return {.problem = product_of(node, first, strides)};
  return convolution_of(node, first, nodes[node.operands.back()], strides);
}

}  // namespace tilefly::graph
