// Nodes whose elements each come from the same element of their operands, or from their index.
#include <algorithm>

#include "problem/graph/builder_rules.hpp"

namespace tilefly::graph {
namespace {

DType result_type(Form form, DType type) {
  switch (form) {
    case Form::part: return real_of(type);
    case Form::test:
    case Form::comparison: return DType::boolean;
    case Form::pair: return complex_of(type);
    default: return type;
  }
}

/// Casts come before broadcasts, where they have fewer elements.
NodeId add_apply(const Call& call, Operation operation, DType type, std::vector<NodeId> operands) {
  Shape shape;
  for (const NodeId operand : operands) shape = common_shape(shape, (*call.builder)[operand].shape);
  for (NodeId& operand : operands) operand = call.broadcast(operand, shape);
  return call.builder->add({.action = Apply{operation},
                            .type = result_type(signature_of(operation).form, type),
                            .shape = shape,
                            .operands = std::move(operands)});
}

NodeId make_unary(const Call& call, const Signature& signature) {
  call.expect(1, 0, "(x;)");
  require(signature.kinds, call.type());
  const bool is_for_complex =
      signature.operation == Operation::conjugate || signature.operation == Operation::real;
  if (is_for_complex && !is_complex(call.type())) return call.operands[0];
  return add_apply(call, signature.operation, call.type(), {call.operands[0]});
}

NodeId make_binary(const Call& call, const Signature& signature) {
  call.expect(2, 0, "(a, b;)");
  const DType type = common_type(call.type(0), call.type(1));
  require(signature.kinds, type);
  NodeId first = call.operands[0];
  NodeId second = call.operands[1];
  const bool multiplies = signature.operation == Operation::multiply;
  const bool is_by_real = is_complex(call.type(0)) != is_complex(call.type(1)) &&
                          (multiplies || (signature.operation == Operation::divide && call.type(0) == type));
  if (!is_by_real) {
    return add_apply(call, signature.operation, type, {call.cast(first, type), call.cast(second, type)});
  }
  if (call.type(0) != type) std::swap(first, second);
  return add_apply(call, multiplies ? Operation::multiply_by_real : Operation::divide_by_real, type,
                   {first, call.cast(second, real_of(type))});
}

NodeId make_choice(const Call& call) {
  call.expect(3, 0, "(condition, a, b;)");
  if (call.type(0) != DType::boolean) {
    refuse("the condition must be bool, not {}; compare it with 0", name_of(call.type(0)));
  }
  const DType type = common_type(call.type(1), call.type(2));
  return add_apply(call, Operation::select, type,
                   {call.operands[0], call.cast(call.operands[1], type), call.cast(call.operands[2], type)});
}

}  // namespace

NodeId make_elementwise(const Call& call) {
  const Signature& signature = *std::ranges::find(signatures, call.code, &Signature::code);
  switch (signature.form) {
    case Form::unary:
    case Form::part:
    case Form::test: return make_unary(call, signature);
    case Form::choice: return make_choice(call);
    default: return make_binary(call, signature);
  }
}

NodeId make_cast(const Call& call) {
  call.expect(1, 1, "(x; dtype)");
  const DType type = node_type("dtype", call.parameters[0]);
  if (is_complex(call.type()) && !is_complex(type) && type != DType::boolean) {
    refuse("a cast to {} would drop the imaginary part; take the real part or the absolute value first",
           name_of(type));
  }
  return call.cast(call.operands[0], type);
}

NodeId make_index(const Call& call) {
  call.expect(0, 2, "(; dtype, length)");
  const DType type = node_type("dtype", call.parameters[0]);
  require(numbers, type);
  return call.builder->add({.action = Iota{}, .type = type, .shape = {call.parameters[1]}});
}

}  // namespace tilefly::graph
