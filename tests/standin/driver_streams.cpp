// The stand-in's streams, events and graphs. Every capture follows the rules of the default, global mode.
#include <chrono>
#include <memory>
#include <utility>
#include <vector>

#include "base/fork_safe.hpp"
#include "standin/driver_state.hpp"

struct CUgraph_st {
  std::vector<std::function<void()>> work;
};

struct CUgraphExec_st : CUgraph_st {};

struct CUstream_st {
  unsigned long long context_id = 0;
  bool waits_for_legacy = false;
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  CUgraph_st graph{};
};

struct CUevent_st {
  std::chrono::steady_clock::time_point time;
};

namespace tilefly::standin {
namespace {

using Streams = std::map<CUstream, std::unique_ptr<CUstream_st>>;

thread_local CUstreamCaptureMode capture_mode = CU_STREAM_CAPTURE_MODE_GLOBAL;

bool is_default(CUstream stream) {
  return stream == nullptr || stream == CU_STREAM_LEGACY || stream == CU_STREAM_PER_THREAD;
}

CUstream_st& checked(CUstream stream) {
  require(immortal<Streams>().contains(stream) && stream->context_id == current_context().id,
          CUDA_ERROR_INVALID_HANDLE);
  return *stream;
}

std::vector<CUstream> captures(bool only_blocking) {
  std::vector<CUstream> found;
  for (const auto& [stream, owner] : immortal<Streams>()) {
    if (stream->status == CU_STREAM_CAPTURE_STATUS_NONE) continue;
    if (stream->waits_for_legacy || !only_blocking) found.push_back(stream);
  }
  return found;
}

void ruin(const std::vector<CUstream>& streams, CUresult result) {
  for (CUstream stream : streams) stream->status = CU_STREAM_CAPTURE_STATUS_INVALIDATED;
  require(streams.empty(), result);
}

}  // namespace

void forbid_during_capture() {
  if (capture_mode != CU_STREAM_CAPTURE_MODE_RELAXED)
    ruin(captures(false), CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
}

bool is_captured(CUstream stream) {
  return !is_default(stream) && checked(stream).status != CU_STREAM_CAPTURE_STATUS_NONE;
}

void enqueue(CUstream stream, const std::function<void()>& work) {
  current_context();
  if (is_captured(stream)) {
    require(stream->status == CU_STREAM_CAPTURE_STATUS_ACTIVE, CUDA_ERROR_STREAM_CAPTURE_INVALIDATED);
    stream->graph.work.push_back(work);
    return;
  }
  if (is_default(stream) && stream != CU_STREAM_PER_THREAD)
    ruin(captures(true), CUDA_ERROR_STREAM_CAPTURE_IMPLICIT);
  work();
}

void destroy_streams_of(unsigned long long context_id) {
  std::erase_if(immortal<Streams>(),
                [&](const auto& entry) { return entry.first->context_id == context_id; });
}

void count_streams(Census& census) {
  census.streams = std::ssize(immortal<Streams>());
  census.has_relaxed_capture_mode = capture_mode == CU_STREAM_CAPTURE_MODE_RELAXED;
}

}  // namespace tilefly::standin

using namespace tilefly::standin;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
CUresult cuStreamCreate(CUstream* stream, unsigned flags) {
  return call([&] {
    auto made = std::make_unique<CUstream_st>(current_context().id, flags != CU_STREAM_NON_BLOCKING);
    *stream = made.get();
    tilefly::immortal<Streams>()[*stream] = std::move(made);
  });
}

CUresult cuStreamDestroy(CUstream stream) {
  return call_to_release(
      [&] { require(tilefly::immortal<Streams>().erase(stream) == 1, CUDA_ERROR_INVALID_HANDLE); });
}

CUresult cuStreamSynchronize(CUstream stream) {
  return call([&] {
    if (is_captured(stream)) ruin({stream}, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
    forbid_during_capture();
    enqueue(stream, [] {});
  });
}

CUresult cuStreamIsCapturing(CUstream stream, CUstreamCaptureStatus* status) {
  return call([&] {
    require(stream != nullptr || captures(true).empty(), CUDA_ERROR_STREAM_CAPTURE_IMPLICIT);
    *status = is_captured(stream) ? stream->status : CU_STREAM_CAPTURE_STATUS_NONE;
  });
}

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode* mode) {
  return call([&] { std::swap(*mode, capture_mode); },
              *mode == CU_STREAM_CAPTURE_MODE_RELAXED ? Purpose::work : Purpose::release);
}

CUresult cuStreamBeginCapture(CUstream stream, CUstreamCaptureMode) {
  return call([&] { checked(stream).status = CU_STREAM_CAPTURE_STATUS_ACTIVE; });
}

CUresult cuStreamEndCapture(CUstream stream, CUgraph* graph) {
  return call([&] {
    const CUstreamCaptureStatus status = std::exchange(checked(stream).status, CU_STREAM_CAPTURE_STATUS_NONE);
    CUgraph_st captured = std::exchange(stream->graph, {});
    require(status == CU_STREAM_CAPTURE_STATUS_ACTIVE, CUDA_ERROR_STREAM_CAPTURE_INVALIDATED);
    *graph = new CUgraph_st(std::move(captured));
  });
}

CUresult cuGraphInstantiate(CUgraphExec* executable, CUgraph graph, unsigned long long) {
  return call([&] { *executable = new CUgraphExec_st{*graph}; });
}

CUresult cuGraphLaunch(CUgraphExec executable, CUstream stream) {
  return call([&] {
    for (const auto& work : executable->work) enqueue(stream, work);
  });
}

CUresult cuGraphDestroy(CUgraph graph) {
  return call([&] { delete graph; });
}

CUresult cuGraphExecDestroy(CUgraphExec executable) {
  return call([&] { delete executable; });
}

CUresult cuEventCreate(CUevent* event, unsigned) {
  return call([&] {
    current_context();
    *event = new CUevent_st;
    ++tally().events;
  });
}

CUresult cuEventDestroy(CUevent event) {
  return call_to_release([&] {
    delete event;
    --tally().events;
  });
}

CUresult cuEventRecord(CUevent event, CUstream stream) {
  return call([&] { enqueue(stream, [event] { event->time = std::chrono::steady_clock::now(); }); });
}

CUresult cuEventSynchronize(CUevent) { return call(forbid_during_capture); }

CUresult cuEventElapsedTime(float* milliseconds, CUevent start, CUevent stop) {
  return call(
      [&] { *milliseconds = std::chrono::duration<float, std::milli>(stop->time - start->time).count(); });
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
