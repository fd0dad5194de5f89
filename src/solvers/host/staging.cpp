// Host arrays on a GPU, in tiles that are as large as is quick and as memory allows. The device's arrays are
// packed in the order of the host's, so that a contiguous array crosses in runs of bytes.
#include <algorithm>

#include "planner/side_by_side.hpp"
#include "solvers/host/agenda.hpp"
#include "solvers/host/link.hpp"
#include "solvers/host/pipeline.hpp"

namespace tilefly::staging {
namespace {

/// Tiles of a product that fill this much hide the link behind their arithmetic, so more would be wasted.
constexpr std::size_t ample_bytes = std::size_t{4} << 30;

/// What a lane's copy and its wait cost, however few the bytes.
constexpr double piece_seconds = 10e-6;

/// The bytes that cross in a run whose output is not read.
struct Volume {
  double up = 0;
  double down = 0;
};

Volume volume_of(const Tiling& tiling) {
  const std::vector<std::size_t> parts = tiling.part_bytes();
  Volume volume;
  for (std::size_t array = 0; array < parts.size(); ++array) {
    const std::int64_t crossings = tiling.tile_count() / tiling.period_of(array);
    (array + 1 < parts.size() ? volume.up : volume.down) +=
        static_cast<double>(crossings) * static_cast<double>(parts[array]);
  }
  return volume;
}

/// One for each shape, or nothing if no solver takes one of them in `room`.
std::optional<std::vector<Choice>> choose_children(const Tiling& tiling, const Target& target,
                                                   std::size_t room, Planner& planner) {
  const Volume volume = volume_of(tiling);
  const double hidden = link_seconds(volume.up, volume.down, most_movers, target.device) /
                        static_cast<double>(tiling.tile_count());
  const Target gpu{.place = Place::gpu,
                   .device = target.device,
                   .accuracy = target.accuracy,
                   .max_workspace_bytes = room,
                   .hidden_seconds = round_trip_seconds + hidden};
  std::vector<Choice> choices;
  for (std::size_t shape = 0; shape < tiling.shape_count(); ++shape) {
    std::optional<Choice> choice = planner.choose(on_device(tiling.shape(shape)), gpu);
    if (!choice) return std::nullopt;
    choices.push_back(std::move(*choice));
  }
  return choices;
}

double estimate(const Tiling& tiling, std::int64_t depth, double tile_seconds, const Target& target) {
  const auto tiles = static_cast<double>(tiling.tile_count());
  const Volume volume = volume_of(tiling);
  const double up = link_seconds(volume.up, 0, target.threads, target.device);
  const double down = link_seconds(0, volume.down, target.threads, target.device);
  const double in_turn = up + tiles * tile_seconds + down;
  const double at_once =
      std::max(link_seconds(volume.up, volume.down, target.threads, target.device), tiles * tile_seconds);
  return round_trip_seconds + 2 * tiles * piece_seconds +
         (depth == 1 ? in_turn : at_once + (in_turn - at_once) / tiles);
}

Candidate candidate_for(const Tiling& tiling, std::int64_t depth, const std::vector<Choice>& choices,
                        const Target& target) {
  const auto build = [=] {
    std::vector<PlanPointer> children(choices.size());
    build_side_by_side(choices.size(), target,
                       [&](std::size_t shape) { children[shape] = choices[shape].build(); });
    return plan_pipeline(tiling, depth, std::move(children), target);
  };
  const std::int64_t tiles = tiling.tile_count();
  return {.variant = tiles == 1 ? "" : format("{} tiles, {} at a time", tiles, std::min(depth, tiles)),
          .seconds = estimate(tiling, depth, choices.front().seconds, target),
          .workspace_bytes = ring_bytes(tiling, depth) +
                             std::ranges::max(choices, {}, &Choice::workspace_bytes).workspace_bytes,
          .build = build};
}

/// With the largest tiles that fit.
Offer offer_at_depth(Tiling tiling, std::int64_t depth, const Target& target, Planner& planner) {
  const std::size_t room = room_on(*target.device, target.max_workspace_bytes);
  // A third is left for the kernels' workspace, unless that would leave parts that are mostly padding.
  const auto is_too_large = [&] {
    return ring_bytes(tiling, depth) > std::min(ample_bytes, room / 3 * 2) &&
           std::ranges::max(tiling.part_bytes()) > workspace_alignment;
  };
  while (is_too_large() && tiling.shrink()) {
  }
  do {
    const std::size_t rings = ring_bytes(tiling, depth);
    if (rings > room) continue;
    if (const auto choices = choose_children(tiling, target, room - rings, planner)) {
      return offer_one(candidate_for(tiling, depth, *choices, target));
    }
    if (!choose_children(tiling, target, Target{}.max_workspace_bytes, planner)) {
      return decline("no solver takes it on the GPU");
    }
  } while (tiling.shrink());
  return decline("its smallest tile needs {} bytes on the GPU besides workspace, and may have {}",
                 ring_bytes(tiling, depth), room);
}

/// Where memory is short, large tiles in turn may beat small ones at once.
Offer offer(const Problem& problem, const Target& target, Planner& planner) {
  const Tiling tiling(problem);
  Offer at_once = offer_at_depth(tiling, full_depth, target, planner);
  if (!at_once.candidates.empty() &&
      at_once.candidates.front().workspace_bytes >= ring_bytes(tiling, full_depth)) {
    return at_once;
  }
  Offer offer = offer_at_depth(tiling, 1, target, planner);
  std::ranges::move(at_once.candidates, std::back_inserter(offer.candidates));
  return offer;
}

bool takes(const Problem& problem) { return !std::holds_alternative<CopyProblem>(problem); }

}  // namespace
}  // namespace tilefly::staging

namespace tilefly {

extern const Solver staging_solver{
    .name = "staging", .place = Place::staged, .takes = staging::takes, .offer = staging::offer};

}  // namespace tilefly
