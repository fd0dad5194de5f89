// Machine code in a device's context, behind a cache in memory. For this folder alone.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "gpu/driver.hpp"
#include "gpu/kernel.hpp"

namespace tilefly::gpu {

/// Wholly loaded, so that its first launch loads nothing, and allowed every BlockShape that the device has.
struct Kernel::Loaded {
  std::shared_ptr<void> module;
  CUfunction function = nullptr;
  std::string name;
  const Device* device = nullptr;
  bool can_wait_for_predecessor = false;  ///< With griddepcontrol.wait.
};

using LoadedKernel = std::shared_ptr<const Kernel::Loaded>;

LoadedKernel load_built_in(const Device& device, std::string_view file, std::string_view name);
LoadedKernel load_compiled(const Device& device, const std::string& text, std::string_view name);
LoadedKernel load_cubin(const Device& device, const std::string& cubin, std::string_view name);

/// Throws unsupported unless the device's PrecompiledKernels have code for this very text that its GPU can
/// load. An offline device only records the request.
LoadedKernel take_precompiled(const Device& device, const std::string& text, std::string_view name);

}  // namespace tilefly::gpu
