// Host arrays on a GPU, in tiles that are as large as is fast and as memory allows. The device's arrays are
// packed in the order of the host's, so that a contiguous array is copied in runs of bytes.
#include <algorithm>
#include <optional>
#include <vector>

#include "planner/side_by_side.hpp"
#include "solvers/host/link.hpp"
#include "solvers/host/pipeline.hpp"
#include "solvers/host/prepared_filters.hpp"
#include "solvers/host/problem_tiler.hpp"

namespace tilefly::staging {
namespace {

/// In the run of a product.
constexpr std::size_t alpha_array = 0;
constexpr std::size_t beta_array = 3;

Plan build(const ProblemTiler& tiler, std::int64_t depth, const std::vector<Choice>& choices,
           const Target& target) {
  const Tiling& tiling = tiler.tiling();
  TiledWork work{.tiling = tiling, .depth = depth, .children = std::vector<PlanPointer>(choices.size())};
  build_side_by_side(choices.size(), target,
                     [&](std::size_t shape) { work.children[shape] = choices[shape].build(); });
  if (const auto* const product = std::get_if<GemmProblem>(&tiler.whole())) {
    const DType type = scalar_type(*product);
    work.is_read = [type, output = tiling.first_output](const Run& host, std::size_t array) {
      const void* const factor = host.arrays[array == output ? beta_array : alpha_array];
      return factor == nullptr ? array != output : !is_zero_at(factor, type);
    };
    work.bind = [tiler, type](const Run& host, const Tile& tile, std::vector<void*>& arrays) {
      void* const beta =
          tiler.continues_sum(tile) ? const_cast<void*>(address_of_one(type)) : host.arrays[beta_array];
      arrays = {host.arrays[alpha_array], arrays[0], arrays[1], beta, arrays[2]};
    };
  }
  if (tiling.arrays[filter_array].is_copied) return plan_pipeline(std::move(work), target);

  const PreparedFilters filters(tiling, work.children);
  work.bind = [filters](const Run& /*host*/, const Tile& tile, std::vector<void*>& arrays) {
    arrays[filter_array] = static_cast<std::byte*>(arrays[filter_array]) + filters.start_for(tile);
  };
  Plan plan = plan_pipeline(std::move(work), target);
  plan.preparation = std::make_shared<const Plan>(filters.preparation(tiling, *target.device));
  plan.prepared_bytes = filters.bytes();
  return plan;
}

/// One for each shape, or nothing if no solver takes one of them in `room`.
std::optional<std::vector<Choice>> choose_children(const ProblemTiler& tiler, const Target& target,
                                                   std::size_t room, Planner& planner) {
  const Target gpu = tile_target(tiler.tiling(), target, room);
  std::vector<Choice> choices;
  for (const Tile& tile : tiler.tiling().shapes()) {
    std::optional<Choice> choice = planner.choose(tiler.problem_of(tile), gpu);
    if (!choice) return std::nullopt;
    choices.push_back(std::move(*choice));
  }
  return choices;
}

Candidate candidate_for(const ProblemTiler& tiler, std::int64_t depth, const std::vector<Choice>& choices,
                        const Target& target) {
  const Tiling& tiling = tiler.tiling();
  return {.variant = variant_of(tiling, depth),
          .seconds = estimate(tiling, depth, choices.front().seconds, target),
          .workspace_bytes = ring_bytes(tiling, depth) +
                             std::ranges::max(choices, {}, &Choice::workspace_bytes).workspace_bytes,
          .build = [=] { return build(tiler, depth, choices, target); },
          .compiles = std::ranges::any_of(choices, &Choice::compiles)};
}

/// With the largest tiles that fit.
Offer offer_at_depth(ProblemTiler tiler, std::int64_t depth, const Target& target, Planner& planner) {
  const std::size_t room = room_on(*target.device, target.max_workspace_bytes);
  // A third is left for the kernels' workspace, unless that would leave parts that are mostly padding.
  const auto is_too_large = [&] {
    const std::vector<Ring> rings = rings_of(tiler.tiling(), depth);
    return rings.back().end() > std::min(most_useful_bytes, room / 3 * 2) &&
           std::ranges::max(rings, {}, &Ring::slot_bytes).slot_bytes > workspace_alignment;
  };
  while (is_too_large() && tiler.shrink()) {
  }
  do {
    const std::size_t rings = ring_bytes(tiler.tiling(), depth);
    if (rings > room) continue;
    if (const auto choices = choose_children(tiler, target, room - rings, planner)) {
      return offer_one(candidate_for(tiler, depth, *choices, target));
    }
    if (!choose_children(tiler, target, Target{}.max_workspace_bytes, planner)) {
      return decline("no solver takes it on the GPU");
    }
  } while (tiler.shrink());
  return decline("its smallest tile needs {} bytes on the GPU besides workspace, and may have {}",
                 ring_bytes(tiler.tiling(), depth), room);
}

/// Where memory is short, large tiles one at a time may beat small ones that overlap.
Offer offer(const Problem& problem, const Target& target, Planner& planner) {
  const ProblemTiler tiler(problem);
  Offer overlapped = offer_at_depth(tiler, full_depth, target, planner);
  if (!overlapped.candidates.empty() &&
      overlapped.candidates.front().workspace_bytes >= ring_bytes(tiler.tiling(), full_depth)) {
    return overlapped;
  }
  Offer offer = offer_at_depth(tiler, 1, target, planner);
  std::ranges::move(overlapped.candidates, std::back_inserter(offer.candidates));
  return offer;
}

/// A transform is cut only along its loops, so its tiles keep their storage and boxes, and only what is
/// stored crosses the link.
bool takes(const Problem& problem) {
  const OperandFeatures taken =
      std::holds_alternative<FftProblem>(problem) ? narrow_storage | valid_boxes : 0;
  return !std::holds_alternative<CopyProblem>(problem) &&
         !std::holds_alternative<RoundTripProblem>(problem) && (features_of(problem) & ~taken) == 0;
}

}  // namespace
}  // namespace tilefly::staging

namespace tilefly {

extern const Solver staging_solver{
    .name = "staging", .place = Place::staged, .takes = staging::takes, .offer = staging::offer};

}  // namespace tilefly
