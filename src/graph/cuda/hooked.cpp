#include "graph/cuda/hooked.hpp"

#include <algorithm>

#include "problem/layout.hpp"
#include "solvers/fft/by_axes.hpp"
#include "solvers/fft/pass/search.hpp"
#include "solvers/fft/pass/separate_launches.hpp"
#include "solvers/gpu_cost.hpp"

namespace tilefly::graph {
namespace {

using pass::Intermediate;

/// No joined passes come nearer than this to one trip to memory.
constexpr double least_joined_trips = 1.2;

class HookedSearch {
 public:
  HookedSearch(const FftProblem& problem, const pass::FusedFunctions& hooks, const Target& target)
      : problem_(problem), factors_(pass::factors_of(problem)), target_(target) {
    factors_.hooks = hooks;
  }

  std::vector<Candidate> candidates(Planner& planner) && {
    if (const auto task = pass::whole_task(problem_)) add(pass::single_designs(*task, device()));
    const double ample = least_joined_trips * trip_seconds(*target_.device, problem_) + 2 * launch_seconds;
    if (!candidates_.empty() && candidates_.front().seconds < ample) return std::move(candidates_);
    add_joined();
    add_launches();
    add_by_axes(planner);
    return std::move(candidates_);
  }

 private:
  [[nodiscard]] const gpu::DeviceProperties& device() const { return target_.device->properties(); }

  void add(const std::vector<pass::Design>& designs) {
    for (const pass::Design& design : designs)
      candidates_.push_back(pass::candidate_of(design, factors_, *target_.device));
  }

  /// With a store function there is no output for an item to wait in.
  void add_joined() {
    std::vector<pass::PassSplit> splits = pass::joined_splits(problem_, Intermediate::workspace);
    for (const pass::PassSplit& split : splits) {
      if (device().has_clusters) add(pass::cluster_designs(split, *target_.device));
    }
    if (auto direct = pass::joined_splits(problem_, Intermediate::output);
        !factors_.hooks.store && !direct.empty())
      splits = std::move(direct);
    for (const pass::PassSplit& split : splits) add(pass::through_l2_designs(split, device()));
  }

  void add_launches() {
    for (const pass::PassSplit& split : factors_.hooks.store
                                            ? pass::long_splits(problem_, Intermediate::workspace)
                                            : pass::separate_splits(problem_)) {
      if (auto candidate = pass::separate_launches(split, factors_, target_))
        candidates_.push_back(std::move(*candidate));
    }
  }

  void add_by_axes(Planner& planner) {
    pass::FusedFunctions first_hooks = factors_.hooks;
    pass::FusedFunctions last_hooks = factors_.hooks;
    first_hooks.store = last_hooks.load = false;
    for (Sequence& sequence : sequences_by_axes(problem_)) {
      auto& first = sequence.steps.front();
      auto& last = sequence.steps.back();
      auto last_problem = std::get<FftProblem>(std::get<Problem>(last.work));
      if (last_hooks.store && last.from == Endpoint::output) {
        first.to = last.from = Endpoint::buffer;
        last_problem.in_place = false;
        sequence.buffer_bytes = extent_of(layouts_of(problem_).back()).bytes();
      }
      const auto first_choice =
          choose_hooked(std::get<FftProblem>(std::get<Problem>(first.work)), first_hooks, target_, planner);
      const auto last_choice = choose_hooked(last_problem, last_hooks, target_, planner);
      if (!first_choice || !last_choice) continue;
      first.work = *first_choice;
      last.work = *last_choice;
      std::ranges::move(offer_sequence(sequence, target_, planner).candidates,
                        std::back_inserter(candidates_));
    }
  }

  const FftProblem& problem_;
  pass::Factors factors_;
  const Target& target_;
  std::vector<Candidate> candidates_;
};

}  // namespace

std::optional<Choice> quickest(std::vector<Candidate> candidates, std::string_view solver,
                               const std::string& problem, const Target& target) {
  std::erase_if(candidates,
                [&](const Candidate& one) { return one.workspace_bytes > target.max_workspace_bytes; });
  if (candidates.empty()) return std::nullopt;
  const Candidate& best = *std::ranges::min_element(candidates, {}, &Candidate::seconds);
  const auto build = [best, solver, problem] {
    Plan plan = best.build();
    plan.solver = solver;
    plan.variant = best.variant;
    plan.problem = problem;
    return std::make_shared<const Plan>(std::move(plan));
  };
  return Choice{
      .seconds = best.seconds, .workspace_bytes = best.workspace_bytes, .build = build, .solver = solver};
}

std::optional<Choice> choose_hooked(const FftProblem& problem, const pass::FusedFunctions& hooks,
                                    const Target& target, Planner& planner) {
  if (!hooks.any()) return planner.choose(problem, target);
  const FftProblem plain = canonical(problem);
  if (plain.axes.empty()) return std::nullopt;
  return quickest(HookedSearch(plain, hooks, target).candidates(planner), "fused-transform", to_text(plain),
                  target);
}

}  // namespace tilefly::graph
