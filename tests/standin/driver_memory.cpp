// The stand-in's memory.
#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "base/fork_safe.hpp"
#include "standin/driver_state.hpp"
#include "standin/poisoned_memory.hpp"

/// All GPUs share one. It keeps all that it has ever needed at once, until it is trimmed.
struct CUmemPoolHandle_st {
  std::size_t used_bytes = 0;
  std::size_t reserved_bytes = 0;
};

namespace tilefly::standin {
namespace {

/// The host has to back every byte, so the device acts as though others were using the rest of its memory.
constexpr std::size_t max_allocation_bytes = std::size_t{2} << 30;

struct Allocation {
  std::shared_ptr<void> memory;
  std::size_t bytes;
  CUmemorytype type;
  int ordinal;
  unsigned long long context_id;
  unsigned long long id;
  bool is_pooled = false;
  bool is_mapped = true;  ///< Not one that a graph makes, except while the graph has it.
};

unsigned long long last_allocation_id = 0;

using Allocations = std::map<CUdeviceptr, Allocation>;

void* pointer_to(CUdeviceptr address) { return std::bit_cast<void*>(address); }

bool has_fault(std::string_view fault) {
  const char* const chosen = std::getenv("TILEFLY_STANDIN_FAULT");
  return chosen != nullptr && chosen == fault;
}

CUdeviceptr add(std::shared_ptr<void> memory, std::size_t bytes, CUmemorytype type) {
  const auto address = std::bit_cast<CUdeviceptr>(memory.get());
  const CUctx_st& context = current_context();
  const unsigned long long owner_id = context.primary_id != 0 ? context.primary_id : context.id;
  immortal<Allocations>()[address] = {std::move(memory), bytes,    type,
                                      context.ordinal,   owner_id, ++last_allocation_id};
  return address;
}

/// `reused_bytes` of it are taken already, by the pool.
CUdeviceptr allocate(std::size_t bytes, CUmemorytype type, std::size_t reused_bytes = 0) {
  current_context();
  require(bytes > 0, CUDA_ERROR_INVALID_VALUE);
  require(bytes <= max_allocation_bytes, CUDA_ERROR_OUT_OF_MEMORY);
  require(type == CU_MEMORYTYPE_HOST ? !has_fault("unpinned")
                                     : !has_fault("full") && bytes <= free_bytes() + reused_bytes,
          CUDA_ERROR_OUT_OF_MEMORY);
  const auto memory = std::make_shared<PoisonedMemory>(bytes);
  return add({memory, memory->data()}, bytes, type);
}

/// As on a GPU, a capture gets only addresses, which no one can read until the graph runs.
CUdeviceptr allocate_in_graph(std::size_t bytes, CUstream stream) {
  void* const start = mmap(nullptr, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  require(start != MAP_FAILED, CUDA_ERROR_OUT_OF_MEMORY);
  const CUdeviceptr address =
      add({start, [bytes](void* owned) { munmap(owned, bytes); }}, bytes, CU_MEMORYTYPE_DEVICE);
  immortal<Allocations>().at(address).is_mapped = false;
  enqueue(stream, [=] {
    mprotect(start, bytes, PROT_READ | PROT_WRITE);
    std::memset(start, 0xff, bytes);
    if (immortal<Allocations>().contains(address)) immortal<Allocations>().at(address).is_mapped = true;
  });
  return address;
}

/// The memory lives on for as long as the result does.
Allocation release(CUdeviceptr address) {
  const auto allocation = immortal<Allocations>().extract(address);
  // The library ignores what a release returns, so a second one is made a fault for the sanitizer to report.
  if (!allocation) std::memset(pointer_to(address), 0, 1);
  require(!allocation.empty(), CUDA_ERROR_INVALID_VALUE);
  return allocation.mapped();
}

const Allocation* find(CUdeviceptr address) {
  const auto& allocations = immortal<Allocations>();
  const auto after = allocations.upper_bound(address);
  if (after == allocations.begin()) return nullptr;
  const auto& [start, allocation] = *std::prev(after);
  return address - start < allocation.bytes ? &allocation : nullptr;
}

int attribute_of(const Allocation* allocation, CUpointer_attribute attribute) {
  if (allocation == nullptr || attribute == CU_POINTER_ATTRIBUTE_IS_MANAGED) return 0;
  return attribute == CU_POINTER_ATTRIBUTE_MEMORY_TYPE ? static_cast<int>(allocation->type)
                                                       : allocation->ordinal;
}

}  // namespace

std::size_t free_bytes() {
  if (has_fault("full")) return 0;
  const char* const limit = std::getenv("TILEFLY_STANDIN_MEMORY");
  Census census;
  count_memory(census);
  const std::size_t room = limit != nullptr ? std::stoull(limit) : total_bytes;
  return room - std::min(room, census.device_bytes + census.idle_pool_bytes);
}

void free_memory_of(unsigned long long context_id) {
  std::erase_if(immortal<Allocations>(), [&](const auto& entry) {
    return entry.second.context_id == context_id && !entry.second.is_pooled;
  });
}

bool is_device_memory(const void* address) {
  const Allocation* const allocation = find(std::bit_cast<CUdeviceptr>(address));
  return allocation != nullptr && allocation->type == CU_MEMORYTYPE_DEVICE;
}

void count_memory(Census& census) {
  std::size_t lent_bytes = 0;  // What the pool has lent and is still to get back counts as idle.
  for (const auto& [address, allocation] : immortal<Allocations>()) {
    const bool is_pinned = allocation.type == CU_MEMORYTYPE_HOST;
    ++(is_pinned ? census.pinned_buffers : census.device_buffers);
    if (!is_pinned) census.device_bytes += allocation.bytes;
    if (allocation.is_pooled) lent_bytes += allocation.bytes;
  }
  const auto& pool = immortal<CUmemPoolHandle_st>();
  census.idle_pool_bytes = pool.reserved_bytes - lent_bytes;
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

CUresult cuMemPoolGetAttribute(CUmemoryPool pool, CUmemPool_attribute attribute, void* value) {
  return call([&] {
    forbid_during_capture();
    require(attribute == CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT, CUDA_ERROR_NOT_SUPPORTED);
    *static_cast<cuuint64_t*>(value) = pool->reserved_bytes;
  });
}

CUresult cuMemPoolTrimTo(CUmemoryPool pool, size_t kept_bytes) {
  return call([&] {
    forbid_during_capture();
    if (has_unobserved_frees()) return;
    pool->reserved_bytes = std::clamp(kept_bytes, pool->used_bytes, pool->reserved_bytes);
  });
}

CUresult cuMemGetInfo(size_t* free, size_t* total) {
  return call([&] {
    current_context();
    *free = free_bytes();
    *total = total_bytes;
  });
}

CUresult cuMemAllocFromPoolAsync(CUdeviceptr* address, size_t bytes, CUmemoryPool pool, CUstream stream) {
  return call([&] {
    const bool is_the_graphs = is_captured(stream);
    if (!is_the_graphs) forbid_during_capture();
    *address = allocate(bytes, CU_MEMORYTYPE_DEVICE, pool->reserved_bytes - pool->used_bytes);
    if (is_the_graphs) return;
    tilefly::immortal<Allocations>().at(*address).is_pooled = true;
    pool->used_bytes += bytes;
    pool->reserved_bytes = std::max(pool->reserved_bytes, pool->used_bytes);
  });
}

CUresult cuMemAllocAsync(CUdeviceptr* address, size_t bytes, CUstream stream) {
  return call([&] {
    *address = is_captured(stream) ? allocate_in_graph(bytes, stream) : allocate(bytes, CU_MEMORYTYPE_DEVICE);
  });
}

CUresult cuMemFreeAsync(CUdeviceptr address, CUstream stream) {
  return call_to_release([&] {
    if (!is_captured(stream)) {
      forbid_during_capture();
      note_free_on(stream);
    }
    // A graph keeps the memory, and finds it spoilt again at each launch.
    enqueue(stream, [allocation = release(address)] {
      std::memset(allocation.memory.get(), 0xff, allocation.bytes);
      if (allocation.is_pooled) tilefly::immortal<CUmemPoolHandle_st>().used_bytes -= allocation.bytes;
    });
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
    // Memory that is not pinned is the program's again on return.
    if ((find(to) == nullptr || find(from) == nullptr) && !is_captured(stream)) finish(stream);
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
      const Allocation* allocation = find(address);
      if (allocation != nullptr && !allocation->is_mapped) allocation = nullptr;
      if (attributes[index] == CU_POINTER_ATTRIBUTE_RANGE_START_ADDR) {
        if (allocation != nullptr) *static_cast<void**>(values[index]) = allocation->memory.get();
      } else if (attributes[index] == CU_POINTER_ATTRIBUTE_RANGE_SIZE) {
        if (allocation != nullptr) *static_cast<size_t*>(values[index]) = allocation->bytes;
      } else if (attributes[index] == CU_POINTER_ATTRIBUTE_BUFFER_ID) {
        *static_cast<unsigned long long*>(values[index]) = allocation != nullptr ? allocation->id : 0;
      } else if (attributes[index] == CU_POINTER_ATTRIBUTE_CONTEXT) {
        *static_cast<CUcontext*>(values[index]) =
            allocation != nullptr ? context_with(allocation->context_id) : nullptr;
      } else {
        *static_cast<int*>(values[index]) = attribute_of(allocation, attributes[index]);
      }
    }
  });
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
