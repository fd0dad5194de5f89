// Where a call's arrays are, and so where it computes.
#pragma once

#include <array>
#include <optional>
#include <span>

#include "api/boundary/options.hpp"
#include "planner/solver.hpp"
#include "problem/call.hpp"
#include "problem/host_work.hpp"

namespace tilefly::api {

struct Residence {
  Target target{};  ///< Place::staged also for a copy between host and device.
  /// For each of a call's arrays. False for the scalars of host arrays, which are fetched from wherever they
  /// are at each run.
  std::array<bool, most_problem_arrays> on_device{};
  PlacementReason reason = PlacementReason::device_arrays;
  bool has_ordinary_memory = false;  ///< See Location::is_ordinary.
};

struct Location {
  const char* name = nullptr;  ///< Null if the array has no memory of its own.
  bool on_device = false;
  std::optional<int> ordinal{};  ///< Unknown while the data is NULL, or is ordinary memory.
  bool is_ordinary = false;      ///< Host memory that the caller has marked as a device array.
};

/// Throws invalid if the array's `memory` is wrong, or is needed and says nothing.
Location location_of(const char* name, const tilefly_array& array);

/// Throws invalid if one is on the host and the other on a GPU.
void check_same_side(const Location& input, const Location& output);

/// Throws invalid unless the arrays and the options agree on one GPU. Starts CUDA.
const gpu::Device& device_holding(std::span<const Location> locations, Options options);

Target gpu_target(Place place, const gpu::Device& device, const Options& options);

/// The same call's residence on the CPU, for host arrays.
Residence on_cpu(const Options& options, PlacementReason reason);

/// Nothing if the options leave the choice to the automatic back end.
std::optional<PlacementReason> backend_asked_for(const Options& options);

/// The CPU or a staging GPU, whichever the reason is for.
Residence for_host_arrays(PlacementReason reason, const Options& options);

/// Starts CUDA only if the call needs a GPU. The output is not empty. The automatic back end expects the
/// work to be done `runs` times.
Residence locate(const Call& call, const Options& options, int runs);

}  // namespace tilefly::api
