// Times calls that queue work on a GPU, one after another.
#pragma once

#include <cuda_runtime.h>
#include <tilefly/tilefly.h>

#include <algorithm>
#include <chrono>
#include <functional>
#include <limits>
#include <stdexcept>
#include <string>

namespace tilefly::gpu_calls {

/// Few enough calls that the driver's queue never fills, which would hide the host's time. The best round
/// counts.
inline constexpr int calls_per_round = 200;

/// For a status of CUDA, cuFFT, cuBLAS or Tilefly, each of which has 0 for success.
inline void require(int status) {
  if (status != 0) throw std::runtime_error("status " + std::to_string(status) + "; " + tilefly_last_error());
}

struct Timing {
  const char* name;
  std::function<int()> call;
  double host_us = std::numeric_limits<double>::infinity();   ///< Until the calls have returned.
  double total_us = std::numeric_limits<double>::infinity();  ///< Until the GPU has finished.

  void add_round() {
    const auto start = std::chrono::steady_clock::now();
    const auto elapsed = [start] {
      return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count();
    };
    for (int count = 0; count < calls_per_round; ++count) require(call());
    host_us = std::min(host_us, elapsed() / calls_per_round);
    require(cudaDeviceSynchronize());
    total_us = std::min(total_us, elapsed() / calls_per_round);
  }
};

}  // namespace tilefly::gpu_calls
