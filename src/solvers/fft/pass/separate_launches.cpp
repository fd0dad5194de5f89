#include "solvers/fft/pass/separate_launches.hpp"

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

/// The items go through all the passes a round at a time, which bounds the memory between passes.
struct Rounds {
  std::int64_t items;
  std::int64_t per_round;
  std::int64_t pitch;  ///< In bytes; 0 if they wait in the output.

  [[nodiscard]] std::size_t workspace_bytes() const { return static_cast<std::size_t>(per_round * pitch); }
};

Rounds rounds_of(const PassSplit& split, const Target& target) {
  const std::int64_t items = step_count(split.items);
  const std::int64_t pitch = round_up(split.middle_bytes, workspace_alignment);
  if (pitch == 0) return {.items = items, .per_round = items, .pitch = 0};
  const auto room = static_cast<std::int64_t>(std::min(ample_middle_bytes, target.max_workspace_bytes));
  return {.items = items, .per_round = std::clamp<std::int64_t>(room / pitch, 1, items), .pitch = pitch};
}

/// The items as pass `number` finds and leaves them. The workspace is addressed as if it held them all.
PassLoops items_for(const PassSplit& split, std::size_t number, Rounds rounds) {
  PassLoops items = split.items;
  std::int64_t dense = rounds.pitch / value_bytes(split.passes.front().precision);
  for (PassLoop& item : std::views::reverse(items)) {
    const std::int64_t middle = rounds.pitch == 0 ? item.out_stride : dense;
    if (number > 0) item.in_stride = middle;
    if (number + 1 < split.passes.size()) item.out_stride = middle;
    dense = checked_multiply(dense, item.length);
  }
  return items;
}

void run_rounds(const std::vector<Launcher>& launchers, Rounds rounds, const Run& run) {
  for (std::int64_t first = 0; first < rounds.items; first += rounds.per_round) {
    void* const middle = rounds.pitch == 0 ? run.output() : run.workspace - first * rounds.pitch;
    for (const Launcher& one : launchers) {
      one.launch(run.on({&one == &launchers.front() ? run.input() : middle, run.input(1),
                         &one == &launchers.back() ? run.output() : middle}),
                 {.first = first, .count = std::min(rounds.per_round, rounds.items - first)});
    }
  }
}

Plan build(const std::vector<Design>& designs, const Factors& factors, Rounds rounds, const Target& target) {
  Plan plan{.run = {}, .workspace_bytes = rounds.workspace_bytes()};
  std::vector<Launcher> launchers(designs.size());
  build_side_by_side(designs.size(), target, [&](std::size_t index) {
    Factors own = index + 1 == designs.size() ? factors : Factors{};
    own.conjugate_input = index == 0 && factors.conjugate_input;
    own.screening = index == 0 ? factors.screening : kernels::outliers::Screening::none;
    own.load = index == 0 ? factors.load : nullptr;
    own.middle = designs[index].passes.front()->tiling.task->fuses_inverse ? factors.middle : nullptr;
    launchers[index] = build_launcher(designs[index], own, *target.device);
  });
  for (const Launcher& launcher : launchers) plan.table_bytes += launcher.table_bytes;
  plan.run = [launchers = std::move(launchers), rounds](const Run& run) {
    run_rounds(launchers, rounds, run);
  };
  return plan;
}

}  // namespace

std::optional<Candidate> separate_launches(const PassSplit& split, const Factors& factors,
                                           const Target& target) {
  const Rounds rounds = rounds_of(split, target);
  const auto further_rounds = static_cast<double>(divide_up(rounds.items, rounds.per_round) - 1);
  Candidate candidate{.variant = split.name + ":",
                      .workspace_bytes = rounds.workspace_bytes(),
                      .build = {},
                      .compiles = true};
  std::vector<Design> designs;
  // A variant is the split's name, and then each launch's design.
  std::string_view wanted = target.wanted_variant;
  wanted.remove_prefix(wanted.starts_with(split.name + ": ") ? split.name.size() + 2 : wanted.size());
  for (std::size_t number = 0; number < split.passes.size(); ++number) {
    const std::string_view own = wanted.substr(0, wanted.find(" | "));
    wanted.remove_prefix(std::min(own.size() + 3, wanted.size()));
    const std::optional<Design> design = best_over_items(
        split.passes[number], items_for(split, number, rounds), target.device->properties(), own);
    if (!design) return std::nullopt;
    candidate.variant += (designs.empty() ? " " : " | ") + describe(*design);
    candidate.seconds += designs.emplace_back(*design).seconds + further_rounds * launch_seconds;
  }
  candidate.build = [designs, factors, rounds, target] { return build(designs, factors, rounds, target); };
  return candidate;
}

}  // namespace tilefly::pass
