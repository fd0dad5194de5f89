// What the parts of the stand-in's driver share. Work is done when it is queued, unless it is captured.
#pragma once

#pragma GCC visibility push(default)
#include <cuda.h>
#pragma GCC visibility pop

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>

// NOLINTBEGIN(readability-identifier-naming): the names that cuda.h gives its handles.

/// A device and its primary context in one.
struct CUctx_st {
  int ordinal = 0;
  const char* name = nullptr;
  std::map<CUdevice_attribute, int> attributes;
  unsigned long long id = 0;  ///< 0 before the first retain and after a reset.
};

// NOLINTEND(readability-identifier-naming)

namespace tilefly::standin {

/// Makes the driver function under way return `result`.
inline void require(bool condition, CUresult result) {
  if (!condition)
    throw result;  // NOLINT(bugprone-std-exception-baseclass, misc-throw-by-value-catch-by-reference)
}

/// Runs the body of a driver function, one at a time, if CUDA has been started in this very process.
CUresult call(const std::function<void()>& body);

/// The thread's, which must exist and not have been reset.
CUctx_st& current_context();

/// For calls that CUDA forbids during a capture, unless the thread is in the relaxed mode.
void forbid_during_capture();

/// Does the work now, or adds it to the graph that the stream is capturing.
void enqueue(CUstream stream, const std::function<void()>& work);

bool is_captured(CUstream stream);

/// What a reset does to a context's memory.
void free_memory_of(unsigned long long context_id);

}  // namespace tilefly::standin
