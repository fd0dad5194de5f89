// What it costs to move host arrays to a GPU and back.
#pragma once

#include <algorithm>

#include "gpu/reference_gpus.hpp"
#include "machine/cpu_profile.hpp"

namespace tilefly::staging {

/// More threads than this add nothing: the link is full.
inline constexpr int most_copy_threads = 16;

/// A null device is one that has not been looked at yet.
inline const gpu::DeviceProperties& properties_of(const gpu::Device* device) {
  return device != nullptr ? device->properties() : gpu::reference_gpu(machine::usual_architecture);
}

/// The time for `up` and `down` bytes that cross at once.
inline double link_seconds(double up, double down, int threads, const gpu::Device* device) {
  const gpu::DeviceProperties& gpu = properties_of(device);
  // A coherent link is faster than the threads, which copy between the program's memory and pinned buffers.
  const double one_way =
      gpu.has_coherent_link ? gpu.memory_bytes_per_second / 2 : profile_of(gpu).link_bytes_per_second;
  const double copying = std::min<double>(machine::cpu::core_staging_bytes_per_second * threads,
                                          machine::cpu::staging_bytes_per_second);
  return std::max(std::max(up, down) / one_way, (up + down) / copying);
}

/// The device memory that one call may take. The rest is left to the program and the driver.
inline std::size_t room_on(const gpu::Device& device, std::size_t max_device_bytes) {
  return std::min(max_device_bytes, device.properties().memory_bytes / 4 * 3);
}

using machine::cpu::round_trip_seconds;

}  // namespace tilefly::staging
