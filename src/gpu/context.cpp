#include "gpu/context.hpp"

#include <algorithm>

#include "base/error.hpp"

namespace tilefly::gpu {
namespace {

/// What the pool keeps mapped between calls. Mapping costs far more than most calls do, and a large product
/// borrows 1 GiB. A small GPU gives up no more than a share of its memory.
constexpr std::size_t max_kept_bytes = std::size_t{2} << 30;
constexpr std::size_t kept_share_of_memory = 8;

bool is_alive(PrimaryContext::State state) {
  unsigned long long id = 0;
  return state.handle != nullptr && driver().cuCtxGetId(state.handle, &id) == CUDA_SUCCESS && id == state.id;
}

CUmemoryPool create_pool(CUdevice device) {
  int supported = 0;
  check(driver().cuDeviceGetAttribute(&supported, CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED, device),
        "ask whether the GPU has memory pools");
  if (supported == 0) return nullptr;
  CUmemPoolProps properties{};
  properties.allocType = CU_MEM_ALLOCATION_TYPE_PINNED;
  properties.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
  properties.location.id = device;
  CUmemoryPool pool = nullptr;
  check(driver().cuMemPoolCreate(&pool, &properties), "make a memory pool");
  return pool;
}

void set_size(CUmemoryPool pool, std::size_t memory_bytes) {
  cuuint64_t kept_bytes = std::min(max_kept_bytes, memory_bytes / kept_share_of_memory);
  check(driver().cuMemPoolSetAttribute(pool, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &kept_bytes),
        "set the memory pool's size");
}

void pop_context() {
  CUcontext popped = nullptr;
  driver().cuCtxPopCurrent(&popped);
}

}  // namespace

PrimaryContext::State PrimaryContext::state() {
  if (is_forked()) fail(Status::no_gpu, "{}", start_driver().value_or(""));
  const State known{.handle = handle_, .id = id_};
  return is_alive(known) ? known : retain();
}

PrimaryContext::State PrimaryContext::retain() {
  const std::scoped_lock lock(mutex_);
  const OutsideCapture outside;
  CUcontext handle = nullptr;
  check(driver().cuDevicePrimaryCtxRetain(&handle, device_), "open the GPU's context");
  unsigned long long id = 0;
  check(driver().cuCtxGetId(handle, &id), "identify the GPU's context");
  if (handle_ == nullptr) {
    if (pool_ == nullptr) pool_ = create_pool(device_);
    if (pool_ != nullptr) set_size(pool_, memory_bytes_);
  }
  id_ = id;
  handle_ = handle;
  return {.handle = handle, .id = id};
}

std::uint64_t Device::generation() const {
  if (is_imagined()) return 0;
  return is_forked() ? ~std::uint64_t{0} : context_of(*this).state().id;
}

DeviceScope::DeviceScope(const Device& device) {
  if (device.is_imagined()) return;
  CUcontext wanted = context_of(device).state().handle;
  CUcontext current = nullptr;
  check(driver().cuCtxGetCurrent(&current), "find the current context");
  if (current == wanted) return;
  check(driver().cuCtxPushCurrent(wanted), "enter the GPU's context");
  pushed_ = true;
}

DeviceScope::~DeviceScope() {
  if (pushed_) pop_context();
}

std::shared_ptr<void> own(const Device& device, void* handle, std::function<void(void*)> release) {
  PrimaryContext::State state{};
  try {
    state = context_of(device).state();
  } catch (...) {
    release(handle);
    throw;
  }
  return {handle, [state, release = std::move(release)](void* owned) {
            if (is_forked() || is_exiting() || !is_alive(state)) return;
            if (driver().cuCtxPushCurrent(state.handle) != CUDA_SUCCESS) return;
            const OutsideCapture outside;
            release(owned);
            pop_context();
          }};
}

}  // namespace tilefly::gpu
