#include "base/host_memory.hpp"

#include <algorithm>
#include <vector>

#include "base/error.hpp"
#include "base/fork_safe.hpp"

namespace tilefly {
namespace {

using Block = BorrowedHostMemory::Block;

constexpr std::size_t alignment = 256;

/// What the pool keeps between runs: enough for a double-precision transform of 2^24 points twice over, or
/// for a block for each of many threads.
constexpr std::size_t max_kept_bytes = std::size_t{512} << 20;
constexpr std::size_t max_kept_blocks = 256;

class Pool {
 public:
  Pool() { blocks_.reserve(max_kept_blocks); }  // So that giving back cannot fail.

  /// The newest block that is large enough, since it is the likeliest to be in a cache.
  Block take(std::size_t bytes) {
    const std::scoped_lock lock(mutex_);
    const auto found = std::ranges::find_if(blocks_.rbegin(), blocks_.rend(),
                                            [&](const Block& block) { return block.bytes >= bytes; });
    return found == blocks_.rend() ? Block{} : remove(std::prev(found.base()));
  }

  void give_back(Block block) {
    if (block.bytes > max_kept_bytes) return;
    const std::scoped_lock lock(mutex_);
    while (blocks_.size() == max_kept_blocks || bytes_ + block.bytes > max_kept_bytes)
      remove(blocks_.begin());
    bytes_ += block.bytes;
    blocks_.push_back(std::move(block));
  }

 private:
  Block remove(std::vector<Block>::iterator position) {
    Block block = std::move(*position);
    blocks_.erase(position);
    bytes_ -= block.bytes;
    return block;
  }

  ForkSafeMutex mutex_;
  std::vector<Block> blocks_;  ///< The oldest is first.
  std::size_t bytes_ = 0;
};

}  // namespace

HostMemory allocate_host(std::size_t bytes) {
  void* memory = nullptr;
  if (bytes != 0 && posix_memalign(&memory, alignment, bytes) != 0) {
    fail(Status::no_memory, "cannot allocate {} bytes of host memory", bytes);
  }
  return HostMemory(static_cast<std::byte*>(memory));
}

BorrowedHostMemory::BorrowedHostMemory(std::size_t bytes) {
  if (bytes == 0) return;
  block_ = immortal<Pool>().take(bytes);
  if (!block_.memory) block_ = {.memory = allocate_host(bytes), .bytes = bytes};
}

BorrowedHostMemory::~BorrowedHostMemory() {
  if (block_.memory) immortal<Pool>().give_back(std::move(block_));
}

}  // namespace tilefly
