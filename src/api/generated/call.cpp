#include "api/generated/call.hpp"

#include "problem/call_forms.hpp"

namespace tilefly::api {
namespace {

/// The environment must not make a run ask for other kernels than were compiled.
Options options_of(const Call& call) {
  tilefly_options options = call.options;
  options.effort = TILEFLY_EFFORT_ESTIMATE;
  if (options.accuracy == 0) options.accuracy = TILEFLY_ACCURACY_FULL;
  return read_options(&options);
}

}  // namespace

GeneratedCall::GeneratedCall(std::string_view text) : call_(parse_call(text)), options_(options_of(call_)) {
  call_ = without_operands(call_).value_or(call_);
  for (tilefly_array& input : call_.inputs) input.flags &= ~std::uint32_t{TILEFLY_FIXED};
  check_arrays(call_);
}

Request GeneratedCall::request_on(const gpu::Device& device) const {
  return request_for(call_, options_, residence_on(device, call_, options_));
}

std::unique_ptr<tilefly_plan> GeneratedCall::plan_on(const gpu::Device& device, const Script& script) const {
  Options options = options_;
  options.script = &script;
  return make_plan(call_, options, residence_on(device, call_, options_));
}

std::unique_ptr<tilefly_plan> GeneratedCall::plan_on_cpu(PlacementReason reason) const {
  return make_plan(call_, options_, on_cpu(options_, reason));
}

Residence residence_on(const gpu::Device& device, const Call& call, const Options& options) {
  Residence residence{.target = gpu_target(Place::gpu, device, options)};
  for (std::size_t index = 0; index < call.array_count(); ++index) {
    residence.on_device.at(index) =
        !roles_of(call)[index].is_scalar || call.array(index).memory == TILEFLY_MEMORY_DEVICE;
  }
  return residence;
}

}  // namespace tilefly::api
