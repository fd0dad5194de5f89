// The C boundary, which no exception crosses.
#pragma once

#include <tilefly/tilefly.h>

#include "gpu/trace.hpp"

namespace tilefly::api {

/// Turns the exception being handled into this thread's last error, and returns its status.
tilefly_status report_failure(const char* function) noexcept;

/// Does the work of the API function named `function`, as a range on a profiler's timeline.
template <class Work>
tilefly_status guarded(const char* function, const Work& work) noexcept {
  try {
    const gpu::TraceRange range(function);
    work();
    return TILEFLY_OK;
  } catch (...) {
    return report_failure(function);
  }
}

}  // namespace tilefly::api
