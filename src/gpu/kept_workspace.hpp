// Workspace that stays allocated between runs. Borrowing from the stream-ordered pool and giving back takes
// an H100's host 0.7 microseconds, which is more than all else that Tilefly adds to a small call.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>

#include "gpu/memory.hpp"

namespace tilefly::gpu {

/// A block serves one stream at a time, whose order keeps the runs apart. Another stream takes it over once
/// those have finished. The legacy stream has a block of its own, since its runs leave no event to tell that
/// by. It may be dropped whenever a Buffer may.
class KeptWorkspace {
 public:
  /// The context's workspace for this size, which all its holders share. Null if it would be large, or over
  /// `limit`.
  static std::shared_ptr<KeptWorkspace> of(const Device& device, std::size_t bytes, std::size_t limit);

  KeptWorkspace(const Device& device, std::size_t bytes)
      : device_(&device), generation_(device.generation()), bytes_(bytes) {}

  /// As gpu::queue_on, but `queue` gets a block. That is null if the block is in use elsewhere, if the GPU
  /// had no room for it, or if the stream is being captured.
  void queue_on(Stream stream, const std::function<void(std::byte*)>& queue);

 private:
  struct Block {
    std::mutex mutex;  ///< Held while a run is being queued, since two threads may use one stream.
    std::optional<Buffer> memory;                 ///< Allocated at the first use, and null if that failed.
    std::optional<unsigned long long> stream_id;  ///< Of the latest run, unless on the legacy stream.
  };

  std::byte* take(Block& block, Stream stream) const;

  const Device* device_;
  std::uint64_t generation_;
  std::size_t bytes_;
  Block of_legacy_stream_;
  Block of_other_streams_;
};

}  // namespace tilefly::gpu
