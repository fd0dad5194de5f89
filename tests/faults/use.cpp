#include "faults/use.hpp"

#include <optional>
#include <utility>

#include "base/error.hpp"
#include "cli/harness/image.hpp"

namespace tilefly::test {
namespace {

void perform(Call call, Form form, const void* const* inputs, void* const* outputs, const Caller& caller) {
  for (std::size_t index = 0; index < call.inputs.size(); ++index)
    call.inputs[index].data = const_cast<void*>(inputs[index]);
  call.output.data = outputs[0];
  call.output.flags &= ~TILEFLY_IN_PLACE;
  std::optional<harness::PlacedImage> fixed_filter;
  if (tilefly_array& filter = call.inputs.back(); (filter.flags & TILEFLY_FIXED) != 0) {
    filter.data = fixed_filter.emplace(harness::input_image(call, 1), filter.memory, 0).data();
    if (form == Form::one_call) filter.flags &= ~TILEFLY_FIXED;
  }
  if (form == Form::one_call) {
    caller([&] { return harness::call_publicly(call); });
    return;
  }
  tilefly_plan* plan = nullptr;
  const std::shared_ptr<void> owner(nullptr, [&](void*) { tilefly_plan_destroy(plan); });
  caller([&] { return tilefly_private_plan(&plan, &call, nullptr); });
  caller([&] { return tilefly_run(plan, inputs, outputs, nullptr); });
  caller([&] {
    tilefly_plan_destroy(std::exchange(plan, nullptr));
    return TILEFLY_OK;
  });
}

}  // namespace

std::string fault_in(const std::function<std::string()>& work) {
  try {
    return work();
  } catch (const Error& error) {
    return format("status {}: {}", static_cast<int>(error.status()), error.what());
  }
}

void call_once(const Step& step) { harness::check(step()); }

Use::Use(const std::string& problem) : case_(problem), trial_(case_.call(), {}) {}

std::string Use::fault_of(const Performer& performer, const Caller& caller) const {
  bool is_first = true;
  return fault_in([&] {
    return trial_
        .judge(call(), 0,
               [&](const void* const* inputs, void* const* outputs, const tilefly_launch&) {
                 performer(inputs, outputs, std::exchange(is_first, false) ? caller : call_once);
               })
        .fault;
  });
}

std::string Use::fault(Form form, const Caller& caller) const {
  return fault_of(std::bind_front(perform, call(), form), caller);
}

std::string Use::fault(std::string_view bundle, const Caller& caller) const {
  const auto run = [&](const void* const* inputs, void* const* outputs, const Caller& current) {
    current([&] { return tilefly_run_generated(bundle.data(), bundle.size(), inputs, outputs, nullptr); });
  };
  return fault_of(run, caller);
}

std::string Use::fault(const tilefly_plan& plan) const {
  return fault_in([&] { return trial_.judge(call(), plan).fault; });
}

}  // namespace tilefly::test
