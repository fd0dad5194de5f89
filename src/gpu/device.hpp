// GPUs and their contexts. No header of this folder that a solver needs includes CUDA's, so solvers compile
// the same with and without a toolkit. Failures are thrown as Error.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

namespace tilefly::gpu {

inline constexpr int warp_threads = 32;
/// The least that a GPU reads or writes in its memory.
inline constexpr int sector_bytes = 32;

/// A CUstream. Null is the legacy default stream.
using Stream = void*;

struct DeviceProperties {
  std::string name;
  int architecture = 0;  ///< 90 for compute capability 9.0.
  int multiprocessors = 0;
  int threads_per_multiprocessor = 0;
  int registers_per_multiprocessor = 0;
  std::size_t shared_bytes_per_block = 0;  ///< The most that a kernel can ask for.
  std::size_t shared_bytes_per_multiprocessor = 0;
  std::size_t l2_bytes = 0;
  std::size_t memory_bytes = 0;
  double memory_bytes_per_second = 0;  ///< The bus's peak, from its clock and width.
  double clock_hertz = 0;
  int single_to_double_ratio = 0;  ///< How many times faster single-precision arithmetic is.
  bool has_clusters = false;
  bool has_coherent_link = false;  ///< To the host: NVLink or one shared memory, and not PCI Express.
};

struct PrecompiledKernels;

/// A GPU in one of its contexts. Those that are opened live until exit, and are known by their address. One
/// with PrecompiledKernels runs on their device, but shows solvers the properties that those kernels were
/// planned for.
class Device {
 public:
  /// The ordinal of a device that is not there, and only records which kernels are asked for. Plans can be
  /// built on it, but not run.
  static constexpr int offline = -1;

  Device(int ordinal, DeviceProperties properties, PrecompiledKernels* precompiled = nullptr)
      : ordinal_(ordinal), properties_(std::move(properties)), precompiled_(precompiled) {}
  [[nodiscard]] bool is_offline() const { return ordinal_ == offline; }
  [[nodiscard]] PrecompiledKernels* precompiled() const { return precompiled_; }
  [[nodiscard]] int ordinal() const { return ordinal_; }
  [[nodiscard]] const DeviceProperties& properties() const { return properties_; }

  /// Changes when the program resets the device or destroys the context, with all that was made in it.
  [[nodiscard]] std::uint64_t generation() const;

 private:
  int ordinal_;
  DeviceProperties properties_;
  PrecompiledKernels* precompiled_;
};

/// Why no GPU can be used (built without CUDA, no driver, a stub, no device, a forked child), or nothing if
/// one can. Starts CUDA.
std::optional<std::string> why_no_gpu();

/// Whether the program or we have opened the driver. Quick enough for every call.
bool driver_is_loaded();

/// Whether we have started CUDA, or tried to.
bool is_started();

/// True in a child of a process in which we started CUDA.
bool is_forked();

/// Starts CUDA. 0 if no GPU can be used.
int device_count();

/// In the current context if that is on this GPU, else in the primary one. Starts CUDA. Throws no_gpu or
/// invalid.
const Device& open_device(int ordinal);

/// The device of the calling thread's current context, else the first. Starts CUDA.
const Device& current_device();

/// The most blocks in a cluster. For a device that was opened the driver is asked, which the first time loads
/// a kernel. Any other has its profile's number.
int most_cluster_blocks(const Device& device);

/// Makes a device's context current, and restores the caller's afterwards. The API layer holds one
/// while it plans or runs, so solvers need none.
class DeviceScope {
 public:
  explicit DeviceScope(const Device& device);
  ~DeviceScope();  // NOLINT(performance-trivially-destructible): only without CUDA
  DeviceScope(const DeviceScope&) = delete;
  DeviceScope& operator=(const DeviceScope&) = delete;

 private:
  bool pushed_ = false;
};

// These need a DeviceScope.
void synchronize(Stream stream);
bool is_capturing(Stream stream);

/// A stream that does not wait for the legacy default stream. `get()` is its Stream. It may be dropped
/// whenever a Buffer may.
using OwnedStream = std::shared_ptr<void>;
OwnedStream create_stream(const Device& device);

}  // namespace tilefly::gpu
