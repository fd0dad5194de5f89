// What it costs to move host arrays to a GPU and back. The rates are those of an H100 on PCI Express 5.
#pragma once

#include <algorithm>

#include "gpu/device.hpp"

namespace tilefly::staging {

/// More threads than this add nothing: the link is full.
inline constexpr int most_movers = 16;

/// The time for `up` and `down` bytes that cross at once. A null device is one that has not been looked at
/// yet, and is taken to be fast.
inline double link_seconds(double up, double down, int threads, const gpu::Device* device) {
  // GPUs before Hopper have half the lanes' rate.
  const double one_way = device == nullptr || device->properties().architecture >= 90 ? 46e9 : 24e9;
  // Threads copy between the program's memory and pinned buffers, until the host's memory is the limit.
  const double copying = std::min(6e9 * std::min(threads, most_movers), 56e9);
  return std::max(std::max(up, down) / one_way, (up + down) / copying);
}

/// The device memory that one call may take. The rest is left to the program and the driver.
inline std::size_t room_on(const gpu::Device& device, std::size_t max_device_bytes) {
  return std::min(max_device_bytes, device.properties().memory_bytes / 4 * 3);
}

/// An upload, a launch and a download that each wait for the one before, however small.
inline constexpr double round_trip_seconds = 40e-6;

}  // namespace tilefly::staging
