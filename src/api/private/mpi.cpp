#include "api/private/mpi.hpp"

#include <algorithm>
#include <cstring>
#include <vector>

#include "api/boundary/guard.hpp"
#include "api/plans/plan.hpp"
#include "base/error.hpp"
#include "gpu/memory.hpp"

namespace tilefly::api {
namespace {

void check_sharing(const Call& call) {
  std::vector<PlannedArray> arrays;
  for (std::size_t index = 0; index < call.array_count(); ++index) {
    if (call.omitted[index] || is_empty(call.array(index))) continue;
    arrays.push_back({.role = roles_of(call)[index],
                      .layout = layout_of(call.array(index)),
                      .index = index,
                      .is_output = index == call.inputs.size(),
                      .in_place = call.in_place()});
  }
  check_new_arrays(arrays, addresses_of(call));
}

/// Notes where the array is. An empty one has a say only by its `memory`.
void add_to_site(LocalSite& site, const char* name, const tilefly_array& array) {
  std::int32_t memory = array.memory;
  if (!is_empty(array)) {
    check_alignment(name, array.data, type_of(array));
    const Location location = location_of(name, array);
    if (location.is_ordinary)
      fail(Status::invalid, "{} is host memory, but must be a device array; move it with tilefly_copy", name);
    const std::optional<int> ordinal = location.ordinal;
    memory = location.on_device ? TILEFLY_MEMORY_DEVICE : TILEFLY_MEMORY_HOST;
    if (ordinal && site.options.device == 0) site.options.device = TILEFLY_DEVICE(*ordinal);
    if (ordinal && site.options.device != TILEFLY_DEVICE(*ordinal)) {
      fail(Status::invalid, "different devices: {} is on GPU {}, but the call has GPU {}; a rank uses one",
           name, *ordinal, site.options.device - 1);
    }
  }
  if (memory == TILEFLY_MEMORY_DETECT) return;
  if (site.memory != TILEFLY_MEMORY_DETECT && site.memory != memory) {
    fail(Status::invalid, "{} is on {}, unlike the array before it; move one with tilefly_copy", name,
         memory == TILEFLY_MEMORY_HOST ? "the host" : "a GPU");
  }
  site.memory = memory;
}

}  // namespace
}  // namespace tilefly::api

using namespace tilefly;

tilefly_status tilefly_private_locate(const LocalArrays* arrays, const tilefly_options* options,
                                      LocalSite* site) {
  return api::guarded(__func__, [&] {
    const auto [first, second, output] = *arrays;
    const Call call = second == nullptr
                          ? api::transform_call({}, first, output)
                          : api::call_of(ProductParameters{}, {nullptr, first, second, nullptr}, output);
    const api::Options checked = api::planning_options(options);
    api::check_arrays(call);
    const std::size_t given = options == nullptr ? 0 : options->size == 0 ? sizeof *options : options->size;
    *site = {};
    if (given != 0) std::memcpy(&site->options, options, std::min(given, sizeof *options));
    site->options.size = sizeof *options;
    site->options.backend = static_cast<std::int32_t>(checked.backend);
    for (std::size_t index = 0; index < call.array_count(); ++index) {
      const bool follows_input =
          index > 0 && call.in_place() && !api::is_empty(*first) && output->memory == TILEFLY_MEMORY_DETECT;
      if (!call.omitted[index] && !follows_input)
        api::add_to_site(*site, api::roles_of(call)[index].name, call.array(index));
    }
    api::check_sharing(call);
  });
}

tilefly_status tilefly_private_read_launch(const tilefly_launch* given, tilefly_launch* launch) {
  return api::guarded(__func__, [&] { *launch = api::read_launch(given); });
}

std::size_t tilefly_private_kept_bytes(const tilefly_plan* plan) {
  // Room for a node's closure, problem and texts.
  constexpr std::size_t node_bytes = 4 << 10;
  return sizeof *plan + (plan->root ? api::kept_bytes(*plan->root, node_bytes) : 0);
}

tilefly_status tilefly_private_choose_device(tilefly_options* options, std::uint64_t* generation) {
  return api::guarded(__func__, [&] {
    const gpu::Device& device = api::read_options(options).open_device();
    options->device = TILEFLY_DEVICE(device.ordinal());
    *generation = device.generation();
  });
}

tilefly_status tilefly_private_check_device(const tilefly_options* options, std::uint64_t generation) {
  return api::guarded(__func__, [&] {
    const api::Options checked = api::read_options(options);
    const gpu::Device& device = checked.open_device();
    const gpu::DeviceScope scope(device);
    if (device.generation() != generation) {
      fail(Status::invalid,
           "GPU {} was reset after the plan was made, or the plan is another CUDA context's; make it again",
           device.ordinal());
    }
    if (gpu::is_capturing(checked.stream))
      fail(Status::unsupported,
           "the stream is being captured, but a run waits for it; end the capture first");
  });
}

tilefly_status tilefly_private_on_device(const std::function<void()>* work, const tilefly_options* options) {
  return api::guarded(__func__, [&] {
    const gpu::DeviceScope scope(api::read_options(options).open_device());
    (*work)();
  });
}

tilefly_status tilefly_private_allocate_pinned(std::shared_ptr<std::byte>* memory, std::size_t bytes,
                                               const tilefly_options* options) {
  return api::guarded(__func__, [&] {
    const gpu::Device& device = api::read_options(options).open_device();
    const gpu::DeviceScope scope(device);
    *memory = gpu::allocate_pinned(device, bytes);
  });
}
