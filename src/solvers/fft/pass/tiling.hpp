// A pass with its tile chosen, and the kernel constants that follow from that.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "kernels/fft/shape.cuh"
#include "solvers/fft/pass/method.hpp"
#include "solvers/fft/pass/pass_split.hpp"

namespace tilefly::pass {

inline constexpr std::size_t most_tiled_loops = 2;

/// Where a pass reads or writes, as its place in the kernel dictates.
struct PassEnd {
  kernels::Space space = kernels::Space::device;
  bool outermost = true;
  bool staged = false;   ///< Through a plain copy between device and shared memory.
  bool is_ring = false;  ///< Nothing reads it after this pass.
};

struct Tiling {
  std::shared_ptr<const PassTask> task;
  std::vector<Method> methods{};       ///< One for each of the task's axes.
  std::vector<std::int64_t> widths{};  ///< How much of each of the task's first loops a tile takes.
  PassEnd source{};
  PassEnd sink{};
  int cluster_width = 0;
};

struct TiledPass {
  kernels::Pass shape{};           ///< Without its tables.
  std::int64_t ragged_length = 1;  ///< Of the loop that tiles overhang.
  std::int64_t tiles = 1;
  std::int64_t shared_bytes = 0;
};

/// The task with contiguous loops merged, and those first that tiles gain most from.
PassTask with_sorted_loops(PassTask task);

/// The widths that make a tile of about `lines` lines from the task's first loops.
std::vector<std::int64_t> widths_for(const PassTask& task, std::int64_t lines);

/// Shared memory is padded against bank conflicts up to `padded_bytes`. With 0 there is no such search.
TiledPass lay_out(const Tiling& tiling, std::int64_t padded_bytes);

/// Such as "16x16 by 8+copy".
std::string describe(const Tiling& tiling);

}  // namespace tilefly::pass
