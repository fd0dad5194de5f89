// The arithmetic rates in which products on the GPU estimate their time.
#pragma once

#include "base/dtype.hpp"
#include "gpu/device.hpp"

namespace tilefly {

/// The peak of plain arithmetic, in real operations a second. Half-precision values are computed as single.
inline double plain_peak(const gpu::Device& device, DType type) {
  const gpu::DeviceProperties& properties = device.properties();
  const int lanes = properties.architecture <= 80 ? 64 : 128;
  const double single = 2 * properties.clock_hertz * lanes * properties.multiprocessors;
  return is_double(type) ? single / properties.single_to_double_ratio : single;
}

}  // namespace tilefly
