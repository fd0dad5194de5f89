#include "solvers/host/flow.hpp"

#include <algorithm>

#include "base/checked.hpp"
#include "solvers/host/link.hpp"

namespace tilefly::staging {

std::vector<Ring> rings_of(const Flow& flow) {
  std::vector<Ring> rings;
  for (const Parts& parts : flow.arrays) {
    // So many parts can be met by `depth` tiles in a row.
    const std::int64_t at_once = 1 + divide_up(flow.depth - 1, parts.period);
    rings.push_back({.start = rings.empty() ? 0 : rings.back().end(),
                     .parts = parts,
                     .places = std::min(at_once, flow.tiles / parts.period)});
  }
  return rings;
}

std::size_t ring_bytes(const Flow& flow) { return rings_of(flow).back().end(); }

Volume volume_of(const Flow& flow) {
  Volume volume;
  for (std::size_t array = 0; array < flow.arrays.size(); ++array) {
    const std::int64_t crossings = flow.tiles / flow.arrays[array].period;
    (array < flow.first_output ? volume.up : volume.down) +=
        static_cast<double>(crossings) * static_cast<double>(flow.arrays[array].bytes);
  }
  return volume;
}

Target tile_target(const Flow& flow, const Target& staged, std::size_t room) {
  const Volume volume = volume_of(flow);
  const double hidden =
      link_seconds(volume.up, volume.down, most_movers, staged.device) / static_cast<double>(flow.tiles);
  return {.place = Place::gpu,
          .device = staged.device,
          .accuracy = staged.accuracy,
          .max_workspace_bytes = room,
          .negligible_seconds = round_trip_seconds + hidden};
}

double estimate(const Flow& flow, double tile_seconds, const Target& target) {
  const auto tiles = static_cast<double>(flow.tiles);
  const Volume volume = volume_of(flow);
  const double up = link_seconds(volume.up, 0, target.threads, target.device);
  const double down = link_seconds(0, volume.down, target.threads, target.device);
  const double in_turn = up + tiles * tile_seconds + down;
  const double at_once =
      std::max(link_seconds(volume.up, volume.down, target.threads, target.device), tiles * tile_seconds);
  return round_trip_seconds + 2 * tiles * machine::cpu::transfer_seconds +
         (flow.depth == 1 ? in_turn : at_once + (in_turn - at_once) / tiles);
}

std::string variant_of(const Flow& flow) {
  return flow.tiles == 1 ? ""
                         : format("{} tiles, {} at a time", flow.tiles, std::min(flow.depth, flow.tiles));
}

}  // namespace tilefly::staging
