// Where a call's arrays are, and so where it computes.
#pragma once

#include "api/arguments.hpp"
#include "api/options.hpp"
#include "planner/solver.hpp"

namespace tilefly::api {

struct Residence {
  Target target{};  ///< Place::staged also for a copy between host and device.
  /// False for the scalars of host arrays, which are fetched from wherever they are at each run.
  BySlot<bool> on_device{};
  const char* grounds = "";  ///< For the log.
};

/// Starts CUDA only if the call needs a GPU. The output is not empty.
Residence locate(const Arguments& arguments, const Options& options);

}  // namespace tilefly::api
