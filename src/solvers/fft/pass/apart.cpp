#include "solvers/fft/pass/apart.hpp"

#include <algorithm>
#include <ranges>

#include "base/checked.hpp"
#include "planner/side_by_side.hpp"
#include "solvers/fft/pass/search.hpp"
#include "solvers/gpu_cost.hpp"

namespace tilefly::pass {
namespace {

/// A launch over this much takes long enough for its start and its tail not to matter.
constexpr std::size_t ample_middle_bytes = std::size_t{256} << 20;

/// How the items go through the middle.
struct Turns {
  std::int64_t items;
  std::int64_t per_turn;
  std::int64_t pitch;  ///< In bytes; 0 if they wait in the output.

  [[nodiscard]] std::size_t workspace_bytes() const { return static_cast<std::size_t>(per_turn * pitch); }
};

Turns turns_of(const PassSplit& route, const Target& target) {
  const std::int64_t items = step_count(route.items);
  const std::int64_t pitch = round_up(route.middle_bytes, workspace_alignment);
  if (pitch == 0) return {.items = items, .per_turn = items, .pitch = 0};
  const auto room = static_cast<std::int64_t>(std::min(ample_middle_bytes, target.max_workspace_bytes));
  return {.items = items, .per_turn = std::clamp<std::int64_t>(room / pitch, 1, items), .pitch = pitch};
}

/// The items as pass `number` finds and leaves them. The middle is addressed as if it held them all.
Loops items_for(const PassSplit& route, std::size_t number, Turns turns) {
  Loops items = route.items;
  std::int64_t dense = turns.pitch / value_bytes(route.passes.front().precision);
  for (Loop& item : std::views::reverse(items)) {
    const std::int64_t middle = turns.pitch == 0 ? item.out_stride : dense;
    if (number > 0) item.in_stride = middle;
    if (number + 1 < route.passes.size()) item.out_stride = middle;
    dense = checked_multiply(dense, item.length);
  }
  return items;
}

void run_turns(const std::vector<Launcher>& launchers, Turns turns, const Run& run) {
  for (std::int64_t first = 0; first < turns.items; first += turns.per_turn) {
    void* const middle = turns.pitch == 0 ? run.output : run.workspace - first * turns.pitch;
    for (const Launcher& one : launchers) {
      one.launch(
          {.inputs = {&one == &launchers.front() ? run.inputs[0] : middle, run.inputs[1], run.inputs[2]},
           .output = &one == &launchers.back() ? run.output : middle,
           .stream = run.stream,
           .arrays = run.arrays},
          {.first = first, .count = std::min(turns.per_turn, turns.items - first)});
    }
  }
}

Plan build(const std::vector<Design>& designs, const Factors& factors, Turns turns, const Target& target) {
  Plan plan{.run = {}, .workspace_bytes = turns.workspace_bytes()};
  std::vector<Launcher> launchers(designs.size());
  build_side_by_side(designs.size(), target, [&](std::size_t index) {
    Factors own = index + 1 == designs.size() ? factors : Factors{};
    own.conjugate_input = index == 0 && factors.conjugate_input;
    own.screening = index == 0 ? factors.screening : kernels::outliers::Screening::none;
    own.hooks = factors.hooks;
    own.hooks.load = own.hooks.load && index == 0;
    own.hooks.middle = own.hooks.middle && designs[index].passes.front()->tiling.task->turns_back;
    own.hooks.store = own.hooks.store && index + 1 == designs.size();
    launchers[index] = build_launcher(designs[index], own, *target.device);
  });
  for (const Launcher& launcher : launchers) plan.table_bytes += launcher.table_bytes;
  plan.run = [launchers = std::move(launchers), turns](const Run& run) { run_turns(launchers, turns, run); };
  return plan;
}

}  // namespace

std::optional<Candidate> launches_apart(const PassSplit& route, const Factors& factors,
                                        const Target& target) {
  const Turns turns = turns_of(route, target);
  const auto further_turns = static_cast<double>(divide_up(turns.items, turns.per_turn) - 1);
  Candidate candidate{.variant = route.name + ":", .workspace_bytes = turns.workspace_bytes(), .build = {}};
  std::vector<Design> designs;
  for (std::size_t number = 0; number < route.passes.size(); ++number) {
    const std::optional<Design> design =
        best_over_items(route.passes[number], items_for(route, number, turns), target.device->properties());
    if (!design) return std::nullopt;
    candidate.variant += (designs.empty() ? " " : " | ") + describe(*design);
    candidate.seconds += designs.emplace_back(*design).seconds + further_turns * launch_seconds;
  }
  candidate.build = [designs, factors, turns, target] { return build(designs, factors, turns, target); };
  return candidate;
}

}  // namespace tilefly::pass
