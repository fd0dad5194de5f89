#include "gpu/module.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/fork_safe.hpp"
#include "base/lru_cache.hpp"
#include "gpu/compiler.hpp"
#include "gpu/context.hpp"
#include "gpu/embedded.hpp"
#include "gpu/precompiled_kernels.hpp"

namespace tilefly::gpu {
namespace {

/// A plan keeps its own kernels alive, so this bounds only those kept for later plans: about a thousand.
constexpr std::size_t max_module_bytes = std::size_t{64} << 20;

constexpr int first_architecture_with_griddepcontrol = 90;

/// Earlier drivers cannot capture an early launch in a graph.
constexpr int first_driver_with_early_launches = 12030;

using Module = std::shared_ptr<void>;

struct Modules : LruCache<std::string, Module> {
  Modules() : LruCache(max_module_bytes) {}
};

/// No two contexts share a generation, so it names the context too.
std::string key_of(const Device& device, std::string_view text) {
  return format("{} {}", device.generation(), text);
}

/// Throws unsupported where the fault is that the image has no code for this device.
void check_loaded(CUresult result) {
  if (result == CUDA_ERROR_NO_BINARY_FOR_GPU || result == CUDA_ERROR_UNSUPPORTED_PTX_VERSION ||
      result == CUDA_ERROR_JIT_COMPILER_NOT_FOUND || result == CUDA_ERROR_JIT_COMPILATION_DISABLED) {
    fail(Status::unsupported, "the kernel has no code that this GPU and driver can run");
  }
  check(result, "load a kernel");
}

Module load_module(const Device& device, const std::string& key, std::span<const std::byte> image) {
  CUmodule handle = nullptr;
  check_loaded(
      pool_of(device).making_room_for([&] { return driver().cuModuleLoadData(&handle, image.data()); }));
  Module module =
      own(device, handle, [](void* owned) { driver().cuModuleUnload(static_cast<CUmodule>(owned)); });
  immortal<Modules>().insert(key, module, key.size() + image.size());
  return module;
}

LoadedKernel load_function(const Device& device, Module module, std::string_view name) {
  Kernel::Loaded loaded{.module = std::move(module), .name = std::string(name), .device = &device};
  // Asking for a function by name is what makes a lazy driver load it.
  const CUresult result = pool_of(device).making_room_for([&] {
    return driver().cuModuleGetFunction(&loaded.function, static_cast<CUmodule>(loaded.module.get()),
                                        loaded.name.c_str());
  });
  if (result == CUDA_ERROR_NOT_FOUND) fail(Status::internal, "there is no kernel named {}", name);
  check_loaded(result);

  // These are limits, and cost nothing to a launch that needs less.
  int static_bytes = 0;
  check(driver().cuFuncGetAttribute(&static_bytes, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, loaded.function),
        "read a kernel's properties");
  check(driver().cuFuncSetAttribute(
            loaded.function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
            static_cast<int>(device.properties().shared_bytes_per_block) - static_bytes),
        "give a kernel its shared memory");
  if (device.properties().has_clusters) {
    check(
        driver().cuFuncSetAttribute(loaded.function, CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED, 1),
        "allow a kernel large clusters");
  }
  // It is the code's architecture that counts, since a later GPU may run PTX for an earlier one.
  int architecture = 0;
  check(driver().cuFuncGetAttribute(&architecture, CU_FUNC_ATTRIBUTE_PTX_VERSION, loaded.function),
        "read a kernel's properties");
  loaded.can_wait_for_predecessor = architecture >= first_architecture_with_griddepcontrol &&
                                    started_version() >= first_driver_with_early_launches;
  return std::make_shared<const Kernel::Loaded>(std::move(loaded));
}

LoadedKernel load_image(const Device& device, std::string_view label, std::span<const std::byte> image,
                        std::string_view name) {
  const OutsideCapture outside;
  const std::string key = key_of(device, label);
  std::optional<Module> module = immortal<Modules>().find(key);
  if (!module) module = load_module(device, key, image);
  return load_function(device, *module, name);
}

LoadedKernel load_fatbin(const Device& device, const EmbeddedFatbin& fatbin, std::string_view name) {
  return load_image(device, fatbin.path, {fatbin.image, fatbin.size}, name);
}

/// Generated code carries its own copy of a built-in kernel, since the library that runs it may have been
/// built for other architectures.
LoadedKernel load_precompiled_or_fatbin(const Device& device, const EmbeddedFatbin& fatbin,
                                        std::string_view name) {
  const std::string text = format("#define TILEFLY_WANTS_{} TILEFLY_WANTED\n{}{}", name,
                                  include_line("kernels/common/one_kernel.cuh"), include_line(fatbin.path));
  try {
    return take_precompiled(device, text, name);
  } catch (const Error& error) {
    if (error.status() != Status::unsupported || fatbin.image == nullptr) throw;
  }
  return load_fatbin(*device.precompiled()->device, fatbin, name);
}

}  // namespace

LoadedKernel load_built_in(const Device& device, std::string_view file, std::string_view name) {
  const std::span<const EmbeddedFatbin> fatbins = embedded_fatbins();
  const auto fatbin = std::ranges::find_if(fatbins, [&](const auto& entry) { return entry.name == file; });
  if (fatbin == fatbins.end()) fail(Status::internal, "there is no file of kernels named {}", file);
  if (fatbin->hopper_only != 0 && device.properties().architecture != 90) {
    fail(Status::unsupported, "the kernel {} needs a GPU of compute capability 9.0", name);
  }
  if (device.precompiled() != nullptr) return load_precompiled_or_fatbin(device, *fatbin, name);
  try {
    if (fatbin->image != nullptr) return load_fatbin(device, *fatbin, name);
  } catch (const Error& error) {
    if (error.status() != Status::unsupported) throw;
  }
  return load_compiled(device, include_line(fatbin->path), name);
}

LoadedKernel load_compiled(const Device& device, const std::string& text, std::string_view name) {
  if (device.precompiled() != nullptr) return take_precompiled(device, text, name);
  const OutsideCapture outside;
  const std::string key = key_of(device, text);
  std::optional<Module> module = immortal<Modules>().find(key);
  if (!module) {
    const std::string cubin = machine_code(make_source(text, device.properties().architecture));
    module = load_module(device, key, std::as_bytes(std::span(cubin)));
  }
  return load_function(device, *module, name);
}

LoadedKernel load_cubin(const Device& device, const std::string& cubin, std::string_view name) {
  return load_image(device, checksum(cubin), std::as_bytes(std::span(cubin)), name);
}

void forget_loaded_kernels() { immortal<Modules>().clear(); }

}  // namespace tilefly::gpu
