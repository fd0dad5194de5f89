// The stand-in's modules and launches, with the limits of the hardware.
#include <algorithm>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <span>
#include <sstream>
#include <string>

#include "gpu/embedded.hpp"
#include "gpu/source.hpp"
#include "standin/driver_state.hpp"
#include "standin/grid.hpp"
#include "standin/host_compiler.hpp"
#include "standin/image.hpp"

struct CUfunc_st {
  std::string name;
  const tilefly::standin::KernelEntry* entry = nullptr;
  unsigned long long context_id = 0;
  int max_shared_bytes = 48 << 10;
  int max_cluster_blocks = 8;
  std::shared_ptr<bool> is_loaded = std::make_shared<bool>(true);  ///< Queued launches share it.
};

struct CUmod_st {
  std::string architecture;
  std::string text;
  std::map<std::string, CUfunc_st> functions{};
};

namespace tilefly::standin {
namespace {

constexpr int max_threads_per_block = 1024;
constexpr int max_blocks_per_multiprocessor = 32;
constexpr int reserved_shared_bytes_per_block = 1024;
constexpr std::size_t max_argument_bytes = 4096;

int attribute(CUdevice_attribute which) { return current_context().attributes.at(which); }
int architecture() {
  return 10 * attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
         attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
}

/// GB10's is made up. It is neither of the usual sizes, so only the driver can tell it.
int largest_cluster() {
  if (architecture() == 121) return 12;
  return architecture() == 90 ? 16 : 8;
}

bool runs_machine_code_for(int built) { return built <= architecture() && built / 10 == architecture() / 10; }

/// Whether the portable fatbins hold machine code for this device, or PTX that is no newer.
bool has_portable_code() {
  std::istringstream list(gpu::embedded_architectures());
  for (std::string word; list >> word;) {
    const int built = std::stoi(word.substr(word.find('_') + 1));
    if (word.starts_with("sm_") ? runs_machine_code_for(built) : built <= architecture()) return true;
  }
  return false;
}

/// An image comes without its size, so this reads no further than the first difference.
bool starts_with(const void* image, std::span<const std::byte> opening) {
  return !opening.empty() &&
         std::mismatch(opening.begin(), opening.end(), static_cast<const std::byte*>(image)).first ==
             opening.end();
}

/// A fatbin is recognised by its bytes, and stands for the .cu file that it was made from.
CUmod_st module_of(const void* image) {
  if (starts_with(image, std::as_bytes(std::span(image_opening)))) {
    const std::string rest = static_cast<const char*>(image) + image_opening.size();
    const bool is_ptx = rest.substr(0, rest.find('\n')).ends_with(ptx_mark);
    require(is_ptx ? std::stoi(rest) <= architecture() : runs_machine_code_for(std::stoi(rest)),
            CUDA_ERROR_NO_BINARY_FOR_GPU);
    return {.architecture = rest.substr(0, rest.find('\n')), .text = rest.substr(rest.find('\n') + 1)};
  }
  const std::span<const gpu::EmbeddedFatbin> fatbins = gpu::embedded_fatbins();
  const auto fatbin = std::ranges::find_if(
      fatbins, [&](const auto& entry) { return starts_with(image, {entry.image, entry.size}); });
  require(fatbin != fatbins.end(), CUDA_ERROR_INVALID_IMAGE);
  const bool hopper = fatbin->hopper_only != 0;
  require(hopper ? architecture() == 90 : has_portable_code(), CUDA_ERROR_NO_BINARY_FOR_GPU);
  return {.architecture = hopper ? "90a" : std::to_string(architecture()),
          .text = gpu::include_line(fatbin->path)};
}

/// The model knows nothing of registers, so it takes a kernel to use all that its launch bounds allow.
int blocks_per_multiprocessor(const CUfunc_st& function, int threads, std::size_t shared_bytes) {
  if (shared_bytes > static_cast<std::size_t>(function.max_shared_bytes)) return 0;
  constexpr int threads_at_most_registers = 256;
  const KernelEntry& entry = *function.entry;
  const int warp_threads = (threads + 31) / 32 * 32;
  const int bound_threads = (entry.max_threads + 31) / 32 * 32 * std::max(entry.least_blocks, 1);
  return std::min({max_blocks_per_multiprocessor,
                   std::max(bound_threads, threads_at_most_registers) / warp_threads,
                   attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR) / warp_threads,
                   attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR) /
                       (static_cast<int>(shared_bytes) + reserved_shared_bytes_per_block)});
}

int cluster_blocks_of(const CUlaunchConfig& config, const CUfunc_st& function) {
  int blocks = 1;
  for (const CUlaunchAttribute& given : std::span(config.attrs, config.numAttrs)) {
    const bool is_cluster = given.id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION;
    require(is_cluster
                ? attribute(CU_DEVICE_ATTRIBUTE_CLUSTER_LAUNCH) != 0
                : given.id == CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION && architecture() >= 90,
            CUDA_ERROR_NOT_SUPPORTED);
    if (is_cluster) blocks = static_cast<int>(given.value.clusterDim.x);
  }
  require(
      blocks == 1 || (blocks > 1 && blocks <= function.max_cluster_blocks && config.gridDimX % blocks == 0),
      CUDA_ERROR_INVALID_CLUSTER_SIZE);
  return blocks;
}

int resident_clusters(const CUlaunchConfig& config, const CUfunc_st& function) {
  return blocks_per_multiprocessor(function, static_cast<int>(config.blockDimX), config.sharedMemBytes) *
         attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT) / cluster_blocks_of(config, function);
}

Launch checked_launch(const CUlaunchConfig& config, const CUfunc_st& function, const std::byte* arguments) {
  const KernelEntry& entry = *function.entry;
  const auto threads = static_cast<int>(config.blockDimX);
  require(function.context_id == current_context().id, CUDA_ERROR_INVALID_HANDLE);
  require(config.gridDimX >= 1 && config.gridDimX <= INT_MAX && threads >= 1 &&
              threads <= entry.max_threads && resident_clusters(config, function) > 0,
          CUDA_ERROR_INVALID_VALUE);
  const int cluster_blocks = cluster_blocks_of(config, function);
  const bool is_early =
      std::ranges::count(std::span(config.attrs, config.numAttrs),
                         CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION, &CUlaunchAttribute::id) > 0;
  return {.name = function.name,
          .kernel = &entry,
          .arguments = {arguments, arguments + entry.argument_bytes},
          .blocks = config.gridDimX,
          .threads = threads,
          .cluster_blocks = cluster_blocks,
          .shared_bytes = config.sharedMemBytes,
          .resident_blocks = static_cast<unsigned>(resident_clusters(config, function) * cluster_blocks),
          .is_early = is_early};
}

}  // namespace
}  // namespace tilefly::standin

using namespace tilefly::standin;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
CUresult cuModuleLoadData(CUmodule* module, const void* image) {
  return call([&] {
    forbid_during_capture();
    require(free_bytes() > 0, CUDA_ERROR_OUT_OF_MEMORY);
    *module = new CUmod_st(module_of(image));
    ++tally().modules;
  });
}

CUresult cuModuleUnload(CUmodule module) {
  return call_to_release([&] {
    forbid_during_capture();
    for (const auto& [name, function] : module->functions) *function.is_loaded = false;
    delete module;
    --tally().modules;
  });
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
  return call([&] {
    if (!module->functions.contains(name)) {
      forbid_during_capture();
      const KernelEntry* const entry = build_kernel(module->text, name, module->architecture);
      require(entry != nullptr, CUDA_ERROR_NOT_FOUND);
      require(entry->max_threads <= max_threads_per_block && entry->argument_bytes <= max_argument_bytes,
              CUDA_ERROR_INVALID_IMAGE);
      module->functions[name] = {.name = name, .entry = entry, .context_id = current_context().id};
    }
    *function = &module->functions[name];
  });
}

CUresult cuFuncGetAttribute(int* value, CUfunction_attribute which, CUfunction function) {
  return call([&] {
    if (which == CU_FUNC_ATTRIBUTE_PTX_VERSION) {
      *value = 10 * attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
      return;
    }
    require(which == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK || which == CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES,
            CUDA_ERROR_NOT_SUPPORTED);
    *value = which == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK ? function->entry->max_threads : 0;
  });
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute which, int value) {
  return call([&] {
    if (which == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES) {
      require(value <= attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN),
              CUDA_ERROR_INVALID_VALUE);
      function->max_shared_bytes = value;
    } else {
      require(which == CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED && value == 1,
              CUDA_ERROR_NOT_SUPPORTED);
      function->max_cluster_blocks = largest_cluster();
    }
  });
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, CUfunction function, int threads,
                                                     size_t shared_bytes) {
  return call([&] { *blocks = blocks_per_multiprocessor(*function, threads, shared_bytes); });
}

CUresult cuOccupancyMaxActiveClusters(int* clusters, CUfunction function, const CUlaunchConfig* config) {
  return call([&] { *clusters = resident_clusters(*config, *function); });
}

CUresult cuLaunchKernelEx(const CUlaunchConfig* config, CUfunction function, void** parameters, void**) {
  return call([&] {
    const Launch launch = checked_launch(*config, *function, static_cast<const std::byte*>(parameters[0]));
    enqueue(config->hStream, [launch, is_loaded = function->is_loaded] {
      if (!*is_loaded) {
        std::fputs("the stand-in for a GPU: a module was unloaded before its kernel ran\n", stderr);
        std::abort();
      }
      run_grid(launch);
    });
  });
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
