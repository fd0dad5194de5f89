#include "solvers/host/estimate.hpp"

#include <algorithm>

#include "base/checked.hpp"
#include "solvers/host/link.hpp"

namespace tilefly::staging {

std::vector<Ring> rings_of(const Tiling& tiling, std::int64_t depth) {
  std::vector<Ring> rings;
  for (std::size_t array = 0; array < tiling.arrays.size(); ++array) {
    const std::int64_t reuse = tiling.reuse_of(array);
    // So many parts can be met by `depth` tiles in a row.
    const std::int64_t at_once = 1 + divide_up(depth - 1, reuse);
    rings.push_back({.start = rings.empty() ? 0 : rings.back().end(),
                     .slot_bytes = tiling.part_bytes(array),
                     .slots = std::min(at_once, tiling.tile_count() / reuse),
                     .reuse = reuse});
  }
  return rings;
}

Volume volume_of(const Tiling& tiling) {
  Volume volume;
  for (std::size_t array = 0; array < tiling.arrays.size(); ++array) {
    const std::int64_t copies = tiling.tile_count() / tiling.reuse_of(array);
    double& streamed = array < tiling.first_output ? volume.up : volume.down;
    (copies == 1 && tiling.tile_count() > 1 ? volume.resident : streamed) +=
        static_cast<double>(copies) * static_cast<double>(tiling.part_bytes(array));
  }
  return volume;
}

Target tile_target(const Tiling& tiling, const Target& staged, std::size_t room) {
  const auto [up, down, resident] = volume_of(tiling);
  const double hidden = link_seconds(up + resident, down, most_copy_threads, staged.device) /
                        static_cast<double>(tiling.tile_count());
  return {.place = Place::gpu,
          .device = staged.device,
          .accuracy = staged.accuracy,
          .max_workspace_bytes = room,
          .negligible_seconds = round_trip_seconds + hidden};
}

double estimate(const Tiling& tiling, std::int64_t depth, double tile_seconds, const Target& target) {
  const auto tiles = static_cast<double>(tiling.tile_count());
  const auto [up, down, resident] = volume_of(tiling);
  const auto copying = [&](double bytes_up, double bytes_down) {
    return link_seconds(bytes_up, bytes_down, target.threads, target.device);
  };
  const double serial = copying(up, 0) + tiles * tile_seconds + copying(0, down);
  const double overlapped = std::max(copying(up, down), tiles * tile_seconds);
  // Resident arrays are copied before the first tile or after the last, so no tile hides them.
  return round_trip_seconds + 2 * tiles * machine::cpu::transfer_seconds + copying(resident, 0) +
         (depth == 1 ? serial : overlapped + (serial - overlapped) / tiles);
}

}  // namespace tilefly::staging
