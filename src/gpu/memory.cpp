#include "gpu/memory.hpp"

#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>

#include <array>
#include <bit>
#include <cerrno>
#include <utility>

#include "base/error.hpp"
#include "gpu/call.hpp"
#include "gpu/caller.hpp"
#include "gpu/context.hpp"

namespace tilefly::gpu {
namespace {

CUdeviceptr address_of(const void* pointer) { return std::bit_cast<CUdeviceptr>(pointer); }
std::byte* pointer_to(CUdeviceptr address) { return std::bit_cast<std::byte*>(address); }

void check_allocation(CUresult result, std::size_t bytes, const Device& device) {
  if (result == CUDA_SUCCESS) return;
  fail_with(result, format("allocate {} bytes for GPU {}", bytes, device.ordinal()).c_str());
}

/// Null if the driver is too old for us, so that no memory is ours to use.
const Driver* usable_driver() {
  static const Driver* const functions = []() -> const Driver* {
    try {
      return &driver();
    } catch (const Error&) {
      return nullptr;
    }
  }();
  return functions;
}

bool host_can_read(const void* address) {
  std::byte copy{};
  const iovec to{.iov_base = &copy, .iov_len = 1};
  const iovec from{.iov_base = const_cast<void*>(address), .iov_len = 1};
  return process_vm_readv(getpid(), &to, 1, &from, 1, 0) == 1 || errno != EFAULT;
}

bool is_reserved(const void* address) {
  const auto page_bytes = static_cast<CUdeviceptr>(sysconf(_SC_PAGESIZE));
  unsigned char is_resident = 0;
  return mincore(pointer_to(address_of(address) / page_bytes * page_bytes), 1, &is_resident) == 0;
}

struct Attributes {
  unsigned type = 0;  ///< 0 if the driver does not know the address.
  unsigned managed = 0;
  int ordinal = 0;
};

/// False if there is no device memory. Returning the struct would stall on the driver's narrow stores.
bool read_attributes(const void* address, Attributes& found) {
  if (has_only_ordinary_memory() || usable_driver() == nullptr) return false;
  std::array attributes{CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED,
                        CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL};
  std::array<void*, attributes.size()> values{&found.type, &found.managed, &found.ordinal};
  // This fails if no one has started CUDA.
  const CUresult result = driver().cuPointerGetAttributes(attributes.size(), attributes.data(), values.data(),
                                                          address_of(address));
  if (result == CUDA_SUCCESS) return true;
  // If the GPU has broken instead, work on host memory must go on, but the CPU would crash on any other.
  if (result != CUDA_ERROR_NOT_INITIALIZED && !host_can_read(address))
    fail_with(result, "find which GPU holds an array");
  return false;
}

/// Nothing while planning, when the arrays may be for any stream.
constinit thread_local std::optional<Stream> stream_of_arrays;

/// For an address that the driver does not know.
std::optional<int> device_that_will_hold(const void* address) {
  if (!stream_of_arrays)
    return awaits_memory(address) ? std::optional(current_device().ordinal()) : std::nullopt;
  if (!may_be_captured(*stream_of_arrays)) return std::nullopt;
  const Device* const device = device_of_stream(*stream_of_arrays);
  if (device == nullptr) return std::nullopt;
  const DeviceScope scope(*device);
  return is_capturing(*stream_of_arrays) && !host_can_read(address) ? std::optional(device->ordinal())
                                                                    : std::nullopt;
}

}  // namespace

ArraysOnStream::ArraysOnStream(Stream stream) : outer_(std::exchange(stream_of_arrays, stream)) {}
ArraysOnStream::~ArraysOnStream() { stream_of_arrays = outer_; }

bool awaits_memory(const void* address) {
  Attributes found;
  return read_attributes(address, found) && found.type == 0 && !host_can_read(address) &&
         is_reserved(address);
}

std::optional<int> device_of(const void* address) {
  Attributes found;
  if (!read_attributes(address, found)) return std::nullopt;
  if (found.type == CU_MEMORYTYPE_DEVICE || found.managed != 0) return found.ordinal;
  return found.type == 0 ? device_that_will_hold(address) : std::nullopt;
}

bool can_use_host_memory() {
  require_gpu();
  for (int ordinal = 0; ordinal < device_count(); ++ordinal) {
    CUdevice device = 0;
    int can = 0;
    check(driver().cuDeviceGet(&device, ordinal), "find a GPU");
    check(driver().cuDeviceGetAttribute(&can, CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS, device),
          "ask whether the GPU can use host memory");
    if (can == 0) return false;
  }
  return true;
}

bool is_in_pinned_memory(const void* address) {
  return address != nullptr && !has_only_ordinary_memory() && usable_driver() != nullptr &&
         is_pinned(address, 0);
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

Buffer allocate(const Device& device, std::size_t bytes) {
  if (bytes == 0) return nullptr;
  const OutsideCapture outside;
  CUdeviceptr address = 0;
  const auto allocate_now = [&] { return driver().cuMemAlloc(&address, bytes); };
  check_allocation(pool_of(device).making_room_for(allocate_now), bytes, device);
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
  if (device.is_offline()) return nullptr;
  const OutsideCapture outside;
  Buffer table = allocate(device, bytes.size());
  const OwnedStream stream = create_stream(device);
  copy_bytes(table.get(), bytes.data(), bytes.size(), stream.get());
  synchronize(stream.get());
  return table;
}

PooledMemory::PooledMemory(const Device& device, std::size_t bytes, Stream stream) : stream_(stream) {
  if (bytes == 0) return;
  CUmemoryPool pool = pool_of(device).handle();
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
  pool_of(device).note_use();
  if (CallState* const call = current_call()) call->has_borrowed = true;
}

PooledMemory::~PooledMemory() {
  if (data_ == nullptr) return;
  const OutsideCapture outside;
  if (unpooled_) {
    driver().cuStreamSynchronize(handle_of(stream_));
  } else {
    driver().cuMemFreeAsync(address_of(data_), handle_of(stream_));
  }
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
