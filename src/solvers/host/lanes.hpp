// What one thread needs to move data over the link: a stream, and a pinned buffer. Pinning costs more than
// copying, so lanes are kept for later calls.
#pragma once

#include <cstddef>
#include <cstdint>

#include "gpu/memory.hpp"

namespace tilefly::staging {

/// Small enough to stay in the host's cache between the thread's copy and the GPU's, and large enough that
/// the driver's calls are a few percent of the time.
inline constexpr std::size_t lane_bytes = std::size_t{2} << 20;

/// For the whole process. Lanes past it have ordinary memory, which is slower.
inline constexpr std::size_t most_pinned_bytes = std::size_t{256} << 20;

struct Lane {
  gpu::OwnedStream stream{};
  gpu::Buffer buffer{};
  bool is_pinned = false;
  const gpu::Device* device = nullptr;
  std::uint64_t generation = 0;
};

/// Needs a DeviceScope. The stream must be idle when this is destroyed.
class BorrowedLane {
 public:
  explicit BorrowedLane(const gpu::Device& device);
  ~BorrowedLane();
  BorrowedLane(const BorrowedLane&) = delete;
  BorrowedLane& operator=(const BorrowedLane&) = delete;
  BorrowedLane(BorrowedLane&&) = delete;
  BorrowedLane& operator=(BorrowedLane&&) = delete;

  [[nodiscard]] gpu::Stream stream() const { return lane_.stream.get(); }
  [[nodiscard]] std::byte* buffer() const { return lane_.buffer.get(); }

 private:
  Lane lane_;
};

/// What all lanes hold, borrowed or not.
std::size_t pinned_bytes();

}  // namespace tilefly::staging
