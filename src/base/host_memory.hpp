// Host memory, aligned as device memory is.
#pragma once

#include <cstddef>
#include <cstdlib>
#include <memory>

namespace tilefly {

struct FreeHostMemory {
  void operator()(void* memory) const { std::free(memory); }
};
using HostMemory = std::unique_ptr<std::byte, FreeHostMemory>;

/// Aligned to 256 bytes; null if no bytes were asked for. Throws no_memory.
HostMemory allocate_host(std::size_t bytes);

/// The same from a pool, for this object's lifetime. Fresh pages can cost more than the work done in them.
class BorrowedHostMemory {
 public:
  explicit BorrowedHostMemory(std::size_t bytes);
  ~BorrowedHostMemory();
  BorrowedHostMemory(const BorrowedHostMemory&) = delete;
  BorrowedHostMemory& operator=(const BorrowedHostMemory&) = delete;

  [[nodiscard]] std::byte* data() const { return block_.memory.get(); }

  struct Block {
    HostMemory memory{};
    std::size_t bytes = 0;
  };

 private:
  Block block_;
};

}  // namespace tilefly
