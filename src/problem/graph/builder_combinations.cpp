// Nodes that look values up by index, or combine many into one.
#include <tilefly/graph.h>

#include <algorithm>

#include "base/text.hpp"
#include "problem/conventions.hpp"
#include "problem/graph/builder_rules.hpp"
#include "problem/graph/node_text.hpp"

namespace tilefly::graph {
namespace {

using enum Combine;

constexpr std::array folds{sum, product, minimum, maximum};

/// The second parameter.
Combine combine_of(const Call& call, std::span<const Combine> allowed) {
  const std::int64_t given = call.parameters[1];
  if (given < TILEFLY_COMBINE_SUM || given > TILEFLY_COMBINE_LAST) {
    refuse("combine is {}; use a TILEFLY_COMBINE_* value", given);
  }
  const auto combine = static_cast<Combine>(given);
  if (std::ranges::count(allowed, combine) == 0) {
    refuse("combine is {}; use one of {}", combine_name(combine), join(allowed, ", ", combine_name));
  }
  if (is_complex(call.type()) && combine != sum && combine != product && combine != last) {
    refuse("complex values have no {}; take a real part or an absolute value first", combine_name(combine));
  }
  return combine;
}

/// The type in which the first operand is combined.
DType combined_type(const Call& call, Combine combine) {
  const bool is_narrow =
      call.type() == DType::boolean || (call.type() == DType::i32 && call.code != TILEFLY_OP_SCATTER);
  return is_narrow && (combine == sum || combine == product) ? DType::i64 : call.type();
}

void require_integers(const Call& call, std::string_view role) {
  if (is_integer(call.type(1))) return;
  refuse("the {} must be i32 or i64, not {}; cast them", role, name_of(call.type(1)));
}

Shape gathered_shape(const Call& call, std::size_t axis) {
  require_integers(call, "indices");
  Shape shape = call.shape();
  const Shape indices = call.shape(1);
  shape.insert(shape.erase(shape.begin() + static_cast<std::ptrdiff_t>(axis)), indices.begin(),
               indices.end());
  check_size(call.type(), shape);
  return shape;
}

/// Notes the range of the second operand, and gives `id`.
NodeId with_range(const Call& call, NodeId id, std::int64_t lowest, std::int64_t highest) {
  call.builder->note_range(
      id, {.indices = call.operands[1], .lowest = lowest, .highest = highest, .user = call.describe()});
  return id;
}

bool has_nothing_to_read(const Call& call, const Shape& result) {
  return element_count(call.shape()) == 0 && element_count(result) != 0;
}

}  // namespace

NodeId make_gather(const Call& call) {
  call.expect(2, 1, "(x, indices; axis)");
  const std::size_t axis = call.axis(0);
  const Shape shape = gathered_shape(call, axis);
  const Node gather{.action = Gather{axis},
                    .type = call.type(),
                    .shape = shape,
                    .operands = {call.operands[0], call.operands[1]}};
  const NodeId id =
      has_nothing_to_read(call, shape) ? call.zeros(call.type(), shape) : call.builder->add(gather);
  const std::int64_t length = call.shape()[axis];
  return with_range(call, id, -length, length - 1);
}

NodeId make_scatter(const Call& call) {
  call.expect(3, 2, "(x, indices, values; axis, combine)");
  const std::size_t axis = call.axis(0);
  const Combine combine = combine_of(call, std::array{sum, minimum, maximum, last});
  const DType type = combined_type(call, combine);
  const Shape gathered = gathered_shape(call, axis);
  const NodeId values = call.broadcast(call.widen(call.operands[2], type, "the values"), gathered);
  const NodeId base = call.cast(call.operands[0], type);
  if (element_count(gathered) == 0) return base;
  const NodeId id = call.builder->add({.action = Scatter{.axis = axis, .combine = combine},
                                       .type = type,
                                       .shape = call.shape(),
                                       .operands = {base, call.operands[1], values}});
  const std::int64_t length = call.shape()[axis];
  return with_range(call, id, -length, length - 1);
}

NodeId make_reduce(const Call& call) {
  call.expect(1, 2, "(x; axes, combine)");
  const std::uint32_t axes = resolve_axes(call.axes(0), call.rank());
  const Combine combine = combine_of(call, std::array{sum, product, minimum, maximum, argmin, argmax});
  const Shape from = call.shape();
  Shape shape;
  Shape reduced;
  for (std::size_t axis = 0; axis < from.size(); ++axis) {
    (has_axis(axes, axis) ? reduced : shape).push_back(from[axis]);
  }
  const bool gives_place = combine == argmin || combine == argmax;
  const DType type = gives_place ? DType::i64 : combined_type(call, combine);
  if (element_count(reduced) == 0) {
    if (combine != sum && combine != product) {
      refuse("no values have no {}; each reduced axis needs at least one", combine_name(combine));
    }
    return call.identity(combine, type, shape);
  }
  const NodeId operand = gives_place ? call.operands[0] : call.cast(call.operands[0], type);
  if (element_count(reduced) == 1)
    return gives_place ? call.zeros(type, shape) : call.reshape(operand, shape);
  return call.builder->add({.action = Reduce{.axes = axes, .combine = combine},
                            .type = type,
                            .shape = shape,
                            .operands = {operand}});
}

NodeId make_segments(const Call& call) {
  call.expect(2, 2, "(x, offsets; axis, combine)");
  const std::size_t axis = call.axis(0);
  const Combine combine = combine_of(call, folds);
  const DType type = combined_type(call, combine);
  require_integers(call, "offsets");
  const Shape offsets = call.shape(1);
  if (offsets.size() != 1 || offsets[0] == 0) {
    refuse("the offsets must be a vector, with one entry more than there are segments");
  }
  Shape shape = call.shape();
  shape[axis] = offsets[0] - 1;
  check_size(type, shape);
  const NodeId id =
      has_nothing_to_read(call, shape)
          ? call.identity(combine, type, shape)
          : call.builder->add({.action = ReduceSegments{.axis = axis, .combine = combine},
                               .type = type,
                               .shape = shape,
                               .operands = {call.cast(call.operands[0], type), call.operands[1]}});
  return with_range(call, id, 0, call.shape()[axis]);
}

NodeId make_scan(const Call& call) {
  call.expect(1, 2, "(x; axis, combine)");
  const Scan scan{.axis = call.axis(0),
                  .combine = combine_of(call, folds),
                  .is_exclusive = call.code == TILEFLY_OP_EXCLUSIVE_SCAN};
  const DType type = combined_type(call, scan.combine);
  return call.builder->add(
      {.action = scan, .type = type, .shape = call.shape(), .operands = {call.cast(call.operands[0], type)}});
}

}  // namespace tilefly::graph
