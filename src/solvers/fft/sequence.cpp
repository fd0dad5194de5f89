#include "solvers/fft/sequence.hpp"

#include <algorithm>

#include "base/checked.hpp"
#include "planner/side_by_side.hpp"

namespace tilefly {
namespace {

struct ChosenStep {
  Choice choice;
  bool is_child;
  Array from;
  Array to;
};

struct BuiltStep {
  PlanPointer plan;
  Array from;
  Array to;
};

Choice choice_of(const OwnWork& work) {
  return {.seconds = work.seconds,
          .build = [build = work.build] { return std::make_shared<const Plan>(build()); }};
}

void run_step(const BuiltStep& step, const Run& run, std::size_t buffer_bytes) {
  const auto writable = [&](Array array) { return array == Array::output ? run.output : run.workspace; };
  step.plan->run({.inputs = {step.from == Array::input ? run.inputs[0] : writable(step.from)},
                  .output = writable(step.to),
                  .workspace = run.workspace + buffer_bytes,
                  .stream = run.stream});
}

Plan build(const std::vector<ChosenStep>& chosen, std::size_t buffer_bytes, const Target& target) {
  Plan plan;
  std::vector<BuiltStep> steps(chosen.size());
  build_side_by_side(chosen.size(), target, [&](std::size_t index) {
    steps[index] = {.plan = chosen[index].choice.build(), .from = chosen[index].from, .to = chosen[index].to};
  });
  for (std::size_t index = 0; index < steps.size(); ++index) {
    const PlanPointer& built = steps[index].plan;
    plan.workspace_bytes = std::max(plan.workspace_bytes, buffer_bytes + built->workspace_bytes);
    if (chosen[index].is_child) {
      plan.children.push_back(built);
    } else {
      plan.table_bytes += built->table_bytes;
    }
  }
  plan.run = [steps, buffer_bytes](const Run& run) {
    for (const BuiltStep& step : steps) run_step(step, run, buffer_bytes);
  };
  return plan;
}

}  // namespace

Offer offer_sequence(const Sequence& sequence, const Target& target, Planner& planner) {
  const std::size_t buffer_bytes = round_up(sequence.buffer_bytes, workspace_alignment);
  if (buffer_bytes > target.max_workspace_bytes) return decline("its buffer needs {} bytes", buffer_bytes);
  Target rest = target;
  // Without a limit the target stays the same, so that the planner knows a question that it has answered.
  if (rest.max_workspace_bytes != Target{}.max_workspace_bytes) rest.max_workspace_bytes -= buffer_bytes;

  Candidate candidate{.variant = sequence.variant, .build = {}};
  std::vector<ChosenStep> chosen;
  for (const Step& step : sequence.steps) {
    const auto* const problem = std::get_if<Problem>(&step.work);
    const std::optional<Choice> choice =
        problem != nullptr ? planner.choose(*problem, rest) : choice_of(std::get<OwnWork>(step.work));
    if (!choice) return decline("no solver takes its step {}", to_text(*problem));
    chosen.push_back({.choice = *choice, .is_child = problem != nullptr, .from = step.from, .to = step.to});
    candidate.seconds += choice->seconds;
    candidate.workspace_bytes = std::max(candidate.workspace_bytes, buffer_bytes + choice->workspace_bytes);
  }
  candidate.build = [chosen, buffer_bytes, target] { return build(chosen, buffer_bytes, target); };
  return offer_one(std::move(candidate));
}

}  // namespace tilefly
