#include "api/plans/residence.hpp"

#include <algorithm>
#include <numeric>

#include "api/operations/operations.hpp"
#include "api/placement.hpp"
#include "base/error.hpp"
#include "base/host_ranges.hpp"
#include "gpu/caller.hpp"
#include "gpu/memory.hpp"

namespace tilefly::api {
namespace {

std::array<Location, most_problem_arrays> locations_of(const Call& call, Roles roles) {
  std::array<Location, most_problem_arrays> locations{};
  for (std::size_t index = 0; index < roles.size(); ++index) {
    const tilefly_array& array = call.array(index);
    if (call.omitted[index] || is_empty(array) || has_flag(array, TILEFLY_FIXED)) continue;
    // Scalars are mostly on the stack, and the driver takes longest over an address that it does not know.
    if (roles[index].is_scalar && array.memory != TILEFLY_MEMORY_DEVICE && is_plainly_on_host(array.data))
      continue;
    const bool follows_input = index > 0 && call.in_place() && array.memory == TILEFLY_MEMORY_DETECT;
    locations[index] = follows_input ? locations[0] : location_of(roles[index].name, array);
  }
  return locations;
}

/// Says at a glance that most small calls are small, so that a cached plan's problem is not built again. With
/// fewer elements than this in every array, no call has least_operations_for_gpu.
bool is_plainly_small(const Call& call) {
  const auto is_small = [few_elements =
                             call.is<TransformParameters>() ? 50000 : 6000](const tilefly_array& array) {
    const std::span<const std::int64_t> shape = shape_of(array);
    return std::accumulate(shape.begin(), shape.end(), 1.0, std::multiplies<>()) < few_elements;
  };
  return is_small(call.output) && std::ranges::all_of(call.inputs, is_small);
}

PlacementReason reason_for_host_arrays(const Call& call, const Options& options, int runs) {
  const auto is_table = [](const tilefly_array& array) { return has_flag(array, TILEFLY_POINTER_TABLE); };
  if (is_table(call.output) || std::ranges::any_of(call.inputs, is_table))
    return PlacementReason::host_tables;
  if (call.is<CopyParameters>() && options.backend != Backend::cpu) return PlacementReason::copy;
  if (const std::optional<PlacementReason> asked = backend_asked_for(options)) return *asked;
  if (!options.solver.empty()) return PlacementReason::solver_was_named;
  if (is_plainly_small(call)) return PlacementReason::small;
  return choose_backend(work_of(problem_of(call).value()), options, runs);
}

}  // namespace

Location location_of(const char* name, const tilefly_array& array) {
  if (array.data == nullptr) {
    if (array.memory == TILEFLY_MEMORY_DETECT) {
      fail(Status::invalid, "{0}.data is NULL, so {0}.memory must say where it will be", name);
    }
    return {.name = name, .on_device = array.memory == TILEFLY_MEMORY_DEVICE};
  }
  const std::optional<int> ordinal = gpu::device_of(array.data);
  const bool is_ordinary = array.memory == TILEFLY_MEMORY_DEVICE && !ordinal;
  if (is_ordinary && !gpu::can_use_host_memory()) {
    fail(Status::invalid, "{0}.memory is TILEFLY_MEMORY_DEVICE, but {0}.data is host memory", name);
  }
  if (array.memory == TILEFLY_MEMORY_HOST && ordinal) {
    fail(Status::invalid, "{0}.memory is TILEFLY_MEMORY_HOST, but {0}.data is on GPU {1}", name, *ordinal);
  }
  return {.name = name, .on_device = ordinal || is_ordinary, .ordinal = ordinal, .is_ordinary = is_ordinary};
}

void check_same_side(const Location& input, const Location& output) {
  if (input.on_device == output.on_device) return;
  const auto side = [](const Location& array) { return array.on_device ? "a GPU" : "the host"; };
  fail(Status::invalid, "{} is on {} but {} is on {}; move one with tilefly_copy", input.name, side(input),
       output.name, side(output));
}

const gpu::Device& device_holding(std::span<const Location> locations, Options options) {
  const char* witness = "options.device";
  for (const Location& array : locations) {
    if (!array.ordinal || array.ordinal == options.device) continue;
    if (options.device) {
      fail(Status::invalid, "different devices: {} is on GPU {}, but {} has GPU {}; a call uses one",
           array.name, *array.ordinal, witness, *options.device);
    }
    options.device = array.ordinal;
    witness = array.name;
  }
  return options.open_device();
}

Target gpu_target(Place place, const gpu::Device& device, const Options& options) {
  return {.place = place,
          .device = &device,
          .accuracy = options.accuracy,
          .threads = options.threads,
          .max_workspace_bytes = options.max_device_bytes};
}

std::optional<PlacementReason> backend_asked_for(const Options& options) {
  if (options.backend == Backend::automatic) return std::nullopt;
  if (options.backend == Backend::cpu) return PlacementReason::cpu_was_asked_for;
  return gpu::is_forked() ? PlacementReason::forked : PlacementReason::gpu_was_asked_for;
}

Residence on_cpu(const Options& options, PlacementReason reason) {
  return {.target = {.place = Place::cpu, .accuracy = options.accuracy, .threads = options.threads},
          .reason = reason};
}

Residence for_host_arrays(PlacementReason reason, const Options& options) {
  if (reason != PlacementReason::gpu_was_asked_for && reason != PlacementReason::gpu_is_faster)
    return on_cpu(options, reason);
  return {.target = gpu_target(Place::staged, options.open_device(), options), .reason = reason};
}

Residence locate(const Call& call, const Options& options, int runs) {
  const Roles roles = roles_of(call);
  const std::array<Location, most_problem_arrays> locations = locations_of(call, roles);
  const Location& output = locations[call.inputs.size()];
  const bool crosses = call.is<CopyParameters>() && locations[0].on_device != output.on_device;
  if (!crosses) {
    for (std::size_t index = 0; index < call.inputs.size(); ++index) {
      if (locations[index].name != nullptr && !roles[index].is_scalar)
        check_same_side(locations[index], output);
    }
    if (!output.on_device) return for_host_arrays(reason_for_host_arrays(call, options, runs), options);
  }
  Residence residence{
      .target = gpu_target(crosses ? Place::staged : Place::gpu, device_holding(locations, options), options),
      .reason = crosses ? PlacementReason::crossing_copy : PlacementReason::device_arrays,
      .has_ordinary_memory = std::ranges::any_of(locations, &Location::is_ordinary)};
  std::ranges::transform(locations, residence.on_device.begin(), &Location::on_device);
  return residence;
}

}  // namespace tilefly::api
