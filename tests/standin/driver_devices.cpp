// The stand-in's devices and contexts.
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <deque>
#include <mutex>
#include <sstream>

#include "base/fork_safe.hpp"
#include "standin/driver_state.hpp"

namespace tilefly::standin {
namespace {

CUctx_st describe(int ordinal, int architecture) {
  if (architecture == 86) {
    // It runs an A100's code, with fewer multiprocessors and less shared memory.
    CUctx_st smaller = describe(ordinal, 80);
    smaller.name = "Stand-in for an A10";
    smaller.attributes[CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR] = 6;
    smaller.attributes[CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT] = 72;
    smaller.attributes[CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR] = 1536;
    smaller.attributes[CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN] = 99 << 10;
    smaller.attributes[CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR] = 100 << 10;
    smaller.attributes[CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE] = 6 << 20;
    return smaller;
  }
  if (architecture == 110 || architecture == 121) {
    // They share the CPU's memory. Thor reports no rate for it, and GB10 twice the real one.
    const bool thor = architecture == 110;
    CUctx_st integrated = describe(ordinal, thor ? 90 : 86);
    integrated.name = thor ? "Stand-in for a Jetson Thor" : "Stand-in for a GB10";
    integrated.attributes[CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR] = architecture / 10;
    integrated.attributes[CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR] = architecture % 10;
    integrated.attributes[CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT] = thor ? 20 : 48;
    integrated.attributes[CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR] = 1536;
    integrated.attributes[CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH] = thor ? 0 : 256;
    integrated.attributes[CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE] = thor ? 0 : 8533000;
    integrated.attributes[CU_DEVICE_ATTRIBUTE_CLUSTER_LAUNCH] = 1;
    integrated.attributes[CU_DEVICE_ATTRIBUTE_INTEGRATED] = 1;
    integrated.attributes[CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS] = 1;
    return integrated;
  }
  const bool hopper = architecture == 90;
  require(hopper || architecture == 80, CUDA_ERROR_INVALID_DEVICE);
  return {.ordinal = ordinal,
          .name = hopper ? "Stand-in for an H100" : "Stand-in for an A100",
          .attributes = {
              {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, architecture / 10},
              {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 0},
              {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, hopper ? 132 : 108},
              {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR, 2048},
              {CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR, 65536},
              {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, (hopper ? 227 : 163) << 10},
              {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR, (hopper ? 228 : 164) << 10},
              {CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, (hopper ? 50 : 40) << 20},
              {CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH, 5120},
              {CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE, hopper ? 2619000 : 1593000},
              {CU_DEVICE_ATTRIBUTE_CLOCK_RATE, hopper ? 1980000 : 1410000},
              {CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO, 2},
              {CU_DEVICE_ATTRIBUTE_CLUSTER_LAUNCH, hopper ? 1 : 0},
              {CU_DEVICE_ATTRIBUTE_INTEGRATED, 0},
              {CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS, 0},
              {CU_DEVICE_ATTRIBUTE_HOST_NATIVE_ATOMIC_SUPPORTED, 0},
              {CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED, 1},
          }};
}

struct Machine {
  std::recursive_mutex mutex;
  std::deque<CUctx_st> devices;
  std::deque<CUctx_st> program_contexts;  ///< A new one takes the address of one that was destroyed.
  unsigned long long last_context_id = 0;
  Census tally;
};

std::atomic<pid_t> started_in = 0;

/// Plain arrays, so that they outlast the thread's other objects.
thread_local std::array<CUcontext, 16> context_stack;
thread_local std::size_t context_depth = 0;

CUcontext top_context() { return context_depth == 0 ? nullptr : context_stack[context_depth - 1]; }

CUctx_st& device_at(CUdevice ordinal) {
  auto& devices = immortal<Machine>().devices;
  require(ordinal >= 0 && ordinal < std::ssize(devices), CUDA_ERROR_INVALID_DEVICE);
  return devices[ordinal];
}

void find_devices() {
  auto& devices = immortal<Machine>().devices;
  if (!devices.empty()) return;
  const char* const chosen = std::getenv("TILEFLY_STANDIN_DEVICES");
  std::istringstream list(chosen == nullptr ? "90" : chosen);
  for (int architecture = 0; list >> architecture; list.ignore()) {
    devices.push_back(describe(static_cast<int>(devices.size()), architecture));
  }
  require(!devices.empty(), CUDA_ERROR_NO_DEVICE);
}

void end_context(CUctx_st& context) {
  destroy_streams_of(context.id);
  free_memory_of(context.id);
  context.id = 0;
}

CUresult result_of(const Visit& visit) {
  return visit.result(CUDA_ERROR_OUT_OF_MEMORY, CUDA_ERROR_ILLEGAL_ADDRESS);
}

}  // namespace

CUresult run_call(const std::function<void()>& body, Purpose purpose, const char* function) {
  if (started_in != getpid()) return CUDA_ERROR_NOT_INITIALIZED;
  const Visit visit(function);
  if (visit.fails() && purpose != Purpose::release) return result_of(visit);
  const std::scoped_lock lock(immortal<Machine>().mutex);
  try {
    body();
  } catch (const CUresult& result) {
    return result;
  }
  return result_of(visit);
}

Census& tally() { return immortal<Machine>().tally; }

CUctx_st& current_context() {
  require(top_context() != nullptr, CUDA_ERROR_INVALID_CONTEXT);
  require(top_context()->id != 0, CUDA_ERROR_CONTEXT_IS_DESTROYED);
  return *top_context();
}

CUctx_st& known_context(CUcontext context) {
  if (context->id == 0 && context->primary_id == 0 && context != &device_at(context->ordinal) &&
      context != top_context()) {
    std::fputs("the stand-in for a GPU: a context was used after its destruction\n", stderr);
    std::abort();
  }
  return *context;
}

CUcontext context_with(unsigned long long id) {
  for (auto* contexts : {&immortal<Machine>().devices, &immortal<Machine>().program_contexts}) {
    const auto found = std::ranges::find(*contexts, id, &CUctx_st::id);
    if (found != contexts->end()) return &*found;
  }
  return nullptr;
}

}  // namespace tilefly::standin

using namespace tilefly::standin;

void tilefly_standin_count(Census* census) {
  const std::scoped_lock lock(tilefly::immortal<Machine>().mutex);
  *census = tally();
  census->pushed_contexts = static_cast<long>(context_depth);
  count_memory(*census);
  count_streams(*census);
}

bool tilefly_standin_is_on_device(const void* address) {
  const std::scoped_lock lock(tilefly::immortal<Machine>().mutex);
  return is_device_memory(address);
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
CUresult cuInit(unsigned) {
  pid_t none = 0;
  started_in.compare_exchange_strong(none, getpid());
  return call(find_devices);
}

CUresult cuDriverGetVersion(int* version) {
  *version = CUDA_VERSION;
  return result_of(Visit());
}

CUresult cuGetErrorName(CUresult, const char**) { return CUDA_ERROR_INVALID_VALUE; }
CUresult cuGetErrorString(CUresult, const char**) { return CUDA_ERROR_INVALID_VALUE; }

CUresult cuDeviceGetCount(int* count) {
  return call([&] { *count = static_cast<int>(tilefly::immortal<Machine>().devices.size()); });
}

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  return call([&] { *device = device_at(ordinal).ordinal; });
}

CUresult cuDeviceGetName(char* name, int room, CUdevice device) {
  return call([&] { std::snprintf(name, room, "%s", device_at(device).name); });
}

CUresult cuDeviceTotalMem(size_t* bytes, CUdevice) {
  return call([&] { *bytes = total_bytes; });
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice device) {
  return call([&] { *value = device_at(device).attributes.at(attribute); });
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  return call([&] {
    *context = &device_at(device);
    if ((*context)->id == 0) (*context)->id = ++tilefly::immortal<Machine>().last_context_id;
  });
}

CUresult cuDevicePrimaryCtxReset(CUdevice device) {
  return call([&] { end_context(device_at(device)); });
}

CUresult cuDevicePrimaryCtxGetState(CUdevice device, unsigned* flags, int* active) {
  return call([&] {
    *flags = 0;
    *active = device_at(device).id != 0 ? 1 : 0;
  });
}

// The oldest form, which every driver has and no header declares any more.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" [[gnu::visibility("default")]] CUresult cuCtxCreate_v2(CUcontext* context, unsigned,
                                                                  CUdevice device) {
  return call([&] {
    auto& machine = tilefly::immortal<Machine>();
    const auto unused = std::ranges::find(machine.program_contexts, 0ULL, &CUctx_st::id);
    *context = unused != machine.program_contexts.end() ? &*unused : &machine.program_contexts.emplace_back();
    **context = device_at(device);
    (*context)->id = ++machine.last_context_id;
    context_stack.at(context_depth++) = *context;
  });
}

CUresult cuCtxDestroy(CUcontext context) {
  return call([&] {
    end_context(known_context(context));
    if (context == top_context()) --context_depth;
  });
}

#if CUDA_VERSION >= 12040
CUresult cuDeviceGetDevResource(CUdevice, CUdevResource*, CUdevResourceType) { return CUDA_SUCCESS; }
CUresult cuDevSmResourceSplitByCount(CUdevResource*, unsigned*, const CUdevResource*, CUdevResource*,
                                     unsigned, unsigned) {
  return CUDA_SUCCESS;
}
CUresult cuDevResourceGenerateDesc(CUdevResourceDesc*, CUdevResource*, unsigned) { return CUDA_SUCCESS; }

CUresult cuGreenCtxCreate(CUgreenCtx* green, CUdevResourceDesc, CUdevice device, unsigned) {
  return call([&] {
    CUcontext primary = nullptr;
    CUcontext made = nullptr;
    cuDevicePrimaryCtxRetain(&primary, device);
    cuCtxCreate_v2(&made, 0, device);
    --context_depth;
    made->primary_id = primary->id;
    *green = reinterpret_cast<CUgreenCtx>(made);
  });
}

CUresult cuCtxFromGreenCtx(CUcontext* context, CUgreenCtx green) {
  return call([&] { *context = reinterpret_cast<CUcontext>(green); });
}

CUresult cuGreenCtxDestroy(CUgreenCtx green) { return cuCtxDestroy(reinterpret_cast<CUcontext>(green)); }
#endif

CUresult cuCtxGetId(CUcontext context, unsigned long long* id) {
  return call([&] {
    require(known_context(context).id != 0, CUDA_ERROR_CONTEXT_IS_DESTROYED);
    *id = context->id;
  });
}

CUresult cuCtxGetCurrent(CUcontext* context) {
  return call([&] { *context = top_context(); });
}

CUresult cuCtxGetDevice(CUdevice* device) {
  return call([&] {
    const bool is_primary = top_context() != nullptr && top_context() == &device_at(top_context()->ordinal);
    *device = is_primary ? top_context()->ordinal : current_context().ordinal;
  });
}

CUresult cuCtxPushCurrent(CUcontext context) {
  return call([&] { context_stack.at(context_depth++) = &known_context(context); });
}

CUresult cuCtxPopCurrent(CUcontext* context) {
  return call_to_release([&] {
    require(context_depth > 0, CUDA_ERROR_INVALID_CONTEXT);
    *context = context_stack[--context_depth];
  });
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
