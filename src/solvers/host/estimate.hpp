// The device memory and the time that a tiling takes in the pipeline, with `depth` tiles in flight.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "planner/solver.hpp"
#include "solvers/host/tiling.hpp"

namespace tilefly::staging {

/// One tile is uploaded while the one before is computed, and the one before that downloaded.
inline constexpr std::int64_t full_depth = 3;

/// What a tile uploads and downloads together. It gives every copying thread a piece, and takes about a
/// millisecond, which is all that filling and draining the pipeline then add.
inline constexpr std::size_t preferred_tile_bytes = std::size_t{64} << 20;

/// Tiles of a product that fill this much hide the copies behind their arithmetic, so more would be wasted.
inline constexpr std::size_t most_useful_bytes = std::size_t{4} << 30;

/// The ring buffer in the workspace whose slots an array's parts take in turn.
struct Ring {
  std::size_t start = 0;
  std::size_t slot_bytes = 0;
  std::int64_t slots = 1;
  std::int64_t reuse = 1;  ///< Tiles in a row that share a part.

  [[nodiscard]] std::size_t offset_of(std::int64_t tile) const {
    return start + static_cast<std::size_t>(tile / reuse % slots) * slot_bytes;
  }
  [[nodiscard]] std::size_t end() const { return start + static_cast<std::size_t>(slots) * slot_bytes; }
};

/// By array.
std::vector<Ring> rings_of(const Tiling& tiling, std::int64_t depth);

inline std::size_t ring_bytes(const Tiling& tiling, std::int64_t depth) {
  return rings_of(tiling, depth).back().end();
}

/// The bytes that a run copies, if its outputs are not read.
struct Volume {
  double up = 0;
  double down = 0;
  double resident = 0;  ///< Beside those, of arrays that stay on the GPU from the first tile to the last.
};

Volume volume_of(const Tiling& tiling);

/// What a tile's own plan is made for, with `room` for its workspace.
Target tile_target(const Tiling& tiling, const Target& staged, std::size_t room);

/// The time of a run.
double estimate(const Tiling& tiling, std::int64_t depth, double tile_seconds, const Target& target);

}  // namespace tilefly::staging
