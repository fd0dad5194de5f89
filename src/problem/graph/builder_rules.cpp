#include "problem/graph/builder_rules.hpp"

#include <tilefly/graph.h>

#include <algorithm>
#include <limits>

#include "problem/conventions.hpp"
#include "problem/graph/node_text.hpp"

namespace tilefly::graph {
namespace {

Kinds kind_of(DType type) {
  if (type == DType::boolean) return truths;
  if (is_integer(type)) return integers;
  return is_complex(type) ? complexes : reals;
}

std::string list_text(const std::vector<std::string>& items, std::string_view last_separator) {
  std::string text;
  for (std::size_t index = 0; index < items.size(); ++index) {
    if (index > 0) text += index + 1 == items.size() ? last_separator : ", ";
    text += items[index];
  }
  return text;
}

/// Whether a value is cast from one type to the other without being asked.
bool widens(DType from, DType to) {
  return from == to || from == DType::boolean || (from == DType::i32 && to == DType::i64) ||
         from == real_of(to);
}

template <class Real>
NodeId identity_in(Builder& builder, Combine combine, DType type) {
  using Limits = std::numeric_limits<Real>;
  std::array<Real, 2> parts{};
  if (combine == Combine::product) parts[0] = 1;
  if (combine == Combine::minimum) parts[0] = Limits::has_infinity ? Limits::infinity() : Limits::max();
  if (combine == Combine::maximum) parts[0] = Limits::has_infinity ? -Limits::infinity() : Limits::lowest();
  return builder.constant(type, parts.data());
}

NodeId identity_of(Builder& builder, Combine combine, DType type) {
  switch (real_of(type)) {
    case DType::f32: return identity_in<float>(builder, combine, type);
    case DType::f64: return identity_in<double>(builder, combine, type);
    case DType::i32: return identity_in<std::int32_t>(builder, combine, type);
    case DType::i64: return identity_in<std::int64_t>(builder, combine, type);
    default: return identity_in<std::uint8_t>(builder, combine, type);
  }
}

}  // namespace

std::string Call::describe() const {
  std::vector<std::string> items;
  for (const NodeId operand : operands) items.push_back(builder->describe(operand));
  return format("{}{}{}", name, items.empty() ? "" : " of ", list_text(items, " and "));
}

void Call::expect(std::size_t operand_count, std::size_t parameter_count, std::string_view form) const {
  if (operands.size() != operand_count) {
    refuse("operand_count is {}, but must be {}, for {}", operands.size(), operand_count, form);
  }
  if (parameters.size() != parameter_count) {
    refuse("parameter_count is {}, but must be {}, for {}", parameters.size(), parameter_count, form);
  }
}

std::size_t Call::axis(std::size_t parameter) const {
  const std::int64_t axis = parameters[parameter];
  const auto count = static_cast<std::int64_t>(rank());
  if (count == 0) refuse("a scalar has no axis; reshape it first");
  if (axis < -count || axis >= count) refuse("axis is {}; it must be from {} to {}", axis, -count, count - 1);
  return static_cast<std::size_t>(axis < 0 ? axis + count : axis);
}

std::uint32_t Call::axes(std::size_t parameter) const {
  const std::int64_t axes = parameters[parameter];
  if (axes < 0 || axes > std::int64_t{TILEFLY_ALL_AXES}) {
    refuse("axes is {}; use TILEFLY_AXIS values joined with |, TILEFLY_LAST_AXIS or TILEFLY_ALL_AXES", axes);
  }
  return static_cast<std::uint32_t>(axes);
}

NodeId Call::cast(NodeId id, DType type) const {
  const Node& node = (*builder)[id];
  if (node.type == type) return id;
  return builder->add({.action = Cast{}, .type = type, .shape = node.shape, .operands = {id}});
}

NodeId Call::broadcast(NodeId id, const Shape& shape) const {
  const Node& node = (*builder)[id];
  if (node.shape == shape) return id;
  const auto stretches = [](std::int64_t from, std::int64_t to) { return from == to || from == 1; };
  if (node.shape.size() > shape.size() ||
      !std::equal(node.shape.rbegin(), node.shape.rend(), shape.rbegin(), stretches)) {
    refuse("{} does not broadcast to {}; from the last axis on, each length must be equal to that or 1",
           shape_text(node.shape), shape_text(shape));
  }
  return builder->add({.action = Broadcast{}, .type = node.type, .shape = shape, .operands = {id}});
}

NodeId Call::reshape(NodeId id, const Shape& shape) const {
  const Node& node = (*builder)[id];
  if (node.shape == shape) return id;
  if (node.is<Reshape>()) return reshape(node.operands.front(), shape);
  return builder->add({.action = Reshape{}, .type = node.type, .shape = shape, .operands = {id}});
}

NodeId Call::widen(NodeId id, DType type, std::string_view role) const {
  const DType own = (*builder)[id].type;
  if (!widens(own, type)) refuse("{} must be {}, not {}; cast it", role, name_of(type), name_of(own));
  return cast(id, type);
}

NodeId Call::identity(Combine combine, DType type, const Shape& shape) const {
  return broadcast(identity_of(*builder, combine, type), shape);
}

void check_size(DType type, const Shape& shape) {
  if (shape.size() > TILEFLY_MAX_RANK) {
    refuse("the result would have rank {}, and {} is the most; merge some axes with a reshape", shape.size(),
           TILEFLY_MAX_RANK);
  }
  // As in NumPy, a length of 0 does not excuse the others. So no product of lengths overflows.
  auto bytes = static_cast<double>(size_of(type));
  for (const std::int64_t length : shape) {
    if (length < 0) refuse("a length is {}, but cannot be negative", length);
    bytes *= static_cast<double>(std::max<std::int64_t>(length, 1));
  }
  if (bytes > max_array_bytes) {
    refuse("sizes overflow: {} would take more than 2^56 bytes", type_text(type, shape));
  }
}

void require(Kinds kinds, DType type) {
  if ((kinds & kind_of(type)) != 0) return;
  std::vector<std::string> names;
  for (const DType allowed :
       {DType::boolean, DType::i32, DType::i64, DType::f32, DType::f64, DType::c64, DType::c128}) {
    if ((kinds & kind_of(allowed)) != 0) names.emplace_back(name_of(allowed));
  }
  refuse("it takes {}, not {}; {} first", list_text(names, " or "), name_of(type),
         is_complex(type) ? "take a real part or an absolute value" : "cast to one of those");
}

DType common_type(DType first, DType second) {
  if (widens(first, second)) return second;
  if (widens(second, first)) return first;
  refuse("{} and {} do not mix; cast one of them", name_of(first), name_of(second));
}

Shape common_shape(const Shape& first, const Shape& second) {
  const std::size_t rank = std::max(first.size(), second.size());
  Shape shape(rank);
  for (std::size_t back = 1; back <= rank; ++back) {
    const std::int64_t one = back <= first.size() ? first[first.size() - back] : 1;
    const std::int64_t other = back <= second.size() ? second[second.size() - back] : 1;
    if (one != other && one != 1 && other != 1) {
      refuse("the lengths {} and {} do not broadcast; from the last axis on, two must be equal or one be 1",
             one, other);
    }
    shape[rank - back] = one == 1 ? other : one;
  }
  return shape;
}

}  // namespace tilefly::graph
