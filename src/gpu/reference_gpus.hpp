// One GPU of each architecture, for planning without any.
#pragma once

#include <span>

#include "gpu/device.hpp"

namespace tilefly::gpu {

/// By rising architecture.
std::span<const DeviceProperties> reference_gpus();

/// Throws invalid, with the list, if there is none.
const DeviceProperties& reference_gpu(int architecture);

}  // namespace tilefly::gpu
