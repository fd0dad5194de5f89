#include "gpu/call.hpp"

#include <array>
#include <memory>
#include <utility>

#include "base/error.hpp"
#include "gpu/call_scope.hpp"
#include "gpu/context.hpp"
#include "gpu/exit.hpp"

namespace tilefly::gpu {
namespace {

/// The driver maps device memory in pages of this size.
constexpr std::size_t page_bytes = std::size_t{2} << 20;

/// The driver counts some megabytes as free that it will not hand out, but far fewer than this.
constexpr std::size_t surely_room_bytes = std::size_t{64} << 20;

/// After a lack of memory, time enough to begin on the kernels of one more candidate, which may need less.
constexpr std::chrono::milliseconds compiling_after_lack{500};

struct OwnState {
  ExitDelay delay;
  CallState call;
};

/// It has no destructor, since a thread_local's would keep the library from being unloaded.
struct Thread {
  CallState* call = nullptr;
  int depth = 0;
  alignas(OwnState) std::array<std::byte, sizeof(OwnState)> room{};
  OwnState* own = nullptr;
};

constinit thread_local Thread this_thread;

}  // namespace

CallState* current_call() { return this_thread.call; }

void begin_call(const Device* device) noexcept {
  Thread& thread = this_thread;
  if (thread.depth++ > 0) return;
  thread.own = new (thread.room.data()) OwnState;
  thread.call = &thread.own->call;
  thread.call->device = device;
}

void end_call() noexcept {
  Thread& thread = this_thread;
  if (--thread.depth > 0) return;
  thread.call = nullptr;
  std::destroy_at(thread.own);
}

JoinedCall::JoinedCall(CallState* call) : outer_(std::exchange(this_thread.call, call)) {
  ++this_thread.depth;
}

JoinedCall::~JoinedCall() {
  --this_thread.depth;
  this_thread.call = outer_;
}

std::size_t free_bytes() {
  const OutsideCapture outside;
  std::size_t free = 0;
  std::size_t total = 0;
  check(driver().cuMemGetInfo(&free, &total), "ask how much memory is free");
  return free;
}

void fail_for_lack_of_memory(const std::string& message) {
  if (CallState* const call = current_call()) {
    call->has_lacked_memory = true;
    CallState::Time unset = CallState::Time::max();
    call->compiles_until.compare_exchange_strong(unset,
                                                 std::chrono::steady_clock::now() + compiling_after_lack);
  }
  throw Error(Status::no_memory, message);
}

bool gpu_is_full() {
  const CallState* const call = current_call();
  if (call == nullptr || call->device == nullptr || call->device->is_offline()) return false;
  if (free_bytes() >= surely_room_bytes) return false;
  const OutsideCapture outside;
  CUdeviceptr page = 0;
  const auto allocate_page = [&] { return driver().cuMemAlloc(&page, page_bytes); };
  if (pool_of(*call->device).making_room_for(allocate_page) != CUDA_SUCCESS) return true;
  driver().cuMemFree(page);
  return false;
}

void check_worth_compiling() {
  if (exit_is_overdue()) fail(Status::no_gpu, "no kernel is compiled while the process is exiting");
  CallState* const call = current_call();
  if (call == nullptr) return;
  // A small plan may still fit in pages that are partly used, so even a full GPU gets one kernel.
  if (std::chrono::steady_clock::now() > call->compiles_until.load() ||
      (gpu_is_full() && call->has_compiled_on_full_gpu.exchange(true))) {
    fail_for_lack_of_memory("the GPU's memory is too full to compile a kernel for it; free some");
  }
}

}  // namespace tilefly::gpu
