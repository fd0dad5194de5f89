#include "api/plans/residence.hpp"

#include <algorithm>
#include <numeric>

#include "api/operations/operations.hpp"
#include "api/placement.hpp"
#include "base/error.hpp"
#include "gpu/caller.hpp"
#include "gpu/memory.hpp"

namespace tilefly::api {
namespace {

BySlot<Location> locations_of(const Arguments& arguments) {
  BySlot<Location> locations{};
  for (std::size_t slot = 0; slot < slot_count; ++slot) {
    const tilefly_array* array = arguments.arrays[slot];
    if (array == nullptr || is_empty(*array) || has_flag(*array, TILEFLY_FIXED)) continue;
    const bool follows_input =
        slot == out_slot && arguments.in_place() && array->memory == TILEFLY_MEMORY_DETECT;
    locations[slot] =
        follows_input ? locations[in_slot] : location_of(name_of(arguments.routine, slot), *array);
  }
  return locations;
}

void check_unmixed(Routine routine, const BySlot<Location>& locations) {
  for (std::size_t slot = 0; slot < out_slot; ++slot) {
    if (locations[slot].name == nullptr || is_scalar(routine, slot)) continue;
    check_same_side(locations[slot], locations[out_slot]);
  }
}

/// Says at a glance that most small calls are small, so that a cached plan's problem is not built again. With
/// fewer elements than this in every array, no call has least_operations_for_gpu.
bool is_plainly_small(const Arguments& arguments) {
  const double few_elements = is_transform(arguments.routine) ? 50000 : 6000;
  return std::ranges::all_of(arguments.arrays, [few_elements](const tilefly_array* array) {
    if (array == nullptr) return true;
    const std::span<const std::int64_t> shape = shape_of(*array);
    return std::accumulate(shape.begin(), shape.end(), 1.0, std::multiplies<>()) < few_elements;
  });
}

PlacementReason reason_for_host_arrays(const Arguments& arguments, const Options& options, int runs) {
  const auto is_table = [](const tilefly_array* array) {
    return array != nullptr && has_flag(*array, TILEFLY_POINTER_TABLE);
  };
  if (std::ranges::any_of(arguments.arrays, is_table)) return PlacementReason::host_tables;
  if (options.backend == Backend::cpu) return PlacementReason::cpu_was_asked_for;
  if (arguments.routine == Routine::copy) return PlacementReason::copy;
  if (options.backend == Backend::gpu)
    return gpu::is_forked() ? PlacementReason::forked : PlacementReason::gpu_was_asked_for;
  if (!options.solver.empty()) return PlacementReason::solver_was_named;
  if (is_plainly_small(arguments)) return PlacementReason::small;
  return choose_backend(work_of(problem_of(arguments).value()), options, runs);
}

}  // namespace

Location location_of(const char* name, const tilefly_array& array) {
  if (array.data == nullptr) {
    if (array.memory == TILEFLY_MEMORY_DETECT) {
      fail(Status::invalid, "{0}.data is NULL, so {0}.memory must say where it will be", name);
    }
    return {.name = name, .on_device = array.memory == TILEFLY_MEMORY_DEVICE};
  }
  const std::optional<int> ordinal = device_of(name, array);
  return {.name = name, .on_device = ordinal.has_value(), .ordinal = ordinal};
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

std::optional<int> device_of(const char* name, const tilefly_array& array) {
  const std::optional<int> ordinal = gpu::device_of(array.data);
  if (array.memory == TILEFLY_MEMORY_DEVICE && !ordinal) {
    gpu::require_gpu();  // That there is no GPU would be the better explanation.
    fail(Status::invalid, "{0}.memory is TILEFLY_MEMORY_DEVICE, but {0}.data is host memory", name);
  }
  if (array.memory == TILEFLY_MEMORY_HOST && ordinal) {
    fail(Status::invalid, "{0}.memory is TILEFLY_MEMORY_HOST, but {0}.data is on GPU {1}", name, *ordinal);
  }
  return ordinal;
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

Residence locate(const Arguments& arguments, const Options& options, int runs) {
  const BySlot<Location> locations = locations_of(arguments);
  const bool crosses =
      arguments.routine == Routine::copy && locations[in_slot].on_device != locations[out_slot].on_device;
  if (!crosses) {
    check_unmixed(arguments.routine, locations);
    if (!locations[out_slot].on_device) {
      return for_host_arrays(reason_for_host_arrays(arguments, options, runs), options);
    }
  }
  Residence residence{
      .target = gpu_target(crosses ? Place::staged : Place::gpu, device_holding(locations, options), options),
      .reason = crosses ? PlacementReason::crossing_copy : PlacementReason::device_arrays};
  for (std::size_t slot = 0; slot < slot_count; ++slot) residence.on_device[slot] = locations[slot].on_device;
  return residence;
}

}  // namespace tilefly::api
