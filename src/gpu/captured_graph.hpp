// How long a graph that has captured our work lives.
#pragma once

#include <semaphore.h>

#include <cstdint>

#include "gpu/device.hpp"

namespace tilefly::gpu {

/// No other capture of the process has the same. The stream is being captured. Needs a DeviceScope.
std::uint64_t capture_id(Stream stream);

/// The graph that a stream is being captured into. The driver keeps its address, so it must not be destroyed
/// until it has ended. If the graph refuses to be followed, it never ends.
class CapturedGraph {
 public:
  /// Needs a DeviceScope.
  explicit CapturedGraph(Stream stream);
  ~CapturedGraph() = default;
  CapturedGraph(const CapturedGraph&) = delete;
  CapturedGraph& operator=(const CapturedGraph&) = delete;

  /// Whether the graph and all that were made from it are destroyed, and their launches done.
  [[nodiscard]] bool has_ended();

 private:
  sem_t ended_{};
};

}  // namespace tilefly::gpu
