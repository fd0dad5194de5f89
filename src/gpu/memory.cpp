#include "gpu/memory.hpp"

#include <sys/uio.h>
#include <unistd.h>

#include <array>
#include <bit>
#include <cerrno>

#include "base/error.hpp"
#include "gpu/context.hpp"

namespace tilefly::gpu {
namespace {

CUdeviceptr address_of(const void* pointer) { return std::bit_cast<CUdeviceptr>(pointer); }
std::byte* pointer_to(CUdeviceptr address) { return std::bit_cast<std::byte*>(address); }

void check_allocation(CUresult result, std::size_t bytes, const Device& device) {
  if (result == CUDA_SUCCESS) return;
  fail_with(result, format("allocate {} bytes for GPU {}", bytes, device.ordinal()).c_str());
}

/// Gives back what our pool keeps for later calls.
bool trim_pool(const Device& device) {
  CUmemoryPool pool = context_of(device).pool();
  return pool != nullptr && driver().cuMemPoolTrimTo(pool, 0) == CUDA_SUCCESS;
}

/// Null if the driver is too old for us, so that no memory is ours to use.
const Driver* usable_driver() {
  try {
    return &driver();
  } catch (const Error&) {
    return nullptr;
  }
}

bool host_can_read(const void* address) {
  std::byte copy{};
  const iovec to{.iov_base = &copy, .iov_len = 1};
  const iovec from{.iov_base = const_cast<void*>(address), .iov_len = 1};
  return process_vm_readv(getpid(), &to, 1, &from, 1, 0) == 1 || errno != EFAULT;
}

}  // namespace

std::optional<int> device_of(const void* address) {
  if (is_forked() || !device_memory_may_exist()) return std::nullopt;
  static const Driver* const functions = usable_driver();
  if (functions == nullptr) return std::nullopt;
  unsigned type = 0;
  unsigned managed = 0;
  int ordinal = 0;
  std::array attributes{CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED,
                        CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL};
  std::array<void*, attributes.size()> values{&type, &managed, &ordinal};
  // This fails if no one has started CUDA, and then there is no device memory.
  const CUresult result = functions->cuPointerGetAttributes(attributes.size(), attributes.data(),
                                                            values.data(), address_of(address));
  // If the GPU has broken instead, work on host memory must go on, but the CPU would crash on any other.
  if (result != CUDA_SUCCESS && result != CUDA_ERROR_NOT_INITIALIZED && !host_can_read(address))
    fail_with(result, "find which GPU holds an array");
  if (result != CUDA_SUCCESS || (type != CU_MEMORYTYPE_DEVICE && managed == 0)) return std::nullopt;
  return ordinal;
}

bool is_pinned(const void* address, std::size_t bytes) {
  unsigned type = 0;
  CUdeviceptr start = 0;
  std::size_t size = 0;
  std::array attributes{CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR,
                        CU_POINTER_ATTRIBUTE_RANGE_SIZE};
  std::array<void*, attributes.size()> values{&type, &start, &size};
  const CUdeviceptr first = address_of(address);
  return driver().cuPointerGetAttributes(attributes.size(), attributes.data(), values.data(), first) ==
             CUDA_SUCCESS &&
         type == CU_MEMORYTYPE_HOST && first >= start && first + bytes <= start + size;
}

// Freeing waits for the device's queued work, which is what lets a Buffer be dropped early.
Buffer allocate(const Device& device, std::size_t bytes) {
  if (bytes == 0) return nullptr;
  const OutsideCapture outside;
  CUdeviceptr address = 0;
  CUresult result = driver().cuMemAlloc(&address, bytes);
  if (result == CUDA_ERROR_OUT_OF_MEMORY && trim_pool(device)) result = driver().cuMemAlloc(&address, bytes);
  check_allocation(result, bytes, device);
  return std::static_pointer_cast<std::byte>(
      own(device, pointer_to(address), [](void* owned) { driver().cuMemFree(address_of(owned)); }));
}

Buffer allocate_pinned(const Device& device, std::size_t bytes) {
  if (bytes == 0) return nullptr;
  const OutsideCapture outside;
  void* address = nullptr;
  check_allocation(driver().cuMemHostAlloc(&address, bytes, CU_MEMHOSTALLOC_PORTABLE), bytes, device);
  return std::static_pointer_cast<std::byte>(
      own(device, address, [](void* owned) { driver().cuMemFreeHost(owned); }));
}

Buffer upload_table(const Device& device, std::span<const std::byte> bytes) {
  if (device.is_imagined()) return nullptr;
  const OutsideCapture outside;
  Buffer table = allocate(device, bytes.size());
  const OwnedStream stream = create_stream(device);
  copy_bytes(table.get(), bytes.data(), bytes.size(), stream.get());
  synchronize(stream.get());
  return table;
}

PooledMemory::PooledMemory(const Device& device, std::size_t bytes, Stream stream) : stream_(stream) {
  if (bytes == 0) return;
  CUmemoryPool pool = context_of(device).pool();
  if (pool == nullptr) {
    if (is_capturing(stream)) {
      fail(Status::unsupported, "GPU {} has no memory pools, so pass a workspace during a capture",
           device.ordinal());
    }
    unpooled_ = allocate(device, bytes);
    data_ = unpooled_.get();
    return;
  }
  const OutsideCapture outside;
  CUdeviceptr address = 0;
  check_allocation(driver().cuMemAllocFromPoolAsync(&address, bytes, pool, handle_of(stream)), bytes, device);
  data_ = pointer_to(address);
}

PooledMemory::~PooledMemory() {
  if (data_ == nullptr || unpooled_) return;
  const OutsideCapture outside;
  driver().cuMemFreeAsync(address_of(data_), handle_of(stream_));
}

void copy_bytes(void* to, const void* from, std::size_t bytes, Stream stream) {
  if (bytes == 0) return;
  check(driver().cuMemcpyAsync(address_of(to), address_of(from), bytes, handle_of(stream)), "copy memory");
}

void fill_bytes(void* to, unsigned char value, std::size_t bytes, Stream stream) {
  if (bytes == 0) return;
  check(driver().cuMemsetD8Async(address_of(to), value, bytes, handle_of(stream)), "fill memory");
}

}  // namespace tilefly::gpu
