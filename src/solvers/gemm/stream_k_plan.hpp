// Where stream-K (kernels/gemm/stream_k.cuh) cuts the tiles of a launch's last wave.
#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/gemm/pipeline_shape.cuh"

namespace tilefly {

struct StreamKPlan {
  kernels::StreamK tail{};  ///< With no tiles if sharing them would save nothing.
  std::int64_t blocks = 0;
  double saved_steps = 0;

  /// `workspace` has stream_k_bytes.
  [[nodiscard]] kernels::StreamK placed_at(std::byte* workspace) const;
};

/// For a kernel with one block on each multiprocessor.
StreamKPlan plan_stream_k(std::int64_t tiles, std::int64_t steps, int multiprocessors);

/// Enough for any plan.
std::size_t stream_k_bytes(int multiprocessors);

}  // namespace tilefly
