// Kernels that are compiled ahead of time. A device that has them uses only these and the built-in ones, and
// never the compiler or its cache.
#pragma once

#include <map>
#include <mutex>
#include <string>

namespace tilefly::gpu {

class Device;

struct PrecompiledKernels {
  /// A kernel that is yet to be compiled.
  struct Order {
    std::string name;
    std::string text;  ///< For the compiler. It defines no other kernel.
  };

  // Both are keyed by a checksum of the kernel's text and of all that it includes.
  std::map<std::string, std::string> cubins{};
  std::map<std::string, Order> orders{};  ///< What was asked of an offline device, which loads nothing.
  std::mutex orders_mutex{};

  const Device* device = nullptr;  ///< In whose context the kernels are loaded. Null for an offline one.
};

struct OrderedCode {
  std::string source;  ///< With all that it includes written out.
  std::string cubin;
  std::string ptx{};
};

/// Needs NVRTC, but no GPU.
OrderedCode compile_order(const PrecompiledKernels::Order& order, int architecture, bool with_ptx);

}  // namespace tilefly::gpu
