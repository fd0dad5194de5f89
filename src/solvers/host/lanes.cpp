#include "solvers/host/lanes.hpp"

#include <algorithm>
#include <atomic>
#include <memory>
#include <optional>
#include <vector>

#include "base/error.hpp"
#include "base/fork_safe.hpp"
#include "base/host_memory.hpp"

namespace tilefly::staging {
namespace {

std::atomic<std::size_t> pinned = 0;

class IdleLanes {
 public:
  IdleLanes() { lanes_.reserve(most_pinned_bytes / lane_bytes); }

  /// The one that was used last, whose buffer may still be in a cache.
  std::optional<Lane> take(const gpu::Device& device) {
    const std::scoped_lock lock(mutex_);
    const auto found = std::ranges::find(lanes_.rbegin(), lanes_.rend(), &device, &Lane::device);
    if (found == lanes_.rend()) return std::nullopt;
    Lane lane = std::move(*found);
    lanes_.erase(std::next(found).base());
    return lane;
  }

  void keep(Lane lane) {
    const std::scoped_lock lock(mutex_);
    lanes_.push_back(std::move(lane));
  }

 private:
  ForkSafeMutex mutex_;
  std::vector<Lane> lanes_;
};

/// Null if the cap is reached, or the system will pin no more.
gpu::Buffer pin(const gpu::Device& device) {
  auto empty = std::make_unique<gpu::Buffer>();
  const bool has_room = (pinned += lane_bytes) <= most_pinned_bytes;
  // It is counted until the last owner has gone, whatever happens below.
  const auto owner = std::shared_ptr<gpu::Buffer>(empty.release(), [](const gpu::Buffer* buffer) {
    delete buffer;
    pinned -= lane_bytes;
  });
  try {
    if (has_room) *owner = gpu::allocate_pinned(device, lane_bytes);
  } catch (const Error& error) {
    if (error.status() != Status::no_memory) throw;
  }
  return *owner ? gpu::Buffer(owner, owner->get()) : nullptr;
}

Lane borrow(const gpu::Device& device) {
  const std::uint64_t generation = device.generation();
  while (std::optional<Lane> idle = immortal<IdleLanes>().take(device)) {
    if (idle->generation == generation) return std::move(*idle);
  }
  Lane lane{.stream = gpu::create_stream(device),
            .buffer = pin(device),
            .device = &device,
            .generation = generation};
  lane.is_pinned = lane.buffer != nullptr;
  if (!lane.is_pinned) lane.buffer = allocate_host(lane_bytes);
  return lane;
}

}  // namespace

BorrowedLane::BorrowedLane(const gpu::Device& device) : lane_(borrow(device)) {}

BorrowedLane::~BorrowedLane() {
  if (lane_.is_pinned) immortal<IdleLanes>().keep(std::move(lane_));
}

std::size_t pinned_bytes() { return pinned; }

}  // namespace tilefly::staging
