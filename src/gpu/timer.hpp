// Points in a stream, and time as the GPU sees it.
#pragma once

#include <memory>

#include "gpu/device.hpp"

namespace tilefly::gpu {

/// A point in a stream that the host can wait for. Needs a DeviceScope.
class Event {
 public:
  explicit Event(const Device& device);

  void record(Stream stream);
  void wait() const;

 private:
  std::shared_ptr<void> handle_;
};

/// Times the work that is queued on a stream between `start` and `stop`, as often as wanted. Needs a
/// DeviceScope.
class Timer {
 public:
  explicit Timer(const Device& device);

  void start(Stream stream);
  void stop(Stream stream);

  /// Waits for that work. The resolution is about half a microsecond.
  [[nodiscard]] double seconds() const;

 private:
  std::shared_ptr<void> start_;
  std::shared_ptr<void> stop_;
};

}  // namespace tilefly::gpu
