#include "solvers/fft/pass/candidates.hpp"

#include <algorithm>

#include "solvers/fft/pass/search.hpp"
#include "solvers/fft/pass/separate_launches.hpp"

namespace tilefly::pass {
namespace {

/// A convolution joins three passes, and each gets two thirds of this count, rounded down. So it is the least
/// that tries four tilings of each, where the default tries three.
constexpr Breadth joined_breadth{.joined_tilings = 6};

}  // namespace

std::vector<Candidate> candidates_for(const PassSplit& split, const Factors& factors, const Target& target) {
  const gpu::DeviceProperties& device = target.device->properties();
  std::vector<Candidate> candidates;
  const auto add = [&](const std::vector<Design>& designs, const std::string& prefix) {
    for (const Design& design : designs) {
      candidates.emplace_back(candidate_of(design, factors, *target.device)).variant.insert(0, prefix);
    }
  };
  if (split.passes.size() == 1) {
    add(single_designs(split.passes.front(), device), split.name + ": ");
    return candidates;
  }
  if (device.has_clusters) add(cluster_designs(split, *target.device), "cluster of ");
  if (split.passes.size() <= kernels::max_passes)
    add(through_l2_designs(split, device, joined_breadth), "joined ");
  if (std::optional<Candidate> launches = separate_launches(split, factors, target))
    candidates.push_back(std::move(*launches));
  return candidates;
}

void keep_best(Offer& offer) {
  constexpr std::size_t kept = 24;
  std::vector<Candidate>& candidates = offer.candidates;
  if (candidates.size() <= kept) return;
  std::ranges::stable_sort(candidates, {}, &Candidate::seconds);
  const auto leanest = std::ranges::min_element(candidates, {}, &Candidate::workspace_bytes);
  if (const auto last = candidates.begin() + kept - 1; leanest > last) std::iter_swap(leanest, last);
  candidates.erase(candidates.begin() + kept, candidates.end());
}

}  // namespace tilefly::pass
