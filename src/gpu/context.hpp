// A device's primary context, and the ownership of what is made in it. For this folder alone.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>

#include "gpu/device.hpp"
#include "gpu/driver.hpp"

namespace tilefly::gpu {

/// Made on first use, and again after the program has reset the device.
class PrimaryContext {
 public:
  struct State {
    CUcontext handle;
    std::uint64_t id;  ///< The driver never gives two contexts the same one; it does reuse their handles.
  };

  PrimaryContext(CUdevice device, std::size_t memory_bytes) : device_(device), memory_bytes_(memory_bytes) {}

  [[nodiscard]] CUdevice device() const { return device_; }
  State state();

  /// Our own pool, which outlives resets; the default pool's settings are the program's. Null if the device
  /// has no pools. Valid once `state` has been called.
  [[nodiscard]] CUmemoryPool pool() const { return pool_; }

 private:
  State retain();

  CUdevice device_;
  std::size_t memory_bytes_;
  std::mutex mutex_;
  std::atomic<CUcontext> handle_ = nullptr;
  std::atomic<std::uint64_t> id_ = 0;
  CUmemoryPool pool_ = nullptr;
};

PrimaryContext& context_of(const Device& device);

/// Owns something that was just made on `device`. The last owner, on any thread, calls `release` in the
/// device's context and outside any capture; but not after a reset or a fork or during exit, when the thing
/// is already gone.
std::shared_ptr<void> own(const Device& device, void* handle, std::function<void(void*)> release);

inline CUstream handle_of(Stream stream) { return static_cast<CUstream>(stream); }

}  // namespace tilefly::gpu
