// Device memory. Everything here but device_of and the releases needs a DeviceScope.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>

#include "gpu/device.hpp"

namespace tilefly::gpu {

/// The ordinal of the GPU that holds `address`; nothing for host memory, pinned or not. Never starts CUDA,
/// and does not load the driver.
std::optional<int> device_of(const void* address);

/// Whether all these bytes of host memory lie in one pinned allocation.
bool is_pinned(const void* address, std::size_t bytes);

/// Device memory that may be dropped from any thread, while a RunScope's work on it is still queued,
/// after its context is gone, and during exit.
using Buffer = std::shared_ptr<std::byte>;

/// Aligned to 256 bytes; null if no bytes were asked for. Throws no_memory.
Buffer allocate(const Device& device, std::size_t bytes);

/// Page-locked host memory, which every GPU copies to and from at full speed. Throws no_memory.
Buffer allocate_pinned(const Device& device, std::size_t bytes);

/// A constant table for a plan. It is complete on return, for every stream, and the upload neither waits
/// for the program's streams nor disturbs a capture.
Buffer upload_table(const Device& device, std::span<const std::byte> bytes);

/// Memory borrowed from a stream-ordered pool until the work queued in this object's lifetime is done. It
/// can be captured in a graph.
class PooledMemory {
 public:
  PooledMemory(const Device& device, std::size_t bytes, Stream stream);
  ~PooledMemory();
  PooledMemory(const PooledMemory&) = delete;
  PooledMemory& operator=(const PooledMemory&) = delete;

  /// Aligned to 256 bytes; null if no bytes were asked for.
  [[nodiscard]] std::byte* data() const { return data_; }

 private:
  std::byte* data_ = nullptr;
  Stream stream_;
  Buffer unpooled_;  ///< Holds the memory on a device that has no pools.
};

/// Gives back to the driver all that the pools of every GPU hold, and for that waits for the work that has
/// borrowed from them. False if they held nothing. It needs no DeviceScope, and never starts CUDA.
bool empty_pools();

/// Queues a copy between any two of host and device memory.
void copy_bytes(void* to, const void* from, std::size_t bytes, Stream stream);

/// Queues a fill of device memory.
void fill_bytes(void* to, unsigned char value, std::size_t bytes, Stream stream);

}  // namespace tilefly::gpu
