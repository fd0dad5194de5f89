// Kernels, built in or compiled at run time. Everything here but the queries needs a DeviceScope.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "gpu/device.hpp"

namespace tilefly::gpu {

/// What every launch of a kernel has in common. Blocks and grids have one dimension, and all shared memory
/// is dynamic.
struct BlockShape {
  int threads = 0;
  std::size_t shared_bytes = 0;
  int cluster_blocks = 1;
};

/// One instantiation of a kernel template.
struct KernelInstance {
  std::string header;  ///< Relative to src/, such as "kernels/fft/pass.cuh".
  std::string text;    ///< The constants and one TILEFLY_KERNEL; it follows the header's #include.
  std::string name;    ///< The name that `text` gives the kernel.
};

/// A loaded kernel that takes one struct by value. Copies share it, and the last may be dropped whenever a
/// Buffer may.
class Kernel {
 public:
  struct Loaded;

  Kernel(std::shared_ptr<const Loaded> loaded, BlockShape shape)
      : loaded_(std::move(loaded)), shape_(shape) {}

  /// Queues the kernel; never loads, compiles or waits. `blocks` is from 1 to 2^31 - 1.
  template <class Arguments>
  void launch(std::int64_t blocks, const Arguments& arguments, Stream stream) const {
    launch_bytes(blocks, std::as_bytes(std::span(&arguments, 1)), stream, false);
  }

  /// The same, but its start may overlap the end of the kernel before it. Its code for compute capability 9.0
  /// and later must call wait_for_predecessor before it touches device memory.
  template <class Arguments>
  void launch_early(std::int64_t blocks, const Arguments& arguments, Stream stream) const {
    launch_bytes(blocks, std::as_bytes(std::span(&arguments, 1)), stream, true);
  }

  /// How many of its blocks the whole device holds at once.
  [[nodiscard]] int resident_blocks() const;

 private:
  void launch_bytes(std::int64_t blocks, std::span<const std::byte> arguments, Stream stream,
                    bool early) const;

  std::shared_ptr<const Loaded> loaded_;
  BlockShape shape_;
};

/// A kernel that nvcc built into the library. `file` is its .cu file's name without folder or ending. Where
/// the library has no code that this device can run, the same file is compiled at run time. Throws
/// unsupported if that is impossible too.
Kernel built_in_kernel(const Device& device, std::string_view file, std::string_view name, BlockShape shape);

/// From memory, from the disk cache, or else from NVRTC. Throws unsupported if NVRTC is needed and missing,
/// upon which the planner takes its next candidate. Threads may compile different kernels at once.
Kernel compiled_kernel(const Device& device, const KernelInstance& instance, BlockShape shape);

/// Empties the cache in memory. Plans keep their own kernels.
void forget_loaded_kernels();

}  // namespace tilefly::gpu
