// Where a call's arrays are, and so where it computes.
#pragma once

#include "api/boundary/arguments.hpp"
#include "api/boundary/options.hpp"
#include "planner/solver.hpp"
#include "problem/host_work.hpp"

namespace tilefly::api {

struct Residence {
  Target target{};  ///< Place::staged also for a copy between host and device.
  /// False for the scalars of host arrays, which are fetched from wherever they are at each run.
  BySlot<bool> on_device{};
  PlacementReason reason = PlacementReason::device_arrays;
};

struct Location {
  const char* name = nullptr;  ///< Null if the array has no memory of its own.
  bool on_device = false;
  std::optional<int> ordinal{};  ///< Unknown while the data is NULL.
};

Location location_of(const char* name, const tilefly_array& array);

/// Throws invalid if one is on the host and the other on a GPU.
void check_same_side(const Location& input, const Location& output);

/// Throws invalid unless the arrays and the options agree on one GPU. Starts CUDA.
const gpu::Device& device_holding(std::span<const Location> locations, Options options);

/// The ordinal of the GPU that holds an array's data, which is not null. Throws invalid if its `memory` is
/// wrong.
std::optional<int> device_of(const char* name, const tilefly_array& array);

Target gpu_target(Place place, const gpu::Device& device, const Options& options);

/// The same call's residence on the CPU, for host arrays.
Residence on_cpu(const Options& options, PlacementReason reason);

/// The CPU or a staging GPU, whichever the grounds are for.
Residence for_host_arrays(PlacementReason reason, const Options& options);

/// Starts CUDA only if the call needs a GPU. The output is not empty. The automatic back end expects the
/// work to be done `runs` times.
Residence locate(const Arguments& arguments, const Options& options, int runs);

}  // namespace tilefly::api
