// GPUs as the driver reports them, for searches and estimates that run without one.
#pragma once

#include "gpu/device.hpp"

namespace tilefly::test {

inline const gpu::DeviceProperties& h100() {
  static const gpu::DeviceProperties properties{.name = "H100",
                                                .architecture = 90,
                                                .multiprocessors = 132,
                                                .threads_per_multiprocessor = 2048,
                                                .registers_per_multiprocessor = 65536,
                                                .shared_bytes_per_block = 227 << 10,
                                                .shared_bytes_per_multiprocessor = 228 << 10,
                                                .l2_bytes = 50 << 20,
                                                .memory_bytes = std::size_t{80} << 30,
                                                .memory_bytes_per_second = 3352.32e9,
                                                .clock_hertz = 1.98e9,
                                                .single_to_double_ratio = 2,
                                                .has_clusters = true};
  return properties;
}

/// It has the least shared memory of all that are supported.
inline const gpu::DeviceProperties& t4() {
  static const gpu::DeviceProperties properties{.name = "T4",
                                                .architecture = 75,
                                                .multiprocessors = 40,
                                                .threads_per_multiprocessor = 1024,
                                                .registers_per_multiprocessor = 65536,
                                                .shared_bytes_per_block = 64 << 10,
                                                .shared_bytes_per_multiprocessor = 64 << 10,
                                                .l2_bytes = 4 << 20,
                                                .memory_bytes = std::size_t{16} << 30,
                                                .memory_bytes_per_second = 320e9,
                                                .clock_hertz = 1.59e9,
                                                .single_to_double_ratio = 32};
  return properties;
}

}  // namespace tilefly::test
