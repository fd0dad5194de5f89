// What all the steps of one call share. A call lasts as long as a thread's outermost DeviceScope.
#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>

#include "gpu/device.hpp"

namespace tilefly::gpu {

struct CallState {
  using Time = std::chrono::steady_clock::time_point;

  const Device* device = nullptr;
  std::atomic<bool> has_borrowed = false;  ///< From the pool.
  std::atomic<bool> has_lacked_memory = false;
  std::atomic<Time> compiles_until = Time::max();  ///< A lack of memory sets it.
  std::atomic<bool> has_compiled_on_full_gpu = false;
};

/// Null outside a DeviceScope.
CallState* current_call();

/// Puts a thread to work for a call that another thread began, and waits in. If that is null, the thread's
/// work is no call, and exit does not wait for it. The thread still needs a DeviceScope.
class JoinedCall {
 public:
  explicit JoinedCall(CallState* call);
  ~JoinedCall();  // NOLINT(performance-trivially-destructible): only without CUDA
  JoinedCall(const JoinedCall&) = delete;
  JoinedCall& operator=(const JoinedCall&) = delete;

 private:
  CallState* outer_;
};

/// Whether the GPU has had too little memory for something in this call. A plan that is found after that
/// may not be the best, and must not be kept as such.
inline bool has_lacked_memory() {
  const CallState* const call = current_call();
  return call != nullptr && call->has_lacked_memory;
}

/// Soon after a lack of memory no more kernels are compiled, unless this says that a way round it was found.
inline void allow_compiling_again() {
  if (CallState* const call = current_call()) call->compiles_until = CallState::Time::max();
}

/// Of the GPU. Needs a DeviceScope, and takes about 5 microseconds.
std::size_t free_bytes();

}  // namespace tilefly::gpu
