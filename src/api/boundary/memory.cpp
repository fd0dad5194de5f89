// Memory and waiting, for programs without CUDA's headers.
#include "gpu/memory.hpp"

#include <map>

#include "api/boundary/guard.hpp"
#include "api/boundary/options.hpp"
#include "base/error.hpp"
#include "base/fork_safe.hpp"
#include "base/host_memory.hpp"
#include "gpu/call.hpp"

namespace tilefly::api {
namespace {

/// The device memory that the program holds. Any other address is the C library's.
class DeviceBuffers {
 public:
  void* add(gpu::Buffer buffer) {
    void* address = buffer.get();
    const gpu::Buffer lost_in_reset = take(address);
    const std::scoped_lock lock(mutex_);
    buffers_.emplace(address, std::move(buffer));
    return address;
  }

  gpu::Buffer take(void* address) {
    const std::scoped_lock lock(mutex_);
    const auto entry = buffers_.extract(address);
    return entry ? entry.mapped() : nullptr;
  }

 private:
  ForkSafeMutex mutex_;
  std::map<void*, gpu::Buffer> buffers_;
};

void* allocate(std::size_t bytes, std::int32_t memory, const Options& options) {
  if (memory == TILEFLY_MEMORY_HOST) return allocate_host(bytes).release();
  if (memory != TILEFLY_MEMORY_DEVICE) {
    fail(Status::invalid, "memory is {}; use TILEFLY_MEMORY_HOST or TILEFLY_MEMORY_DEVICE", memory);
  }
  const gpu::Device& device = options.open_device();
  const gpu::DeviceScope scope(device);
  return bytes == 0 ? nullptr : immortal<DeviceBuffers>().add(gpu::allocate(device, bytes));
}

}  // namespace
}  // namespace tilefly::api

using namespace tilefly;

tilefly_status tilefly_malloc(void** data, size_t bytes, int32_t memory, const tilefly_options* options) {
  return api::guarded(__func__, [&] {
    if (data == nullptr) fail(Status::invalid, "data is NULL; pass where the address is to go");
    *data = nullptr;
    *data = api::allocate(bytes, memory, api::read_options(options));
  });
}

void tilefly_free(void* data) {
  api::guarded(__func__, [&] {
    if (!immortal<api::DeviceBuffers>().take(data)) FreeHostMemory()(data);
  });
}

tilefly_status tilefly_wait(const tilefly_options* options) {
  return api::guarded(__func__, [&] {
    const api::Options checked = api::read_options(options);
    if (!gpu::driver_is_loaded() || gpu::why_no_gpu()) return;
    const gpu::JoinedCall not_for_exit_to_wait_for(nullptr);
    const gpu::DeviceScope scope(checked.open_device());
    gpu::synchronize(checked.stream);
  });
}
