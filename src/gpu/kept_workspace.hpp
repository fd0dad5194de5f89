// Workspace that stays allocated between runs. Borrowing from the stream-ordered pool and giving back takes
// the host about as long as launching a kernel, which doubles the cost of a small call.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>

#include "gpu/memory.hpp"
#include "gpu/timer.hpp"

namespace tilefly::gpu {

/// One block that serves one stream at a time. The stream's order keeps its runs apart, and another stream
/// takes the block over once those have finished. It may be dropped whenever a Buffer may.
class KeptWorkspace {
 public:
  /// The context's block for this size, which all its holders share. Null if it would be large or over
  /// `limit`, or if the GPU is full. Needs a DeviceScope.
  static std::shared_ptr<KeptWorkspace> of(const Device& device, std::size_t bytes, std::size_t limit);

  KeptWorkspace(const Device& device, std::size_t bytes)
      : memory_(allocate(device, bytes)), last_run_(device) {}

  /// Calls `queue` with the block, unless that is in use elsewhere or the stream is being captured, and says
  /// whether it did. It never waits. Needs a RunScope.
  bool lend(Stream stream, const std::function<void(std::byte*)>& queue);

 private:
  Buffer memory_;
  std::mutex mutex_;  ///< Held while a run is being queued, since two threads may use one stream.
  std::optional<unsigned long long> stream_id_;
  Event last_run_;
  bool is_recorded_ = true;  ///< False after a run that failed part of the way, until the stream's next.
};

}  // namespace tilefly::gpu
