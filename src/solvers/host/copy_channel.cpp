#include "solvers/host/copy_channel.hpp"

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

class IdleChannels {
 public:
  IdleChannels() { channels_.reserve(most_pinned_bytes / channel_bytes); }

  /// The one that was used last, whose buffer may still be in a cache.
  std::optional<CopyChannel> take(const gpu::Device& device) {
    const std::scoped_lock lock(mutex_);
    const auto found = std::ranges::find(channels_.rbegin(), channels_.rend(), &device, &CopyChannel::device);
    if (found == channels_.rend()) return std::nullopt;
    CopyChannel channel = std::move(*found);
    channels_.erase(std::next(found).base());
    return channel;
  }

  void keep(CopyChannel channel) {
    const std::scoped_lock lock(mutex_);
    channels_.push_back(std::move(channel));
  }

 private:
  ForkSafeMutex mutex_;
  std::vector<CopyChannel> channels_;
};

/// Null if the cap is reached, or the system will pin no more.
gpu::Buffer pin(const gpu::Device& device) {
  auto empty = std::make_unique<gpu::Buffer>();
  const bool has_room = (pinned += channel_bytes) <= most_pinned_bytes;
  // It is counted until the last owner has gone, whatever happens below.
  const auto owner = std::shared_ptr<gpu::Buffer>(empty.release(), [](const gpu::Buffer* buffer) {
    delete buffer;
    pinned -= channel_bytes;
  });
  try {
    if (has_room) *owner = gpu::allocate_pinned(device, channel_bytes);
  } catch (const Error& error) {
    if (error.status() != Status::no_memory) throw;
  }
  return *owner ? gpu::Buffer(owner, owner->get()) : nullptr;
}

CopyChannel borrow(const gpu::Device& device) {
  const std::uint64_t generation = device.generation();
  while (std::optional<CopyChannel> idle = immortal<IdleChannels>().take(device)) {
    if (idle->generation == generation) return std::move(*idle);
  }
  CopyChannel channel{.stream = gpu::create_stream(device),
                      .buffer = pin(device),
                      .device = &device,
                      .generation = generation};
  channel.is_pinned = channel.buffer != nullptr;
  if (!channel.is_pinned) channel.buffer = allocate_host(channel_bytes);
  return channel;
}

}  // namespace

BorrowedChannel::BorrowedChannel(const gpu::Device& device) : channel_(borrow(device)) {}

BorrowedChannel::~BorrowedChannel() {
  if (channel_.is_pinned) immortal<IdleChannels>().keep(std::move(channel_));
}

std::size_t pinned_bytes() { return pinned; }

}  // namespace tilefly::staging
