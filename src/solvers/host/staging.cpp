// Host arrays on a GPU, in tiles that are as large as is quick and as memory allows. The device's arrays are
// packed in the order of the host's, so that a contiguous array crosses in runs of bytes.
#include <algorithm>

#include "planner/side_by_side.hpp"
#include "solvers/host/agenda.hpp"
#include "solvers/host/link.hpp"
#include "solvers/host/tiled_problem.hpp"

namespace tilefly::staging {
namespace {

/// One for each shape, or nothing if no solver takes one of them in `room`.
std::optional<std::vector<Choice>> choose_children(const Tiling& tiling, const Target& target,
                                                   std::size_t room, Planner& planner) {
  const Target gpu = tile_target(flow_of(tiling, 1), target, room);
  std::vector<Choice> choices;
  for (std::size_t shape = 0; shape < tiling.shape_count(); ++shape) {
    std::optional<Choice> choice = planner.choose(on_device(tiling.shape(shape)), gpu);
    if (!choice) return std::nullopt;
    choices.push_back(std::move(*choice));
  }
  return choices;
}

Candidate candidate_for(const Tiling& tiling, std::int64_t depth, const std::vector<Choice>& choices,
                        const Target& target) {
  const auto build = [=] {
    std::vector<PlanPointer> children(choices.size());
    build_side_by_side(choices.size(), target,
                       [&](std::size_t shape) { children[shape] = choices[shape].build(); });
    return plan_tiles(tiling, depth, children, target);
  };
  const Flow flow = flow_of(tiling, depth);
  return {.variant = variant_of(flow),
          .seconds = estimate(flow, choices.front().seconds, target),
          .workspace_bytes =
              ring_bytes(flow) + std::ranges::max(choices, {}, &Choice::workspace_bytes).workspace_bytes,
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

bool takes(const Problem& problem) {
  return !std::holds_alternative<CopyProblem>(problem) &&
         !std::holds_alternative<RoundTripProblem>(problem) && features_of(problem) == 0;
}

}  // namespace
}  // namespace tilefly::staging

namespace tilefly {

extern const Solver staging_solver{
    .name = "staging", .place = Place::staged, .takes = staging::takes, .offer = staging::offer};

}  // namespace tilefly
