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

void QueuedWork::note(std::uint64_t context_id, CUstream stream, bool always_marks) noexcept {
  if (is_legacy_stream(stream) && !always_marks) {
    is_on_legacy_stream_.store(true, std::memory_order_release);
    return;
  }
  try {
    if (is_capturing(stream)) return;
    const std::scoped_lock lock(mutex_);
    if (std::exchange(context_id_, context_id) != context_id) marks_.clear();
    check(driver().cuEventRecord(event_for(stream), stream), "record an event");
  } catch (const std::exception&) {
    const OutsideCapture outside;
    driver().cuStreamSynchronize(stream);
  }
}

void QueuedWork::observe(std::uint64_t context_id) noexcept {
  const std::scoped_lock lock(mutex_);
  if (context_id_ != context_id) return;
  for (const Mark& mark : marks_) observe_event(mark.event);
}

bool QueuedWork::has_finished(unsigned long long stream_id) {
  const std::unique_lock waiting(waiting_mutex_, std::try_to_lock);
  if (!waiting) return false;
  const std::scoped_lock lock(mutex_);
  const OutsideCapture outside;
  const auto mark = std::ranges::find(marks_, stream_id, &Mark::stream_id);
  return mark == marks_.end() || observe_event(mark->event);
}

void QueuedWork::wait(std::uint64_t context_id) noexcept {
  const std::scoped_lock waiting(waiting_mutex_);
  if (is_on_legacy_stream_.exchange(false)) wait_for_legacy_stream();
  std::vector<Mark> marks;
  {
    const std::scoped_lock lock(mutex_);
    if (context_id_ == context_id) marks.swap(marks_);
  }
  for (const Mark& mark : marks) {
    driver().cuEventSynchronize(mark.event);
    driver().cuEventDestroy(mark.event);
  }
}

/// A new stream takes over an event that has passed, so there are never more than streams that are busy at
/// once.
CUevent QueuedWork::event_for(CUstream stream) {
  const unsigned long long stream_id = id_of(stream);
  auto mark = std::ranges::find(marks_, stream_id, &Mark::stream_id);
  if (mark != marks_.end()) return mark->event;

  const OutsideCapture outside;
  mark = std::ranges::find_if(marks_, observe_event, &Mark::event);
  if (mark != marks_.end()) {
    mark->stream_id = stream_id;
    return mark->event;
  }
  marks_.reserve(marks_.size() + 1);
  CUevent event = nullptr;
  check(driver().cuEventCreate(&event, CU_EVENT_DISABLE_TIMING), "make an event");
  marks_.push_back({.stream_id = stream_id, .event = event});
  return event;
}

}  // namespace tilefly::gpu
