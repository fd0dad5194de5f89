// The reference GPUs of src/machine, as a driver would report them.
#pragma once

#include <span>

#include "gpu/device.hpp"
#include "machine/gpu_profile.hpp"

namespace tilefly::gpu {

/// By rising architecture.
std::span<const DeviceProperties> reference_gpus();

/// Throws invalid, with the list, if there is none.
const DeviceProperties& reference_gpu(int architecture);

inline const machine::GpuProfile& profile_of(const DeviceProperties& gpu) {
  return machine::nearest_gpu(gpu.architecture).profile;
}

}  // namespace tilefly::gpu
