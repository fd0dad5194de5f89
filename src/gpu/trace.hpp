// Ranges on a profiler's timeline.
#pragma once

namespace tilefly::gpu {

/// An NVTX range for this object's lifetime. It costs next to nothing unless a profiler is attached, never
/// starts CUDA, and does nothing in a build without NVTX's headers.
class TraceRange {
 public:
  explicit TraceRange(const char* name);
  ~TraceRange();
  TraceRange(const TraceRange&) = delete;
  TraceRange& operator=(const TraceRange&) = delete;
};

}  // namespace tilefly::gpu
