#include "solvers/fft/sequence.hpp"

#include <algorithm>

#include "base/checked.hpp"
#include "base/host_memory.hpp"
#include "planner/side_by_side.hpp"

namespace tilefly {
namespace {

struct ChosenStep {
  Choice choice;
  bool is_child;
  Endpoint from;
  Endpoint to;
  PlanPointer plan{};
};

Choice choice_of(const OwnWork& work) {
  return {.seconds = work.seconds,
          .build = [build = work.build] { return std::make_shared<const Plan>(build()); }};
}

/// Where the buffer is.
struct Room {
  std::size_t in_workspace = 0;
  std::size_t on_host = 0;
};

void run_steps(const std::vector<ChosenStep>& steps, const Run& run, Room room) {
  const BorrowedHostMemory borrowed(room.on_host);
  std::byte* const buffer = room.on_host > 0 ? borrowed.data() : run.workspace;
  const auto writable = [&](Endpoint array) { return array == Endpoint::output ? run.output() : buffer; };
  Run inner = run;
  inner.workspace += room.in_workspace;
  for (const ChosenStep& step : steps) {
    inner.wrote_to_host = step.to == Endpoint::output ? run.wrote_to_host : nullptr;
    step.plan->run(
        inner.on({step.from == Endpoint::input ? run.input() : writable(step.from), writable(step.to)}));
    if (inner.wrote_to_host != nullptr) *inner.wrote_to_host = true;
  }
}

/// The CPU's plans for copies need no workspace.
std::optional<Choice> choose(const Problem& problem, const Target& target, Planner& planner) {
  const bool is_host_copy = target.place == Place::staged && std::holds_alternative<CopyProblem>(problem);
  return planner.choose(problem,
                        is_host_copy ? Target{.place = Place::cpu, .threads = target.threads} : target);
}

Plan build(std::vector<ChosenStep> steps, Room room, const Target& target) {
  Plan plan;
  build_side_by_side(steps.size(), target,
                     [&](std::size_t index) { steps[index].plan = steps[index].choice.build(); });
  for (ChosenStep& step : steps) {
    step.choice = {};  // It holds on to the planner's ranking.
    plan.workspace_bytes = std::max(plan.workspace_bytes, room.in_workspace + step.plan->workspace_bytes);
    if (step.is_child) {
      plan.children.push_back(step.plan);
    } else {
      plan.table_bytes += step.plan->table_bytes;
    }
  }
  plan.run = [steps, room](const Run& run) { run_steps(steps, run, room); };
  return plan;
}

}  // namespace

Offer offer_sequence(const Sequence& sequence, const Target& target, Planner& planner) {
  const Room room = target.place == Place::staged
                        ? Room{.on_host = sequence.buffer_bytes}
                        : Room{.in_workspace = round_up(sequence.buffer_bytes, workspace_alignment)};
  const std::size_t buffer_bytes = room.in_workspace;
  if (buffer_bytes > target.max_workspace_bytes) return decline("its buffer needs {} bytes", buffer_bytes);
  const Target rest = without_workspace(target, buffer_bytes);

  Candidate candidate{.variant = sequence.variant, .build = {}};
  std::vector<ChosenStep> chosen;
  for (const SequenceStep& step : sequence.steps) {
    const auto* const problem = std::get_if<Problem>(&step.work);
    const auto* const own = std::get_if<OwnWork>(&step.work);
    const std::optional<Choice> choice =
        problem != nullptr ? choose(*problem, rest, planner)
                           : (own != nullptr ? choice_of(*own) : std::get<Choice>(step.work));
    if (!choice) return decline("no solver takes its step {}", to_text(*problem));
    chosen.push_back({.choice = *choice, .is_child = own == nullptr, .from = step.from, .to = step.to});
    candidate.seconds += choice->seconds;
    candidate.compiles = candidate.compiles || choice->compiles;
    candidate.workspace_bytes = std::max(candidate.workspace_bytes, buffer_bytes + choice->workspace_bytes);
  }
  candidate.build = [chosen, room, target] { return build(chosen, room, target); };
  return offer_one(std::move(candidate));
}

}  // namespace tilefly
