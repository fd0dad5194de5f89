// Streams, and the events that mark and time them.
#include "base/error.hpp"
#include "gpu/caller.hpp"
#include "gpu/context.hpp"
#include "gpu/device.hpp"
#include "gpu/timer.hpp"

namespace tilefly::gpu {
namespace {

CUevent event_of(void* handle) { return static_cast<CUevent>(handle); }

std::shared_ptr<void> create_event(const Device& device, unsigned flags = CU_EVENT_DEFAULT) {
  CUevent event = nullptr;
  check(driver().cuEventCreate(&event, flags), "make an event");
  return own(device, event, [](void* owned) { driver().cuEventDestroy(event_of(owned)); }, Release::at_once);
}

void record_on(const std::shared_ptr<void>& event, Stream stream) {
  check(driver().cuEventRecord(event_of(event.get()), handle_of(stream)), "record an event");
}

}  // namespace

void synchronize(Stream stream) {
  const OutsideCapture outside;
  check(driver().cuStreamSynchronize(handle_of(stream)), "finish the stream's work");
}

bool is_capturing(Stream stream) {
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  const CUresult result = driver().cuStreamIsCapturing(handle_of(stream), &status);
  // The legacy default stream, while a stream that it would wait for is captured.
  if (result == CUDA_ERROR_STREAM_CAPTURE_IMPLICIT) return true;
  check(result, "use the stream");
  return status != CU_STREAM_CAPTURE_STATUS_NONE;
}

unsigned long long id_of(Stream stream) {
  unsigned long long id = 0;
  check(driver().cuStreamGetId(handle_of(stream), &id), "identify the stream");
  return id;
}

bool may_be_captured(Stream stream) {
  return stream == CU_STREAM_PER_THREAD || (!is_legacy_stream(stream) && is_capturing(stream));
}

void wait_for_caller(Stream stream) {
  if (!driver_is_loaded() || why_no_gpu()) return;
  const Device* device = device_of_stream(stream);
  // The runtime would give this thread a primary context.
  if (device == nullptr) device = active_primary_device();
  if (device == nullptr) return;
  const DeviceScope scope(*device);
  if (!is_capturing(stream)) {
    synchronize(stream);
  } else if (!is_legacy_stream(stream)) {
    // The legacy stream is never captured itself, and waiting for it would ruin another's capture.
    fail(Status::unsupported, "work on host arrays cannot be captured in a graph");
  }
}

OwnedStream create_stream(const Device& device) {
  CUstream stream = nullptr;
  check(driver().cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING), "make a stream");
  return own(
      device, stream, [](void* owned) { driver().cuStreamDestroy(handle_of(owned)); }, Release::at_once);
}

Event::Event(const Device& device) : handle_(create_event(device, CU_EVENT_DISABLE_TIMING)) {}

void Event::record(Stream stream) { record_on(handle_, stream); }

void Event::wait() const {
  const OutsideCapture outside;
  check(driver().cuEventSynchronize(event_of(handle_.get())), "finish the queued work");
}

Timer::Timer(const Device& device) : start_(create_event(device)), stop_(create_event(device)) {}

void Timer::start(Stream stream) { record_on(start_, stream); }
void Timer::stop(Stream stream) { record_on(stop_, stream); }

double Timer::seconds() const {
  const OutsideCapture outside;
  check(driver().cuEventSynchronize(event_of(stop_.get())), "finish the timed work");
  float milliseconds = 0;
  check(driver().cuEventElapsedTime(&milliseconds, event_of(start_.get()), event_of(stop_.get())),
        "read the timer");
  return 1e-3 * milliseconds;
}

}  // namespace tilefly::gpu
