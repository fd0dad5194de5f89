// How far our work in a context has got. For this folder alone.
#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <vector>

#include "gpu/driver.hpp"

namespace tilefly::gpu {

/// A plan may be destroyed while its runs are queued, and CUDA does not promise that freeing memory or
/// unloading a module waits for them. Waiting for the whole context would ruin any thread's capture, and by
/// then the program may have destroyed the streams. So each run leaves an event on its stream, for 0.2
/// microseconds. The legacy stream needs none, since it is never destroyed.
///
/// Its functions need the context to be current, and take its id: events go with their context.
class QueuedWork {
 public:
  /// Notes what is on the stream by now. What a graph captures is not queued.
  /// `always_records` leaves an event on the legacy stream too.
  void note(std::uint64_t context_id, CUstream stream, bool always_records) noexcept;

  /// Synchronizes with the events that have passed, and waits for no other. Only then does the driver count
  /// the stream-ordered frees before them as done.
  void observe(std::uint64_t context_id) noexcept;

  /// Whether all that was noted on a stream other than the legacy one is known to be done. It never waits.
  bool has_finished(unsigned long long stream_id);

  /// Waits for all that was noted.
  void wait(std::uint64_t context_id) noexcept;

 private:
  struct StreamEvent {
    unsigned long long stream_id;
    CUevent event;
  };

  CUevent event_for(CUstream stream);

  std::mutex waiting_mutex_;  ///< Held by a thread that has taken the events away, until they have passed.
  std::atomic<bool> is_on_legacy_stream_ = false;
  std::mutex mutex_;
  std::uint64_t context_id_ = 0;
  std::vector<StreamEvent> events_;
};

}  // namespace tilefly::gpu
