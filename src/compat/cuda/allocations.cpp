// A framework expects all of the GPU's memory to be its own. The driver does not take back what our pool
// holds while a product is still queued, so the audit module hands out these functions for its allocations.
// If one finds the GPU full, Tilefly gives back what it can, and the allocation is tried again.
//
// Here the driver's functions have their exported names, which its header would change by macros.
#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <exception>

#include "compat/cuda/route_cache.hpp"
#include "compat/cuda/vendor_symbol.hpp"
#include "gpu/memory.hpp"

namespace tilefly::compat::cuda {
namespace {

// Of CUresult.
constexpr int success = 0;
constexpr int out_of_memory = 2;

// Of CUdriverProcAddress_flags.
constexpr std::uint64_t legacy_stream = 1;
constexpr std::uint64_t per_thread_stream = 2;

/// It holds no lock or guard while it waits for the loader, in which a library's constructor may allocate.
void* drivers(const char* name, std::atomic<void*>& known) noexcept {
  if (known == nullptr) {
    dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);  // So it stays loaded.
    known = in_audited_copy(Vendor::driver, name);
  }
  return known;
}

template <class Allocate>
int making_room_for(const Allocate& allocate) noexcept {
  int result = allocate();
  try {
    if (result == out_of_memory && gpu::empty_pools()) result = allocate();
    if (result == out_of_memory && drop_routes_with_memory()) result = allocate();
  } catch (const std::exception&) {
    return result;
  }
  return result;
}

/// CUDA's runtime finds every function through cuGetProcAddress, even that one.
template <class Ask>
int find_function(const char* name, void** function, int result, const Ask& ask);

}  // namespace
}  // namespace tilefly::compat::cuda

using namespace tilefly::compat::cuda;

// NOLINTBEGIN(readability-identifier-naming, bugprone-macro-parentheses)
#define TILEFLY_DRIVER_FUNCTION(name, parameters, ...)                             \
  extern "C" [[gnu::visibility("default")]] int TILEFLY_AUDITED(name) parameters { \
    static constinit std::atomic<void*> known = nullptr;                           \
    auto* const next = reinterpret_cast<int(*) parameters>(drivers(#name, known)); \
    return __VA_ARGS__;                                                            \
  }
#define TILEFLY_ALLOCATION(name, parameters, arguments) \
  TILEFLY_DRIVER_FUNCTION(name, parameters, making_room_for([&] { return next arguments; }))
#define TILEFLY_ALLOCATIONS_ON_STREAM(suffix)                                                   \
  TILEFLY_ALLOCATION(cuMemAllocAsync##suffix, (void* address, std::size_t bytes, void* stream), \
                     (address, bytes, stream))                                                  \
  TILEFLY_ALLOCATION(cuMemAllocFromPoolAsync##suffix,                                           \
                     (void* address, std::size_t bytes, void* pool, void* stream),              \
                     (address, bytes, pool, stream))

TILEFLY_ALLOCATION(cuMemAlloc_v2, (void* address, std::size_t bytes), (address, bytes))
TILEFLY_ALLOCATION(cuMemAllocPitch_v2,
                   (void* address, void* pitch, std::size_t width, std::size_t height, unsigned size),
                   (address, pitch, width, height, size))
TILEFLY_ALLOCATION(cuMemCreate,
                   (void* handle, std::size_t bytes, const void* properties, unsigned long long flags),
                   (handle, bytes, properties, flags))
TILEFLY_ALLOCATION(cuArray3DCreate_v2, (void* array, const void* shape), (array, shape))
TILEFLY_ALLOCATIONS_ON_STREAM()
TILEFLY_ALLOCATIONS_ON_STREAM(_ptsz)

TILEFLY_DRIVER_FUNCTION(cuGetProcAddress,
                        (const char* name, void** function, int version, std::uint64_t flags),
                        find_function(name, function, next(name, function, version, flags), next))
TILEFLY_DRIVER_FUNCTION(cuGetProcAddress_v2,
                        (const char* name, void** function, int version, std::uint64_t flags, void* status),
                        find_function(name, function, next(name, function, version, flags, status),
                                      [next](auto... arguments) { return next(arguments..., nullptr); }))
// NOLINTEND(readability-identifier-naming, bugprone-macro-parentheses)

namespace tilefly::compat::cuda {
namespace {

/// One of the functions above, and how cuGetProcAddress is asked for the one that it stands in front of.
struct Replacement {
  template <class Function>
  Replacement(Function* ours, const char* base_name, int cuda = 12000, std::uint64_t stream = legacy_stream)
      : function(reinterpret_cast<void*>(ours)), name(base_name), version(cuda), flags(stream) {}

  void* function;
  const char* name;
  int version;
  std::uint64_t flags;
};

/// It goes by the address that the driver has given, since a later release may have another form of the
/// function.
template <class Ask>
int find_function(const char* name, void** function, int result, const Ask& ask) {
  if (result != success || *function == nullptr) return result;
  for (const Replacement& replacement : std::initializer_list<Replacement>{
           {TILEFLY_AUDITED(cuMemAlloc_v2), "cuMemAlloc"},
           {TILEFLY_AUDITED(cuMemAllocPitch_v2), "cuMemAllocPitch"},
           {TILEFLY_AUDITED(cuMemCreate), "cuMemCreate"},
           {TILEFLY_AUDITED(cuArray3DCreate_v2), "cuArray3DCreate"},
           {TILEFLY_AUDITED(cuMemAllocAsync), "cuMemAllocAsync"},
           {TILEFLY_AUDITED(cuMemAllocAsync_ptsz), "cuMemAllocAsync", 12000, per_thread_stream},
           {TILEFLY_AUDITED(cuMemAllocFromPoolAsync), "cuMemAllocFromPoolAsync"},
           {TILEFLY_AUDITED(cuMemAllocFromPoolAsync_ptsz), "cuMemAllocFromPoolAsync", 12000,
            per_thread_stream},
           {TILEFLY_AUDITED(cuGetProcAddress), "cuGetProcAddress", 11030},
           {TILEFLY_AUDITED(cuGetProcAddress_v2), "cuGetProcAddress"}}) {
    void* replaced = nullptr;
    if (std::string_view(name) == replacement.name &&
        ask(name, &replaced, replacement.version, replacement.flags) == success && replaced == *function) {
      *function = replacement.function;
      break;
    }
  }
  return result;
}

}  // namespace
}  // namespace tilefly::compat::cuda
