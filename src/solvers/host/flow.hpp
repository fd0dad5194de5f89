// How much of each array is on the device at once, and how often it crosses: all that is needed to weigh one
// way of cutting work into tiles against another.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "planner/solver.hpp"

namespace tilefly::staging {

/// What a tile moves, up and down together. It gives every mover a piece, and takes about a millisecond,
/// which is all that the first upload and the last download then add.
inline constexpr std::size_t quick_tile_bytes = std::size_t{64} << 20;

/// Tiles of a product that fill this much hide the link behind their arithmetic, so more would be wasted.
inline constexpr std::size_t ample_bytes = std::size_t{4} << 30;

/// The parts of one array.
struct Parts {
  std::size_t bytes = 0;    ///< Of the largest, packed. A multiple of workspace_alignment.
  std::int64_t period = 1;  ///< Tiles in a row that share a part.
};

struct Flow {
  std::int64_t tiles = 1;
  std::int64_t depth = 1;       ///< Tiles that are under way at once.
  std::vector<Parts> arrays{};  ///< The inputs, then the outputs.
  std::size_t first_output = 0;
};

/// The places on the device that an array's parts take in turn.
struct Ring {
  std::size_t start = 0;  ///< In the workspace.
  Parts parts{};
  std::int64_t places = 1;

  [[nodiscard]] std::size_t offset_of(std::int64_t tile) const {
    return start + static_cast<std::size_t>(tile / parts.period % places) * parts.bytes;
  }
  [[nodiscard]] std::size_t end() const { return start + static_cast<std::size_t>(places) * parts.bytes; }
};

std::vector<Ring> rings_of(const Flow& flow);

/// The device memory that all rings take.
std::size_t ring_bytes(const Flow& flow);

/// The bytes that cross in a run whose outputs are not read.
struct Volume {
  double up = 0;
  double down = 0;
};

Volume volume_of(const Flow& flow);

/// What a tile's own plan is made for, with `room` for its workspace.
Target tile_target(const Flow& flow, const Target& staged, std::size_t room);

/// The time of a run.
double estimate(const Flow& flow, double tile_seconds, const Target& target);

/// For Plan::variant.
std::string variant_of(const Flow& flow);

}  // namespace tilefly::staging
