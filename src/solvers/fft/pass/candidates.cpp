#include "solvers/fft/pass/candidates.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <string>

#include "solvers/fft/pass/separate_launches.hpp"
#include "solvers/gpu_cost.hpp"
#include "solvers/operands/dense.hpp"

namespace tilefly::pass {
namespace {

/// A convolution joins three passes, and each gets two thirds of this count, rounded down. So it is the least
/// that tries four tilings of each, where the default tries three.
constexpr Breadth joined_breadth{.joined_tilings = 6};

/// By Meeting, what no design undercuts, in trips to memory and in launches.
struct Bound {
  double trips;
  double launches;
};
constexpr std::array<Bound, 4> bounds{{{.trips = 0, .launches = 0},
                                       {.trips = 1.2, .launches = 1.1},
                                       {.trips = 1.4, .launches = 2},
                                       {.trips = 1.9, .launches = 2}}};

}  // namespace

std::vector<Candidate> candidates_for(const PassSplit& split, Meeting meeting, const Factors& factors,
                                      const Target& target, Breadth breadth) {
  const gpu::DeviceProperties& device = target.device->properties();
  std::vector<Candidate> candidates;
  std::vector<Design> designs;
  breadth.wanted = target.wanted_variant;
  if ((meeting == Meeting::one_pass) != (split.passes.size() == 1)) return candidates;
  if (meeting == Meeting::one_pass) {
    designs = single_designs(split.passes.front(), device, breadth);
  } else if (meeting == Meeting::cluster) {
    if (device.has_clusters) designs = cluster_designs(split, *target.device, {.wanted = breadth.wanted});
  } else if (meeting == Meeting::through_l2) {
    if (split.passes.size() <= kernels::max_passes) designs = through_l2_designs(split, device, breadth);
  } else if (std::optional<Candidate> launches = separate_launches(split, factors, target)) {
    candidates.push_back(std::move(*launches));
  }
  for (const Design& design : designs) candidates.push_back(candidate_of(design, factors, *target.device));
  return candidates;
}

std::vector<Candidate> candidates_for(const PassSplit& split, const Factors& factors, const Target& target) {
  const std::array<std::string, 4> prefixes{split.name + ": ", "cluster of ", "joined ", ""};
  std::vector<Candidate> candidates;
  for (std::size_t meeting = 0; meeting < prefixes.size(); ++meeting) {
    for (Candidate& one :
         candidates_for(split, static_cast<Meeting>(meeting), factors, target, joined_breadth))
      candidates.emplace_back(std::move(one)).variant.insert(0, prefixes[meeting]);
  }
  return candidates;
}

std::optional<Offer> decline_if_beaten(Meeting meeting, const FftProblem& problem, const Target& target,
                                       const Planner& planner) {
  const Bound bound = bounds.at(static_cast<std::size_t>(meeting));
  const double least = std::max(bound.trips * memory_seconds(*target.device, stored_bytes(problem)),
                                bound.launches * queueing_seconds);
  if (least < planner.time_to_beat()) return std::nullopt;
  return decline("another solver is quicker than it could be");
}

void keep_best(Offer& offer, const Target& target, std::size_t count) {
  std::vector<Candidate>& candidates = offer.candidates;
  if (candidates.size() <= count) return;
  std::ranges::stable_sort(candidates, {}, &Candidate::seconds);
  const auto leanest = std::ranges::min_element(candidates, {}, &Candidate::workspace_bytes);
  std::vector<Candidate> kept;
  std::set<std::string> splits;
  for (auto one = candidates.begin(); one != candidates.end(); ++one) {
    const std::size_t colon = one->variant.rfind(": ");
    const bool leads_split =
        colon != std::string::npos && splits.insert(one->variant.substr(0, colon)).second;
    if (kept.size() < count || one == leanest || leads_split ||
        is_wanted(target.wanted_variant, [&] { return one->variant; }))
      kept.push_back(std::move(*one));
  }
  candidates = std::move(kept);
}

}  // namespace tilefly::pass
