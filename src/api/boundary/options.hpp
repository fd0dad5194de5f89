// The two public structs that may grow, checked and with their defaults filled in.
#pragma once

#include <tilefly/tilefly.h>

#include <cstddef>
#include <optional>
#include <string_view>

#include "base/settings.hpp"
#include "planner/planner.hpp"

namespace tilefly::api {

struct Options {
  Backend backend = Backend::automatic;
  Effort effort = Effort::estimate;
  Accuracy accuracy = Accuracy::full;
  int threads = 1;
  std::optional<int> device{};
  std::size_t max_device_bytes = 0;
  std::string_view solver{};
  gpu::Stream stream = nullptr;

  // Only the library and its own programs set these.
  const char* variant = nullptr;  ///< Of `solver`.
  const Script* script = nullptr;
  bool may_compile = true;
  int turn = 0;  ///< See gpu::open_device.

  /// The GPU that is named, else the stream's, in the stream's context if that is on it. Starts CUDA.
  [[nodiscard]] const gpu::Device& open_device() const;
};

/// Either may be null.
Options read_options(const tilefly_options* options);
tilefly_launch read_launch(const tilefly_launch* launch);

/// read_options for a planning call, which takes no stream.
Options planning_options(const tilefly_options* given);

}  // namespace tilefly::api
