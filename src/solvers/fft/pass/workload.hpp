// What a tiled pass asks of the hardware, counted from its constants.
#pragma once

#include <cstdint>
#include <vector>

#include "solvers/fft/pass/tiling.hpp"

namespace tilefly::pass {

/// The counts are for one warp's round of butterflies, or of elements if it is a copy.
struct StageWork {
  int butterflies = 0;
  double instructions = 0;
  double arithmetic = 0;  ///< The floating-point share of the instructions.
  double wavefronts = 0;  ///< Cycles of L1 and shared memory.
  int value_bytes = 0;    ///< Of registers, for one butterfly.
  bool is_copy = false;
  bool overwrites = false;
  bool loads_device_memory = false;
  int spare_registers = 0;  ///< That it needs beyond the usual.
};

/// One tile's accesses to device memory, in one direction.
struct Traffic {
  double bytes = 0;
  double run_bytes = 0;        ///< How much of it is contiguous.
  bool aligned = true;         ///< Whether runs are whole sectors.
  bool aligned_lines = true;   ///< Whether they straddle no more cache lines than they must.
  double sectors = 0;          ///< That its warps ask for, with repeats.
  double partial_sectors = 0;  ///< Those of which a request uses only a part.
  double lines = 0;            ///< Cache lines that they ask for, with repeats.
};

struct Workload {
  std::vector<StageWork> stages{};
  Traffic in{};
  Traffic out{};
  std::int64_t tiles = 0;
  std::int64_t shared_bytes = 0;  ///< Before padding.
  double table_bytes = 0;         ///< That every tile reads.
};

Workload workload_of(const Tiling& tiling);

}  // namespace tilefly::pass
