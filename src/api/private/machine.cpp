// The private functions that look at the machine: its GPU, its libraries and the cache folder.
#include <unistd.h>

#include <cerrno>
#include <fstream>
#include <system_error>

#include "api/boundary/guard.hpp"
#include "api/placement.hpp"
#include "api/private/common.hpp"
#include "base/error.hpp"
#include "base/files.hpp"
#include "base/settings.hpp"
#include "cpu/instruction_sets.hpp"
#include "gpu/caller.hpp"
#include "gpu/kernel.hpp"
#include "gpu/kernel_cache.hpp"
#include "gpu/libraries.hpp"
#include "gpu/memory.hpp"
#include "gpu/switches.hpp"
#include "gpu/timer.hpp"
#include "planner/wisdom.hpp"

using namespace tilefly;

namespace {

std::string cpu_name() {
  std::ifstream description("/proc/cpuinfo");
  for (std::string line; std::getline(description, line);) {
    const std::size_t colon = line.find(": ");
    if (line.starts_with("model name") && colon != std::string::npos) return line.substr(colon + 2);
  }
  return "unnamed";
}

std::string describe(const gpu::DeviceProperties& device) {
  return format("{}, sm_{}, {} multiprocessors, {:.1f} GiB at {:.0f} GB/s", device.name, device.architecture,
                device.multiprocessors, static_cast<double>(device.memory_bytes) * 0x1p-30,
                device.memory_bytes_per_second * 1e-9);
}

void add_gpu_facts(std::vector<Fact>& facts) {
  if (const auto reason = gpu::why_no_gpu()) facts.push_back({.name = "GPU", .value = "none: " + *reason});
  for (int ordinal = 0; ordinal < gpu::device_count(); ++ordinal) {
    facts.push_back(
        {.name = format("GPU {}", ordinal), .value = describe(gpu::open_device(ordinal).properties())});
  }
  facts.push_back({.name = "CUDA toolkit", .value = gpu::toolkit_version().value_or("none")});
  facts.push_back({.name = "CUDA driver", .value = gpu::driver_version().value_or("none")});
  if (const std::string switches = gpu::code_switches_text(gpu::kernel_switches()); !switches.empty()) {
    facts.push_back({.name = "switches", .value = switches});
  }
  for (const gpu::LibraryReport& library : gpu::report_libraries()) {
    facts.push_back({.name = library.name,
                     .value = library.path.empty() ? "not opened: " + library.failure : library.path});
  }
}

/// A program on MPI that knows nothing of GPUs would otherwise send every rank's work to the first.
api::Options drop_in_options() {
  tilefly_options automatic{};
  automatic.backend = TILEFLY_BACKEND_AUTO;
  api::Options options = api::read_options(&automatic);
  options.turn = rank_on_node();
  return options;
}

void remove_wisdom(const std::string& path) {
  if (unlink(path.c_str()) == 0 || errno == ENOENT) return;
  fail(Status::unsupported, "cannot remove {}: {}", path, std::generic_category().message(errno));
}

}  // namespace

tilefly_status tilefly_private_facts(bool with_gpus, std::vector<Fact>* facts) {
  return api::guarded(__func__, [&] {
    facts->push_back({.name = "CPU",
                      .value = format("{}, {} threads, {}", cpu_name(), default_threads(),
                                      cpu::best_instruction_set().name)});
    if (with_gpus) add_gpu_facts(*facts);
  });
}

tilefly_status tilefly_private_find_gpu() { return api::guarded(__func__, gpu::require_gpu); }

bool tilefly_private_is_forked() { return gpu::is_forked(); }

int tilefly_private_device_of(const void* address) {
  const gpu::ArraysOnStream never_captured(nullptr);
  int ordinal = 0;  // The driver fails to place only what the host cannot read.
  api::guarded(__func__, [&] { ordinal = gpu::device_of(address).value_or(-1); });
  return ordinal;
}

tilefly_status tilefly_private_choose_backend(const HostWork* work, int runs, PlacementReason* reason) {
  return api::guarded(__func__, [&] { *reason = api::choose_backend(*work, drop_in_options(), runs); });
}

tilefly_status tilefly_private_expect(const HostWork* work, double* gpu_seconds, double* saving) {
  return api::guarded(__func__, [&] {
    const api::Options options = drop_in_options();
    *gpu_seconds = api::gpu_seconds(*work, options, nullptr);
    *saving = api::saving_on_gpu(*work, options, nullptr);
  });
}

std::int32_t tilefly_private_drop_in_device() {
  std::int32_t device = 0;  // The call that gets this fails too, and says why.
  api::guarded(__func__, [&] { device = TILEFLY_DEVICE(drop_in_options().open_device().ordinal()); });
  return device;
}

tilefly_status tilefly_private_time(const std::function<void()>* work, double* seconds) {
  return api::guarded(__func__, [&] {
    const gpu::Device& device = gpu::current_device();
    const gpu::DeviceScope scope(device);
    gpu::Timer timer(device);
    timer.start(nullptr);
    (*work)();
    timer.stop(nullptr);
    *seconds = timer.seconds();
  });
}

tilefly_status tilefly_private_queue_copy(void* to, const void* from, std::size_t bytes,
                                          const tilefly_options* options) {
  return api::guarded(__func__, [&] {
    const api::Options checked = api::read_options(options);
    const gpu::DeviceScope scope(checked.open_device());
    gpu::copy_bytes(to, from, bytes, checked.stream);
  });
}

tilefly_status tilefly_private_compile(const char* source, const char* name, int threads,
                                       KernelLaunch* launch) {
  const char* const function = __func__;
  return api::guarded(function, [&] {
    const gpu::Device& device = gpu::current_device();
    const gpu::DeviceScope scope(device);
    const gpu::Kernel kernel = gpu::compiled_kernel(
        device, {.header = "kernels/common/primitives.cuh", .text = source, .name = name},
        {.threads = threads});
    *launch = [function, kernel, &device](std::int64_t blocks, const std::array<const void*, 2>& pointers) {
      return api::guarded(function, [&] {
        const gpu::DeviceScope launching(device);
        kernel.launch(blocks, pointers, nullptr);
      });
    };
  });
}

tilefly_status tilefly_private_forget_loaded_kernels() {
  return api::guarded(__func__, gpu::forget_loaded_kernels);
}

tilefly_status tilefly_private_cache(bool clear, CacheReport* report) {
  return api::guarded(__func__, [&] {
    for (const gpu::CachedKernel& kernel : clear ? gpu::clear_cached_kernels() : gpu::list_cached_kernels()) {
      ++report->kernels;
      report->kernel_bytes += kernel.bytes;
    }
    const std::optional<std::string> path = wisdom_path();
    if (!path) return;
    report->wisdom = read_private_file(*path).value_or("");
    if (clear) remove_wisdom(*path);
  });
}
