#include "gpu/device.hpp"

#include <algorithm>
#include <array>
#include <deque>

#include "base/error.hpp"
#include "base/fork_safe.hpp"
#include "gpu/call_scope.hpp"
#include "gpu/caller.hpp"
#include "gpu/context.hpp"
#include "gpu/kernel.hpp"
#include "gpu/memory.hpp"
#include "gpu/module.hpp"
#include "gpu/precompiled_kernels.hpp"
#include "gpu/reference_gpus.hpp"

namespace tilefly::gpu {
namespace {

/// Every estimate divides by the memory's rate. The attributes of a GPU that shares the CPU's memory do not
/// give it: Jetson Thor's are 0, and GB10's make twice the real one.
double memory_rate(double reported, int architecture, bool is_integrated) {
  const machine::ReferenceGpu& reference = machine::nearest_gpu(architecture);
  const bool is_wrong = reported <= 0 || (is_integrated && reference.architecture == architecture);
  return is_wrong ? reference.bytes_per_second : reported;
}

DeviceProperties read_properties(CUdevice device) {
  const auto number = [&](CUdevice_attribute attribute) {
    int value = 0;
    check(driver().cuDeviceGetAttribute(&value, attribute, device), "read a GPU's properties");
    return value;
  };
  const auto bytes = [&](CUdevice_attribute attribute) {
    return static_cast<std::size_t>(number(attribute));
  };
  const auto hertz = [&](CUdevice_attribute kilohertz) { return 1e3 * number(kilohertz); };

  std::array<char, 256> name{};
  check(driver().cuDeviceGetName(name.data(), name.size(), device), "read a GPU's name");
  std::size_t memory_bytes = 0;
  check(driver().cuDeviceTotalMem(&memory_bytes, device), "read a GPU's memory size");
  // The bus moves data on both edges of its clock.
  const double bytes_per_cycle = 2 * (number(CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH) / 8.0);
  const int architecture = 10 * number(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
                           number(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
  return {
      .name = name.data(),
      .architecture = architecture,
      .multiprocessors = number(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
      .threads_per_multiprocessor = number(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR),
      .registers_per_multiprocessor = number(CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR),
      .shared_bytes_per_block = bytes(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN),
      .shared_bytes_per_multiprocessor = bytes(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR),
      .l2_bytes = bytes(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE),
      .memory_bytes = memory_bytes,
      .memory_bytes_per_second = memory_rate(bytes_per_cycle * hertz(CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE),
                                             architecture, number(CU_DEVICE_ATTRIBUTE_INTEGRATED) != 0),
      .clock_hertz = hertz(CU_DEVICE_ATTRIBUTE_CLOCK_RATE),
      .single_to_double_ratio = number(CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO),
      .has_clusters = number(CU_DEVICE_ATTRIBUTE_CLUSTER_LAUNCH) != 0,
      .has_coherent_link = number(CU_DEVICE_ATTRIBUTE_INTEGRATED) != 0 ||
                           number(CU_DEVICE_ATTRIBUTE_HOST_NATIVE_ATOMIC_SUPPORTED) != 0,
  };
}

/// No attribute has this. The driver answers only for a kernel, and any small one will do.
int ask_for_cluster_blocks(const Device& device) {
  constexpr int one_warp = 32;
  const DeviceScope scope(device);
  const LoadedKernel loaded = load_built_in(device, "strided_copy", "copy_straight_f32");
  for (int blocks = machine::largest_cluster_blocks; blocks > machine::portable_cluster_blocks; --blocks) {
    if (Kernel(loaded, {.threads = one_warp, .cluster_blocks = blocks}).resident_blocks() > 0) return blocks;
  }
  return machine::portable_cluster_blocks;
}

/// A Device for a context of the program's own. Plans point to it, so it stays, for a later context.
struct ProgramDevice {
  Device device;
  ProgramContext context{};
  ProgramDevice* older = nullptr;
};

struct Gpu {
  Gpu(int ordinal, CUdevice device)
      : handle(device),
        primary(ordinal, read_properties(device)),
        primary_context(device),
        pool(device, primary.properties().memory_bytes) {}

  template <class Condition>
  ProgramDevice* find_program_device(const Condition& condition) const {
    ProgramDevice* found = newest;
    while (found != nullptr && !condition(*found)) found = found->older;
    return found;
  }

  /// For the current context, which is on this GPU and may be new to us.
  const Device& device_for(CUcontext current, std::uint64_t id) {
    const CallScope call;
    const std::scoped_lock lock(mutex);
    if (primary_context.is_active() && primary_context.state().value().handle == current) return primary;
    ProgramDevice* found = find_program_device([&](ProgramDevice& old) { return old.context.has_id(id); });
    if (found == nullptr)
      found = find_program_device([&](ProgramDevice& old) { return old.context.adopt(current, id); });
    if (found != nullptr) return found->device;
    auto added = std::make_unique<ProgramDevice>(primary);
    added->context.adopt(current, id);
    added->older = newest;
    newest = added.release();
    return newest.load()->device;
  }

  CUdevice handle;
  Device primary;
  PrimaryContext primary_context;
  Pool pool;
  std::mutex mutex;  ///< For changing the list. Reading needs none.
  std::atomic<ProgramDevice*> newest = nullptr;
  std::atomic<int> most_cluster_blocks = 0;  ///< 0 until the driver has been asked.
};

/// By ordinal.
struct Gpus : std::deque<Gpu> {
  Gpus() {
    int count = 0;
    check(driver().cuDeviceGetCount(&count), "count the GPUs");
    for (int ordinal = 0; ordinal < count; ++ordinal) {
      CUdevice handle = 0;
      check(driver().cuDeviceGet(&handle, ordinal), "find a GPU");
      emplace_back(ordinal, handle);
    }
  }
};

/// Only once the driver has started.
Gpus& gpus() { return immortal<Gpus>(); }

Gpu& gpu_of(const Device& device) { return gpus()[static_cast<std::size_t>(device.ordinal())]; }

bool was_opened(const Device& device) {
  if (device.precompiled() != nullptr || !is_started() || why_no_gpu()) return false;
  const Gpu& gpu = gpu_of(device);
  return &device == &gpu.primary || gpu.find_program_device([&](const ProgramDevice& known) {
    return &known.device == &device;
  }) != nullptr;
}

/// The GPU of the current context.
Gpu& current_gpu() {
  CUdevice handle = 0;
  check(driver().cuCtxGetDevice(&handle), "find the GPU of the current context");
  return *std::ranges::find(gpus(), handle, &Gpu::handle);
}

const Device* device_in(CUcontext context) {
  for (const Gpu& gpu : gpus()) {
    if (gpu.primary_context.is_known_as(context)) return &gpu.primary;
  }
  unsigned long long id = 0;
  const CUresult result = driver().cuCtxGetId(context, &id);
  // A primary context stays current after a reset. No stream has one that is gone.
  if (result == CUDA_ERROR_CONTEXT_IS_DESTROYED) return &current_gpu().primary;
  check(result, "identify the program's context");
  for (const Gpu& gpu : gpus()) {
    const auto is_it = [id](const ProgramDevice& known) { return known.context.has_id(id); };
    if (const ProgramDevice* const found = gpu.find_program_device(is_it)) return &found->device;
  }
  const PushedContext pushed(context);
  return &current_gpu().device_for(context, id);
}

}  // namespace

std::optional<std::string> why_no_gpu() {
  if (std::optional<std::string> failure = start_driver()) return failure;
  try {
    if (gpus().empty()) return "the driver reports no GPU";
  } catch (const Error& error) {
    return error.what();
  }
  return std::nullopt;
}

void require_gpu() {
  // Every call comes here.
  static constinit std::atomic<bool> has_gpu = false;
  if (has_gpu && !is_forked()) return;
  if (const std::optional<std::string> reason = why_no_gpu()) fail(Status::no_gpu, "no GPU: {}", *reason);
  has_gpu = true;
}

int device_count() { return why_no_gpu() ? 0 : static_cast<int>(gpus().size()); }

bool is_default_stream(Stream stream) { return is_legacy_stream(stream) || stream == CU_STREAM_PER_THREAD; }

const Device* device_of_stream(Stream stream) {
  require_gpu();
  CUcontext context = nullptr;
  // A call that fails would show as an error under compute-sanitizer, so none needs a current context.
  check(is_default_stream(stream) ? driver().cuCtxGetCurrent(&context)
                                  : driver().cuStreamGetCtx(handle_of(stream), &context),
        "find the stream's context");
  return context == nullptr ? nullptr : device_in(context);
}

const Device& open_device(std::optional<int> ordinal, Stream stream, int turn) {
  const Device* const callers = device_of_stream(stream);
  if (callers != nullptr && (!ordinal || callers->ordinal() == *ordinal)) return *callers;
  if (!is_default_stream(stream)) return open_device(ordinal, nullptr, turn);
  const int chosen = ordinal.value_or(turn % static_cast<int>(gpus().size()));
  if (chosen < 0 || chosen >= std::ssize(gpus())) {
    fail(Status::invalid, "there is no GPU {}; choose one from 0 to {}", chosen, gpus().size() - 1);
  }
  return gpus()[static_cast<std::size_t>(chosen)].primary;
}

const Device& open_device(int ordinal) { return open_device(ordinal, nullptr); }
const Device& current_device() { return open_device(std::nullopt, nullptr); }

const Device* active_primary_device() {
  const auto gpu =
      std::ranges::find_if(gpus(), [](const Gpu& one) { return one.primary_context.is_active(); });
  return gpu == gpus().end() ? nullptr : &gpu->primary;
}

Context& context_of(const Device& device) {
  const Device* const real = device.precompiled() != nullptr ? device.precompiled()->device : &device;
  Gpu& gpu = gpu_of(device);
  ProgramDevice* const found =
      gpu.find_program_device([real](const ProgramDevice& known) { return &known.device == real; });
  if (found != nullptr) return found->context;
  return gpu.primary_context;
}

int most_cluster_blocks(const Device& device) {
  if (!device.properties().has_clusters || !was_opened(device))
    return profile_of(device.properties()).cluster_blocks;
  std::atomic<int>& known = gpu_of(device).most_cluster_blocks;
  try {
    if (known == 0) known = ask_for_cluster_blocks(device);
  } catch (const Error& error) {
    // There is no code for this GPU and no NVRTC, which must not keep the planner from cuFFT.
    if (error.status() != Status::unsupported) throw;
    return machine::portable_cluster_blocks;
  }
  return known;
}

Pool& pool_of(const Device& device) { return gpu_of(device).pool; }

bool empty_pools() {
  if (!is_started() || why_no_gpu()) return false;
  const CallScope call;
  return std::ranges::count_if(gpus(), [](Gpu& gpu) { return gpu.pool.empty_out(); }) > 0;
}

void for_each_context(CUdevice device, void (Context::*action)()) {
  Gpu& gpu = *std::ranges::find(gpus(), device, &Gpu::handle);
  (gpu.primary_context.*action)();
  for (ProgramDevice* known = gpu.newest; known != nullptr; known = known->older) (known->context.*action)();
}

}  // namespace tilefly::gpu
