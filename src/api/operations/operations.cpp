#include "api/operations/operations.hpp"

#include <utility>
#include <variant>

#include "base/error.hpp"

namespace tilefly::api {

Roles roles_of(const Call& call) {
  return std::visit([](const auto& parameters) { return roles_of(parameters); }, call.parameters);
}

std::optional<Problem> problem_of(const Call& call) {
  return std::visit([&](const auto& parameters) { return problem_of(call, parameters); }, call.parameters);
}

Operand operand_along(const Call& call, std::size_t index, std::span<const std::size_t> axes) {
  if (call.operands.empty()) return {};
  Operand operand = call.operands[index];
  if (operand.valid.empty()) return operand;
  operand.valid.clear();
  for (const std::size_t axis : axes) operand.valid.push_back(call.operands[index].valid[axis]);
  return operand;
}

Call call_of(Parameters parameters, std::initializer_list<const tilefly_array*> inputs,
             const tilefly_array* output) {
  Call call;
  call.parameters = std::move(parameters);
  call.inputs.resize(inputs.size());
  std::size_t index = 0;
  const auto take = [&](const tilefly_array* given, tilefly_array& view) {
    call.omitted[index++] = given == nullptr;
    if (given != nullptr) view = *given;
  };
  for (const tilefly_array* input : inputs) take(input, call.inputs[index]);
  take(output, call.output);
  return call;
}

void check_arrays(const Call& call) {
  const Roles roles = roles_of(call);
  for (std::size_t index = 0; index < roles.size(); ++index) {
    const Role& role = roles[index];
    if (!call.omitted[index]) {
      check_array(role.name, call.array(index), role.flags);
      if (call.is<CopyParameters>()) continue;
      refuse_exact(role.name, call.array(index));
      if (!call.is<TransformParameters>()) refuse_narrow(role.name, call.array(index));
    } else if (!role.is_scalar) {
      fail(Status::invalid, "{} is NULL; pass the address of a tilefly_array", role.name);
    }
  }
  if (has_flag(call.output, TILEFLY_IN_PLACE) && !call.in_place()) {
    fail(Status::invalid, "out has TILEFLY_IN_PLACE, but its data is neither NULL nor in's");
  }
}

}  // namespace tilefly::api
