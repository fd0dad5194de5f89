// The CUDA driver's functions, and the state of the process that decides whether they may be called. This
// header needs CUDA's, so it is for this folder alone.
#pragma once

#include <cuda.h>

#include <optional>
#include <string>

// clang-format off
#define TILEFLY_DRIVER_FUNCTIONS(ROW) \
  ROW(cuCtxGetCurrent) ROW(cuCtxGetDevice) ROW(cuCtxGetId) ROW(cuCtxPopCurrent) ROW(cuCtxPushCurrent) \
  ROW(cuDeviceGet) ROW(cuDeviceGetAttribute) ROW(cuDeviceGetCount) ROW(cuDeviceGetName) \
  ROW(cuDevicePrimaryCtxGetState) ROW(cuDevicePrimaryCtxRetain) ROW(cuDeviceTotalMem) \
  ROW(cuDriverGetVersion) ROW(cuEventCreate) ROW(cuEventDestroy) ROW(cuEventElapsedTime) ROW(cuEventQuery) \
  ROW(cuEventRecord) ROW(cuEventSynchronize) ROW(cuFuncGetAttribute) ROW(cuFuncSetAttribute) \
  ROW(cuGetErrorName) ROW(cuGetErrorString) ROW(cuGraphRetainUserObject) ROW(cuInit) ROW(cuLaunchKernelEx) \
  ROW(cuMemAlloc) ROW(cuMemAllocFromPoolAsync) ROW(cuMemFree) ROW(cuMemFreeAsync) ROW(cuMemFreeHost) \
  ROW(cuMemGetInfo) ROW(cuMemHostAlloc) ROW(cuMemPoolCreate) ROW(cuMemPoolGetAttribute) \
  ROW(cuMemPoolSetAttribute) ROW(cuMemPoolTrimTo) ROW(cuMemcpyAsync) ROW(cuMemsetD8Async) \
  ROW(cuModuleGetFunction) ROW(cuModuleLoadData) ROW(cuModuleUnload) \
  ROW(cuOccupancyMaxActiveBlocksPerMultiprocessor) ROW(cuOccupancyMaxActiveClusters) \
  ROW(cuPointerGetAttributes) ROW(cuStreamCreate) ROW(cuStreamDestroy) ROW(cuStreamGetCaptureInfo) \
  ROW(cuStreamGetCtx) ROW(cuStreamGetId) ROW(cuStreamIsCapturing) ROW(cuStreamSynchronize) \
  ROW(cuThreadExchangeStreamCaptureMode) ROW(cuUserObjectCreate)
// clang-format on

namespace tilefly::gpu {

struct Driver {
#define TILEFLY_MEMBER(name) decltype(&::name) name;  // NOLINT(bugprone-macro-parentheses): a declarator.
  TILEFLY_DRIVER_FUNCTIONS(TILEFLY_MEMBER)
#undef TILEFLY_MEMBER
};

/// Opens the driver without starting CUDA. Throws unsupported if it is missing or too old.
const Driver& driver();

/// Starts CUDA, once. Says why if that failed, or if this process is a child of the one that did it.
std::optional<std::string> start_driver();

/// As cuDriverGetVersion gives it, once CUDA has started.
int started_version();

/// Throws no_memory or device_error: "cannot <action>: <the driver's words>".
[[noreturn]] void fail_with(CUresult result, const char* action);

inline void check(CUresult result, const char* action) {
  if (result != CUDA_SUCCESS) fail_with(result, action);
}

/// While any thread captures a graph in the default mode, an allocation by any other fails and ruins the
/// capture. Ours are never meant to be part of it, which this tells the driver.
class OutsideCapture {
 public:
  OutsideCapture() = default;
  ~OutsideCapture() {
    if (is_exchanged_) driver().cuThreadExchangeStreamCaptureMode(&mode_);
  }
  OutsideCapture(const OutsideCapture&) = delete;
  OutsideCapture& operator=(const OutsideCapture&) = delete;

 private:
  CUstreamCaptureMode mode_ = CU_STREAM_CAPTURE_MODE_RELAXED;
  bool is_exchanged_ = driver().cuThreadExchangeStreamCaptureMode(&mode_) == CUDA_SUCCESS;
};

}  // namespace tilefly::gpu
