// The stream-ordered pool that a GPU's workspaces are borrowed from. For this folder alone.
#pragma once

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <mutex>
#include <thread>

#include "gpu/driver.hpp"

namespace tilefly::gpu {

/// Our own, since the default pool's settings are the program's. It belongs to the GPU, so it serves all of
/// its contexts and outlives them. Mapping memory costs far more than most calls do, so the pool keeps much
/// while calls come. Meanwhile a thread watches, which gives that back once they have stopped, and then ends.
class Pool {
 public:
  Pool(CUdevice device, std::size_t memory_bytes) : device_(device), memory_bytes_(memory_bytes) {}

  /// Made on first use. Null if the GPU has no pools.
  CUmemoryPool handle();

  /// For after each allocation from the pool.
  void note_use() noexcept;

  /// Waits for the work that has borrowed from it, and gives all back. False if it held nothing.
  bool empty_out();

  /// Calls `allocate`, and once more if the GPU was full and the pool could be emptied.
  template <class Allocate>
  CUresult making_room_for(const Allocate& allocate) {
    const CUresult result = allocate();
    return result == CUDA_ERROR_OUT_OF_MEMORY && trim_to(0) ? allocate() : result;
  }

 private:
  bool trim_to(std::size_t bytes);
  [[nodiscard]] std::size_t held_bytes() const;
  [[nodiscard]] bool holds_too_much() const;
  void start_watching();
  void watch();
  void stop_watching();

  CUdevice device_;
  std::size_t memory_bytes_;
  std::atomic<bool> is_made_ = false;
  std::atomic<CUmemoryPool> handle_ = nullptr;

  std::atomic<int> idle_polls_ = 0;  ///< How often the watcher has polled since the last use.
  std::atomic<bool> is_watched_ = false;
  std::mutex mutex_;
  std::condition_variable stop_came_;
  bool is_stopped_ = false;
  bool will_be_stopped_ = false;
  std::thread watcher_;
};

}  // namespace tilefly::gpu
