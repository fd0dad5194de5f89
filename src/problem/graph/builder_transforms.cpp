// Nodes that are problems of the planner's: transforms, convolutions and products.
#include <tilefly/graph.h>

#include <algorithm>
#include <bit>

#include "problem/conventions.hpp"
#include "problem/graph/builder_rules.hpp"

namespace tilefly::graph {
namespace {

/// From the first two parameters, for a signal of the shape `full`.
Transform fourier_transform(const Call& call, FftKind kind, const Shape& full) {
  check_norm(call.parameters[1]);
  Transform transform{.kind = kind,
                      .axes = resolve_axes(call.axes(0), full.size()),
                      .is_inverse = call.code == TILEFLY_OP_IFFT || call.code == TILEFLY_OP_IRFFT};
  double period = 1;
  for (std::size_t axis = 0; axis < full.size(); ++axis) {
    if (has_axis(transform.axes, axis)) period *= static_cast<double>(std::max<std::int64_t>(full[axis], 1));
  }
  transform.scale = scale_for(call.parameters[1], transform.is_inverse, period);
  return transform;
}

std::size_t halved_axis(const Call& call) {
  const std::uint32_t axes = resolve_axes(call.axes(0), call.rank());
  if (axes == 0) refuse("no axis is transformed, but one must be halved; name at least one");
  return static_cast<std::size_t>(std::bit_width(axes)) - 1;
}

NodeId add_transform(const Call& call, Transform transform, NodeId operand, DType type, Shape shape) {
  if (transform.axes == 0) return operand;
  return call.builder->add(
      {.action = std::move(transform), .type = type, .shape = std::move(shape), .operands = {operand}});
}

Shape with_rank(Shape shape, std::size_t rank) {
  shape.insert(shape.begin(), rank - shape.size(), 1);
  return shape;
}

Shape batch_of(const Shape& matrices) { return {matrices.begin(), matrices.end() - 2}; }

Shape matrices_of(Shape batch, std::int64_t rows, std::int64_t columns) {
  batch.insert(batch.end(), {rows, columns});
  return batch;
}

}  // namespace

NodeId make_fft(const Call& call) {
  call.expect(1, 2, "(x; axes, norm)");
  require(inexact, call.type());
  const DType type = complex_of(call.type());
  Transform transform = fourier_transform(call, FftKind::complex, call.shape());
  return add_transform(call, std::move(transform), call.cast(call.operands[0], type), type, call.shape());
}

NodeId make_rfft(const Call& call) {
  call.expect(1, 2, "(x; axes, norm)");
  require(reals, call.type());
  Shape shape = call.shape();
  std::int64_t& halved = shape[halved_axis(call)];
  if (halved == 0) refuse("the halved axis is empty, but needs at least one value");
  halved = halved / 2 + 1;
  return add_transform(call, fourier_transform(call, FftKind::real_to_complex, call.shape()),
                       call.operands[0], complex_of(call.type()), shape);
}

NodeId make_irfft(const Call& call) {
  call.expect(1, 3, "(x; axes, norm, the real length of the halved axis)");
  require(inexact, call.type());
  Shape shape = call.shape();
  std::int64_t& halved = shape[halved_axis(call)];
  const std::int64_t length = call.parameters[2];
  if (length < 1) refuse("the real length is {}; it must be at least 1", length);
  if (length / 2 + 1 != halved) {
    refuse("{} real values have a half spectrum of {}, not {}; give the length that rfft had", length,
           length / 2 + 1, halved);
  }
  halved = length;
  Transform transform = fourier_transform(call, FftKind::complex_to_real, shape);
  return add_transform(call, std::move(transform), call.cast(call.operands[0], complex_of(call.type())),
                       real_of(call.type()), shape);
}

NodeId make_r2r(const Call& call) {
  call.expect(1, 1 + call.rank(), "(x; norm, a TILEFLY_KIND_* for each axis...)");
  require(reals, call.type());
  const auto [norm, orthogonalize] = real_norm_of(call.parameters[0]);
  const Shape shape = call.shape();
  Transform transform{.kind = FftKind::real_to_real,
                      .is_inverse = call.code == TILEFLY_OP_IR2R,
                      .orthogonalize = orthogonalize};
  double period = 1;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (call.parameters[1 + axis] == TILEFLY_KIND_NONE) continue;
    const RealKind kind = real_kind_of(call.parameters[1 + axis], axis, shape[axis], transform.is_inverse);
    transform.axes |= TILEFLY_AXIS(axis);
    transform.real_kinds.push_back(kind);
    if (shape[axis] > 0) period *= static_cast<double>(period_of(kind, shape[axis]));
  }
  transform.scale = scale_for(norm, transform.is_inverse, period);
  return add_transform(call, std::move(transform), call.operands[0], call.type(), shape);
}

NodeId make_convolution(const Call& call) {
  call.expect(2, 2, "(signal, filter; axes, mode)");
  const DType type = common_type(call.type(0), call.type(1));
  require(inexact, type);
  check_mode(call.parameters[1]);
  const auto mode = static_cast<std::int32_t>(call.parameters[1]);
  const ConvolvedShape convolved = convolved_shape(call.shape(0), call.shape(1), call.axes(0), mode);
  Shape shape;
  for (const FilterAxis& axis : convolved.axes) shape.push_back(axis.length);
  const auto operand = [&](std::size_t index) {
    const NodeId typed = call.cast(call.operands[index], is_complex(call.type(index)) ? type : real_of(type));
    return call.reshape(typed, with_rank(call.shape(index), shape.size()));
  };
  const Convolve convolve{
      .axes = convolved.convolved, .mode = mode, .correlates = call.code == TILEFLY_OP_CORRELATE};
  return call.builder->add(
      {.action = convolve, .type = type, .shape = shape, .operands = {operand(0), operand(1)}});
}

NodeId make_matmul(const Call& call) {
  call.expect(2, 0, "(a, b;)");
  const DType type = common_type(call.type(0), call.type(1));
  require(inexact, type);
  Shape left = call.shape(0);
  Shape right = call.shape(1);
  if (left.empty() || right.empty()) refuse("a scalar is no matrix; multiply by it instead");
  const bool is_row = left.size() == 1;
  const bool is_column = right.size() == 1;
  if (is_row) left.insert(left.begin(), 1);
  if (is_column) right.push_back(1);
  const std::int64_t rows = left[left.size() - 2];
  const std::int64_t inner = left.back();
  const std::int64_t columns = right.back();
  if (inner != right[right.size() - 2]) {
    refuse("a has {} columns but b has {} rows; they must be equal", inner, right[right.size() - 2]);
  }
  const Shape batch = common_shape(batch_of(left), batch_of(right));
  Shape shape = batch;
  if (!is_row) shape.push_back(rows);
  if (!is_column) shape.push_back(columns);
  check_size(type, shape);
  if (inner == 0) return call.zeros(type, shape);

  const auto factor = [&](std::size_t index, const Shape& own) {
    return call.broadcast(call.reshape(call.cast(call.operands[index], type), own),
                          matrices_of(batch, own[own.size() - 2], own.back()));
  };
  const NodeId product = call.builder->add({.action = Matmul{},
                                            .type = type,
                                            .shape = matrices_of(batch, rows, columns),
                                            .operands = {factor(0, left), factor(1, right)}});
  return call.reshape(product, shape);
}

}  // namespace tilefly::graph
