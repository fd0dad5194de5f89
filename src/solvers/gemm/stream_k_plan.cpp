#include "solvers/gemm/stream_k_plan.hpp"

#include <algorithm>

#include "base/checked.hpp"

namespace tilefly {
namespace {

constexpr std::size_t piece_bytes = kernels::consumer_threads * sizeof(kernels::Accumulator);

// Times on an H100, in steps of the main loop.
constexpr double turn_steps = 3;       // Between two of a helper's pieces.
constexpr double latency_steps = 1.2;  // From the end of its last until the owner sees that.
constexpr double taking_steps = 0.8;   // For the owner to add one.
constexpr double crowding_steps = 3;   // A full wave is slower than one that leaves multiprocessors idle.

}  // namespace

kernels::StreamK StreamKPlan::placed_at(std::byte* workspace) const {
  kernels::StreamK placed = tail;
  placed.sums = reinterpret_cast<kernels::Complex<float>*>(workspace);
  placed.counters = reinterpret_cast<unsigned*>(workspace + piece_bytes * tail.tiles * tail.pieces);
  return placed;
}

StreamKPlan plan_stream_k(std::int64_t tiles, std::int64_t steps, int multiprocessors) {
  const std::int64_t last_tiles = tiles % multiprocessors;
  if (last_tiles == 0) return {};
  const std::int64_t idle = multiprocessors - last_tiles;
  StreamKPlan best;
  for (std::int64_t pieces = 1; pieces <= std::max<std::int64_t>(idle / last_tiles, 1); ++pieces) {
    // Each helper takes so many pieces, and ends no later than the owners.
    const auto turns = static_cast<double>(divide_up(last_tiles * pieces, idle));
    const auto piece_steps =
        static_cast<int>((static_cast<double>(steps) - (turns - 1) * turn_steps - latency_steps) /
                         (turns + static_cast<double>(pieces)));
    const double saved_steps = static_cast<double>(pieces) * (piece_steps - taking_steps) - crowding_steps;
    if (saved_steps <= best.saved_steps) continue;
    best = {.tail = {.tiles = static_cast<unsigned>(last_tiles),
                     .pieces = static_cast<unsigned>(pieces),
                     .piece_steps = piece_steps},
            .blocks = std::min<std::int64_t>(tiles + last_tiles * pieces, multiprocessors),
            .saved_steps = saved_steps};
  }
  return best;
}

std::size_t stream_k_bytes(int multiprocessors) {
  return multiprocessors * (piece_bytes + kernels::consumer_warps * sizeof(unsigned));
}

}  // namespace tilefly
