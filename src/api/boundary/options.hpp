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
  Backend backend;
  Effort effort;
  Accuracy accuracy;
  int threads;
  std::optional<int> device;
  std::size_t max_device_bytes;
  std::string_view solver;
  gpu::Stream stream;

  /// The GPU that is named, else the stream's, in the stream's context if that is on it. Starts CUDA.
  [[nodiscard]] const gpu::Device& open_device() const;
};

/// Either may be null.
Options read_options(const tilefly_options* options);
tilefly_launch read_launch(const tilefly_launch* launch);

}  // namespace tilefly::api
