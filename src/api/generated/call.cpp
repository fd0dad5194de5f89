#include "api/generated/call.hpp"

#include "api/operations/operations.hpp"
#include "api/private/arguments.hpp"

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
  for (tilefly_array& input : call_.inputs) input.flags &= ~std::uint32_t{TILEFLY_FIXED};
  check_arrays(arguments_of(call_));
}

Request GeneratedCall::request_on(const gpu::Device& device) const {
  const Arguments arguments = arguments_of(call_);
  return request_from(problem_of(arguments).value(), arguments, options_,
                      residence_on(device, call_, options_));
}

std::unique_ptr<tilefly_plan> GeneratedCall::plan_on(const gpu::Device& device, const Script& script) const {
  Arguments arguments = arguments_of(call_);
  arguments.script = &script;
  return make_plan(arguments, options_, residence_on(device, call_, options_));
}

std::unique_ptr<tilefly_plan> GeneratedCall::plan_on_cpu(PlacementReason reason) const {
  return make_plan(arguments_of(call_), options_, on_cpu(options_, reason));
}

Residence residence_on(const gpu::Device& device, const Call& call, const Options& options) {
  Residence residence{.target = gpu_target(Place::gpu, device, options)};
  residence.on_device[out_slot] = true;
  for (std::size_t slot = 0; slot < call.inputs.size(); ++slot) {
    residence.on_device.at(slot) =
        !is_scalar(routine_of(call), slot) || call.inputs[slot].memory == TILEFLY_MEMORY_DEVICE;
  }
  return residence;
}

}  // namespace tilefly::api
