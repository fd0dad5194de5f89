// The stand-in's memory.
#include <bit>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <string_view>
#include <utility>

#include "base/fork_safe.hpp"
#include "standin/driver_state.hpp"
#include "standin/poisoned_memory.hpp"

struct CUmemPoolHandle_st {};

namespace tilefly::standin {
namespace {

/// The host has to back every byte, so the device acts as though others were using the rest of its memory.
constexpr std::size_t max_allocation_bytes = std::size_t{2} << 30;

struct Allocation {
  std::shared_ptr<PoisonedMemory> memory;
  CUmemorytype type;
  int ordinal;
  unsigned long long context_id;
};

using Allocations = std::map<CUdeviceptr, Allocation>;

void* pointer_to(CUdeviceptr address) { return std::bit_cast<void*>(address); }

bool has_fault(std::string_view fault) {
  const char* const chosen = std::getenv("TILEFLY_STANDIN_FAULT");
  return chosen != nullptr && chosen == fault;
}

CUdeviceptr allocate(std::size_t bytes, CUmemorytype type) {
  const CUctx_st& context = current_context();
  require(bytes > 0, CUDA_ERROR_INVALID_VALUE);
  require(bytes <= max_allocation_bytes, CUDA_ERROR_OUT_OF_MEMORY);
  require(!has_fault(type == CU_MEMORYTYPE_HOST ? "unpinned" : "full"), CUDA_ERROR_OUT_OF_MEMORY);
  auto memory = std::make_shared<PoisonedMemory>(bytes);
  const auto address = std::bit_cast<CUdeviceptr>(memory->data());
  immortal<Allocations>()[address] = {std::move(memory), type, context.ordinal, context.id};
  return address;
}

/// The memory lives on for as long as the result does.
std::shared_ptr<PoisonedMemory> release(CUdeviceptr address) {
  const auto allocation = immortal<Allocations>().extract(address);
  // The library ignores what a release returns, so a second one is made a fault for the sanitizer to report.
  if (!allocation) std::memset(pointer_to(address), 0, 1);
  require(!allocation.empty(), CUDA_ERROR_INVALID_VALUE);
  return allocation.mapped().memory;
}

const Allocation* find(CUdeviceptr address) {
  const auto& allocations = immortal<Allocations>();
  const auto after = allocations.upper_bound(address);
  if (after == allocations.begin()) return nullptr;
  const auto& [start, allocation] = *std::prev(after);
  return address - start < allocation.memory->size() ? &allocation : nullptr;
}

int attribute_of(const Allocation* allocation, CUpointer_attribute attribute) {
  if (allocation == nullptr || attribute == CU_POINTER_ATTRIBUTE_IS_MANAGED) return 0;
  return attribute == CU_POINTER_ATTRIBUTE_MEMORY_TYPE ? static_cast<int>(allocation->type)
                                                       : allocation->ordinal;
}

}  // namespace

void free_memory_of(unsigned long long context_id) {
  std::erase_if(immortal<Allocations>(),
                [&](const auto& entry) { return entry.second.context_id == context_id; });
}

bool is_device_memory(const void* address) {
  const Allocation* const allocation = find(std::bit_cast<CUdeviceptr>(address));
  return allocation != nullptr && allocation->type == CU_MEMORYTYPE_DEVICE;
}

void count_memory(Census& census) {
  for (const auto& [address, allocation] : immortal<Allocations>()) {
    const bool is_pinned = allocation.type == CU_MEMORYTYPE_HOST;
    ++(is_pinned ? census.pinned_buffers : census.device_buffers);
    if (!is_pinned) census.device_bytes += allocation.memory->size();
  }
}

}  // namespace tilefly::standin

using namespace tilefly::standin;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
CUresult cuMemAlloc(CUdeviceptr* address, size_t bytes) {
  return call([&] {
    forbid_during_capture();
    *address = allocate(bytes, CU_MEMORYTYPE_DEVICE);
  });
}

CUresult cuMemFree(CUdeviceptr address) {
  return call_to_release([&] {
    forbid_during_capture();
    release(address);
  });
}

CUresult cuMemHostAlloc(void** pointer, size_t bytes, unsigned) {
  return call([&] {
    forbid_during_capture();
    *pointer = pointer_to(allocate(bytes, CU_MEMORYTYPE_HOST));
  });
}

CUresult cuMemFreeHost(void* pointer) { return cuMemFree(std::bit_cast<CUdeviceptr>(pointer)); }

CUresult cuMemPoolCreate(CUmemoryPool* pool, const CUmemPoolProps*) {
  return call([&] {
    forbid_during_capture();
    *pool = &tilefly::immortal<CUmemPoolHandle_st>();
    ++tally().pools;
  });
}

CUresult cuMemPoolSetAttribute(CUmemoryPool, CUmemPool_attribute, void*) {
  return call(forbid_during_capture);
}
CUresult cuMemPoolTrimTo(CUmemoryPool, size_t) { return call(forbid_during_capture); }

CUresult cuMemAllocFromPoolAsync(CUdeviceptr* address, size_t bytes, CUmemoryPool, CUstream stream) {
  return call([&] {
    if (!is_captured(stream)) forbid_during_capture();
    *address = allocate(bytes, CU_MEMORYTYPE_DEVICE);
  });
}

CUresult cuMemFreeAsync(CUdeviceptr address, CUstream stream) {
  return call_to_release([&] {
    if (!is_captured(stream)) forbid_during_capture();
    // A graph keeps the memory, and finds it spoilt again at each launch.
    enqueue(stream, [memory = release(address)] { std::memset(memory->data(), 0xff, memory->size()); });
  });
}

CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream) {
  return call([&] {
    const bool uploads = attribute_of(find(to), CU_POINTER_ATTRIBUTE_MEMORY_TYPE) == CU_MEMORYTYPE_DEVICE;
    require(!has_fault(uploads ? "upload" : "download"), CUDA_ERROR_ILLEGAL_ADDRESS);
    static bool has_downloaded = false;
    require(uploads || !has_fault("second download") || !std::exchange(has_downloaded, true),
            CUDA_ERROR_ILLEGAL_ADDRESS);
    enqueue(stream, [=] { std::memcpy(pointer_to(to), pointer_to(from), bytes); });
  });
}

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value, size_t bytes, CUstream stream) {
  return call([&] {
    require(find(to) != nullptr, CUDA_ERROR_INVALID_VALUE);
    enqueue(stream, [=] { std::memset(pointer_to(to), value, bytes); });
  });
}

// NOLINTNEXTLINE(readability-non-const-parameter): as cuda.h declares it.
CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute* attributes, void** values,
                                CUdeviceptr address) {
  return call([&] {
    for (unsigned index = 0; index < count; ++index) {
      const Allocation* const allocation = find(address);
      if (attributes[index] == CU_POINTER_ATTRIBUTE_RANGE_START_ADDR) {
        if (allocation != nullptr) *static_cast<void**>(values[index]) = allocation->memory->data();
      } else if (attributes[index] == CU_POINTER_ATTRIBUTE_RANGE_SIZE) {
        if (allocation != nullptr) *static_cast<size_t*>(values[index]) = allocation->memory->size();
      } else {
        *static_cast<int*>(values[index]) = attribute_of(allocation, attributes[index]);
      }
    }
  });
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
