// What one thread needs to copy between host and device: a stream, and a pinned buffer. Pinning costs more
// than copying, so channels are kept for later calls.
#pragma once

#include <cstddef>
#include <cstdint>

#include "gpu/memory.hpp"

namespace tilefly::staging {

/// Small enough to stay in the host's cache between the thread's copy and the GPU's, and large enough that
/// the driver's calls are a few percent of the time.
inline constexpr std::size_t channel_bytes = std::size_t{2} << 20;

/// For the whole process. Channels past it have ordinary memory, which is slower.
inline constexpr std::size_t most_pinned_bytes = std::size_t{256} << 20;

struct CopyChannel {
  gpu::OwnedStream stream{};
  gpu::Buffer buffer{};
  bool is_pinned = false;
  const gpu::Device* device = nullptr;
  std::uint64_t generation = 0;
};

/// Needs a DeviceScope. The stream must be idle when this is destroyed.
class BorrowedChannel {
 public:
  explicit BorrowedChannel(const gpu::Device& device);
  ~BorrowedChannel();
  BorrowedChannel(const BorrowedChannel&) = delete;
  BorrowedChannel& operator=(const BorrowedChannel&) = delete;

  [[nodiscard]] gpu::Stream stream() const { return channel_.stream.get(); }
  [[nodiscard]] std::byte* buffer() const { return channel_.buffer.get(); }

 private:
  CopyChannel channel_;
};

/// What all channels hold, borrowed or not.
std::size_t pinned_bytes();

}  // namespace tilefly::staging
