#include "gpu/queued_work.hpp"

#include <algorithm>
#include <utility>

#include "gpu/context.hpp"

namespace tilefly::gpu {
namespace {

/// A blocking stream waits for the legacy one. Using that itself would ruin the capture of any blocking
/// stream.
void wait_for_legacy_stream() {
  CUstream follower = nullptr;
  CUevent event = nullptr;
  const bool has_waited = driver().cuStreamCreate(&follower, CU_STREAM_DEFAULT) == CUDA_SUCCESS &&
                          driver().cuEventCreate(&event, CU_EVENT_DISABLE_TIMING) == CUDA_SUCCESS &&
                          driver().cuEventRecord(event, follower) == CUDA_SUCCESS &&
                          driver().cuEventSynchronize(event) == CUDA_SUCCESS;
  if (event != nullptr) driver().cuEventDestroy(event);
  if (follower != nullptr) driver().cuStreamDestroy(follower);
  // A full GPU has no room for a stream.
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  if (!has_waited && driver().cuStreamIsCapturing(nullptr, &status) == CUDA_SUCCESS)
    driver().cuStreamSynchronize(nullptr);
}

/// False if the event has not passed.
bool observe_event(CUevent event) {
  return driver().cuEventQuery(event) == CUDA_SUCCESS && driver().cuEventSynchronize(event) == CUDA_SUCCESS;
}

}  // namespace

void QueuedWork::note(std::uint64_t context_id, CUstream stream, bool always_records) noexcept {
  if (is_legacy_stream(stream) && !always_records) {
    is_on_legacy_stream_.store(true, std::memory_order_release);
    return;
  }
  try {
    if (is_capturing(stream)) return;
    const std::scoped_lock lock(mutex_);
    if (std::exchange(context_id_, context_id) != context_id) events_.clear();
    check(driver().cuEventRecord(event_for(stream), stream), "record an event");
  } catch (const std::exception&) {
    const OutsideCapture outside;
    driver().cuStreamSynchronize(stream);
  }
}

void QueuedWork::observe(std::uint64_t context_id) noexcept {
  const std::scoped_lock lock(mutex_);
  if (context_id_ != context_id) return;
  for (const StreamEvent& entry : events_) observe_event(entry.event);
}

bool QueuedWork::has_finished(unsigned long long stream_id) {
  const std::unique_lock waiting(waiting_mutex_, std::try_to_lock);
  if (!waiting) return false;
  const std::scoped_lock lock(mutex_);
  const OutsideCapture outside;
  const auto entry = std::ranges::find(events_, stream_id, &StreamEvent::stream_id);
  return entry == events_.end() || observe_event(entry->event);
}

void QueuedWork::wait(std::uint64_t context_id) noexcept {
  const std::scoped_lock waiting(waiting_mutex_);
  if (is_on_legacy_stream_.exchange(false)) wait_for_legacy_stream();
  std::vector<StreamEvent> events;
  {
    const std::scoped_lock lock(mutex_);
    if (context_id_ == context_id) events.swap(events_);
  }
  for (const StreamEvent& entry : events) {
    driver().cuEventSynchronize(entry.event);
    driver().cuEventDestroy(entry.event);
  }
}

/// A new stream takes over an event that has passed, so there are never more than streams that are busy at
/// once.
CUevent QueuedWork::event_for(CUstream stream) {
  const unsigned long long stream_id = id_of(stream);
  auto entry = std::ranges::find(events_, stream_id, &StreamEvent::stream_id);
  if (entry != events_.end()) return entry->event;

  const OutsideCapture outside;
  entry = std::ranges::find_if(events_, observe_event, &StreamEvent::event);
  if (entry != events_.end()) {
    entry->stream_id = stream_id;
    return entry->event;
  }
  events_.reserve(events_.size() + 1);
  CUevent event = nullptr;
  check(driver().cuEventCreate(&event, CU_EVENT_DISABLE_TIMING), "make an event");
  events_.push_back({.stream_id = stream_id, .event = event});
  return event;
}

}  // namespace tilefly::gpu
