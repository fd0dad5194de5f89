#include "gpu/pool.hpp"

#include <cxxabi.h>

#include <algorithm>
#include <chrono>

#include "base/signals_blocked.hpp"
#include "gpu/context.hpp"

// The C++ ABI's name for this library.
// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" [[gnu::visibility("hidden")]] void* __dso_handle;

namespace tilefly::gpu {
namespace {

/// What the pool keeps mapped while calls come. A large product borrows 1 GiB. A small GPU gives up no more
/// than a share of its memory.
constexpr std::size_t max_kept_bytes = std::size_t{2} << 30;
constexpr std::size_t kept_share_of_memory = 8;

/// What it keeps when idle: the least that the driver maps for a pool, so small work never needs the watcher.
constexpr std::size_t idle_bytes = std::size_t{32} << 20;

/// Memory goes back from 1.25 to 1.5 s after the last use. Mapping it again then costs a few percent.
constexpr std::chrono::milliseconds poll_interval{250};
constexpr int polls_until_idle = 6;

}  // namespace

CUmemoryPool Pool::handle() {
  if (is_made_) return handle_;
  const std::scoped_lock lock(mutex_);
  const OutsideCapture outside;
  int supported = 0;
  check(driver().cuDeviceGetAttribute(&supported, CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED, device_),
        "ask whether the GPU has memory pools");
  if (supported != 0) {
    CUmemPoolProps properties{};
    properties.allocType = CU_MEM_ALLOCATION_TYPE_PINNED;
    properties.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
    properties.location.id = device_;
    CUmemoryPool pool = handle_;
    if (pool == nullptr) check(driver().cuMemPoolCreate(&pool, &properties), "make a memory pool");
    handle_ = pool;
    cuuint64_t kept_bytes = std::min(max_kept_bytes, memory_bytes_ / kept_share_of_memory);
    check(driver().cuMemPoolSetAttribute(pool, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &kept_bytes),
          "set the memory pool's size");
  }
  is_made_ = true;
  return handle_;
}

void Pool::note_use() noexcept {
  idle_polls_.store(0, std::memory_order_relaxed);
  if (is_watched_ || !holds_too_much()) return;
  try {
    start_watching();
  } catch (const std::exception&) {
    return;  // The system has no thread for us now, and the next use asks again.
  }
}

bool Pool::trim_to(std::size_t bytes) {
  return handle_ != nullptr && driver().cuMemPoolTrimTo(handle_, bytes) == CUDA_SUCCESS;
}

bool Pool::empty_out() {
  const OutsideCapture outside;
  if (handle_ == nullptr || held_bytes() == 0) return false;
  for_each_context(device_, &Context::wait_for_queued_work);
  return trim_to(0);
}

std::size_t Pool::held_bytes() const {
  cuuint64_t bytes = 0;
  driver().cuMemPoolGetAttribute(handle_, CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT, &bytes);
  return bytes;
}

bool Pool::holds_too_much() const { return held_bytes() > idle_bytes; }

void Pool::start_watching() {
  const std::scoped_lock lock(mutex_);
  if (is_watched_ || is_stopped_) return;
  // This runs at dlclose too. At exit it comes before the driver's own handlers, which are older.
  const auto stop = [](void* pool) { static_cast<Pool*>(pool)->stop_watching(); };
  will_be_stopped_ =
      will_be_stopped_ || abi::__cxa_atexit(stop, this, static_cast<void*>(&__dso_handle)) == 0;
  if (!will_be_stopped_) return;
  if (watcher_.joinable()) watcher_.join();
  const SignalsBlocked blocked;
  watcher_ = std::thread([this] { watch(); });
  is_watched_ = true;
}

void Pool::watch() {
  const OutsideCapture outside;
  std::unique_lock lock(mutex_);
  while (is_watched_ && !is_stopped_) {
    stop_came_.wait_for(lock, poll_interval, [this] { return is_stopped_; });
    if (++idle_polls_ < polls_until_idle && !is_stopped_) continue;
    // Trimming needs no context, and is enough if the program has waited for its work, as it should before it
    // resets or destroys one. What queued work still needs stays, until a later poll.
    trim_to(idle_bytes);
    if (holds_too_much()) {
      for_each_context(device_, &Context::observe_queued_work);
      trim_to(idle_bytes);
    }
    // A use that comes after this check must find the pool unwatched.
    is_watched_ = false;
    is_watched_ = holds_too_much();
  }
}

void Pool::stop_watching() {
  if (is_forked()) return;  // The thread is the parent's.
  {
    const std::scoped_lock lock(mutex_);
    is_stopped_ = true;
  }
  stop_came_.notify_all();
  if (watcher_.joinable()) watcher_.join();
}

}  // namespace tilefly::gpu
