// A transform of several axes as two transforms of fewer, one after the other. The second works in place in
// the output, unless that is real and the data between them complex.
#include <algorithm>
#include <cstdlib>

#include "base/checked.hpp"
#include "planner/solver.hpp"

namespace tilefly {
namespace {

struct Halves {
  FftProblem first;
  FftProblem second;
  std::size_t middle_bytes = 0;
};

/// `problem` over axes[begin, end) alone. The others become loops, with as many indices as the output has.
FftProblem over_axes(const FftProblem& problem, std::size_t begin, std::size_t end) {
  FftProblem part = problem;
  part.axes.clear();
  part.real_kinds.clear();
  for (std::size_t index = 0; index < problem.axes.size(); ++index) {
    const Axis& axis = problem.axes[index];
    if (index < begin || index >= end) {
      const std::int64_t length = std::min(input_length(problem, index), output_length(problem, index));
      part.loops.push_back({.length = length, .in_stride = axis.in_stride, .out_stride = axis.out_stride});
      continue;
    }
    part.axes.push_back(axis);
    if (problem.kind == FftKind::real_to_real) part.real_kinds.push_back(problem.real_kinds[index]);
  }
  if (end < problem.axes.size() && problem.kind != FftKind::real_to_real) part.kind = FftKind::complex;
  part.hermitian_scratch_input = false;
  return part;
}

/// The problem from its input to a dense array of the same shape and order, and from there to its output.
Halves through_workspace(const FftProblem& problem) {
  Halves ends{.first = problem, .second = problem};
  const std::size_t axes = problem.axes.size();
  const auto dimension = [axes](FftProblem& owner, std::size_t index) -> Axis& {
    return index < axes ? owner.axes[index] : owner.loops[index - axes];
  };
  std::vector<std::size_t> order(axes + problem.loops.size());
  for (std::size_t index = 0; index < order.size(); ++index) order[index] = index;
  std::ranges::sort(order, {}, [&](std::size_t index) { return std::abs(dimension(ends.second, index).out_stride); });
  std::int64_t stride = 1;
  for (const std::size_t index : order) {
    dimension(ends.first, index).out_stride = dimension(ends.second, index).in_stride = stride;
    stride *= index < axes ? input_length(problem, index) : dimension(ends.first, index).length;
  }
  ends.first.in_place = ends.second.in_place = false;
  ends.middle_bytes = round_up(checked_multiply(static_cast<std::size_t>(stride), size_of(input_type(problem))),
                               workspace_alignment);
  return ends;
}

/// The problem as it is, and again in place in its output.
Halves through_output(const FftProblem& problem) {
  Halves ends{.first = problem, .second = problem};
  for (Axes* dimensions : {&ends.second.axes, &ends.second.loops}) {
    for (Axis& axis : *dimensions) axis.in_stride = axis.out_stride;
  }
  ends.second.in_place = true;
  return ends;
}

/// The axes from `split` on go first, since a real input's is among them; but a real output's go last.
Halves split_at(const FftProblem& problem, std::size_t split) {
  const bool ends_real = problem.kind == FftKind::complex_to_real;
  const std::size_t count = problem.axes.size();
  Halves halves = ends_real ? through_workspace(problem) : through_output(problem);
  halves.first = ends_real ? over_axes(halves.first, 0, split) : over_axes(halves.first, split, count);
  halves.second = ends_real ? over_axes(halves.second, split, count) : over_axes(halves.second, 0, split);
  halves.first.scale = 1;
  halves.first.conjugate_output = halves.second.conjugate_input = false;
  return halves;
}

Plan build(const Choice& first_choice, const Choice& second_choice, std::size_t middle_bytes) {
  const PlanPointer first = first_choice.build();
  const PlanPointer second = second_choice.build();
  const auto run = [first, second, middle_bytes](const Run& whole) {
    void* middle = middle_bytes == 0 ? whole.output : whole.workspace;
    std::byte* rest = whole.workspace + middle_bytes;
    first->run({.inputs = whole.inputs, .output = middle, .workspace = rest, .stream = whole.stream});
    second->run({.inputs = {middle}, .output = whole.output, .workspace = rest, .stream = whole.stream});
  };
  return {.run = run,
          .workspace_bytes = middle_bytes + std::max(first->workspace_bytes, second->workspace_bytes),
          .children = {first, second}};
}

Offer offer(const FftProblem& problem, const Target& target, Planner& planner) {
  if (problem.axes.size() < 2) return decline("it needs two or more axes");
  Offer offer{.candidates = {}, .reason = "no solver takes its halves in the workspace that is allowed"};
  // More than three axes never fit one kernel, so the first part need not be larger.
  constexpr std::size_t most_fast_axes = 3;
  const std::size_t count = problem.axes.size();
  for (std::size_t fast = 1; fast < count && fast <= most_fast_axes; ++fast) {
    const Halves halves = split_at(problem, count - fast);
    if (halves.middle_bytes > target.max_workspace_bytes) break;
    Target rest = target;
    rest.max_workspace_bytes -= halves.middle_bytes;
    const std::optional<Choice> first = planner.choose(halves.first, rest);
    const std::optional<Choice> second = first ? planner.choose(halves.second, rest) : std::nullopt;
    if (!first || !second) continue;
    offer.candidates.push_back(
        {.variant = format("{} slow and {} fast axes", count - fast, fast),
         .seconds = first->seconds + second->seconds,
         .workspace_bytes = halves.middle_bytes + std::max(first->workspace_bytes, second->workspace_bytes),
         .build = [one = *first, two = *second, bytes = halves.middle_bytes] { return build(one, two, bytes); }});
  }
  return offer;
}

}  // namespace

extern const Solver axis_split_solver = make_solver<FftProblem, offer>("axis-split", Place::gpu);

}  // namespace tilefly
