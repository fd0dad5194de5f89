// A transform along several axes, as transforms along a few at a time. The first writes the output and the
// rest work there; only a complex-to-real transform, whose output is too small for that, needs a buffer.
#include <algorithm>

#include "base/factors.hpp"
#include "problem/layout.hpp"
#include "solvers/fft/cufft_shape.hpp"
#include "solvers/fft/sequence.hpp"

namespace tilefly {
namespace {

/// Lengths with a larger factor may need a solver that takes only one axis.
constexpr std::int64_t largest_common_prime = 13;

std::size_t axes_at_a_time(const FftProblem& problem) {
  const auto is_awkward = [](const Axis& axis) {
    return axis.length == 1 || largest_prime_factor(axis.length) > largest_common_prime;
  };
  const bool singly = problem.kind == FftKind::real_to_real || std::ranges::any_of(problem.axes, is_awkward);
  return singly ? 1 : cufft_max_rank;
}

/// The transform along the axes from `begin` to `end` alone. The others become loops, and keep their origins
/// for their own turn.
FftProblem along(const FftProblem& problem, std::size_t begin, std::size_t end) {
  FftProblem part = problem;
  part.axes.clear();
  part.real_kinds.clear();
  for (std::size_t index = 0; index < problem.axes.size(); ++index) {
    const Axis& axis = problem.axes[index];
    if (index >= begin && index < end) {
      part.axes.push_back(axis);
      if (problem.kind == FftKind::real_to_real) part.real_kinds.push_back(problem.real_kinds[index]);
    } else {
      const std::int64_t length = std::min(input_length(problem, index), output_length(problem, index));
      part.loops.push_back({.length = length, .in_stride = axis.in_stride, .out_stride = axis.out_stride});
    }
  }
  if (end < problem.axes.size() && problem.kind != FftKind::real_to_real) part.kind = FftKind::complex;
  return part;
}

/// The same transform on what an earlier step left in `layout`.
FftProblem continued(FftProblem problem, const Layout& layout) {
  problem.in_place = true;
  problem.scale = 1;
  // This undoes the earlier step's conjugation, and makes a plain forward or inverse transform.
  problem.conjugate_input = problem.conjugate_output;
  return std::get<FftProblem>(with_layouts(problem, {layout, layout}));
}

/// Adds the steps for the axes before `end`, from the input to `array`, which has the problem's output
/// layout.
void add_steps(Sequence& sequence, const FftProblem& problem, std::size_t end, std::size_t group,
               Array array) {
  const FftProblem later = continued(problem, layouts_of(problem).back());
  while (end > 0) {
    const std::size_t begin = end - std::min(end, group);
    const bool is_first = sequence.steps.empty();
    sequence.steps.push_back({.work = along(is_first ? problem : later, begin, end),
                              .from = is_first ? Array::input : array,
                              .to = array});
    end = begin;
  }
}

Sequence through_buffer(const FftProblem& problem, std::size_t group) {
  const std::vector<Layout> layouts = layouts_of(problem);
  // The input's shape in the output's order, since the input may repeat values.
  Layout buffer{.type = layouts.front().type, .dimensions = layouts.back().dimensions};
  buffer.dimensions.back().length = layouts.front().dimensions.back().length;
  buffer = packed(buffer);
  const std::size_t rank = problem.axes.size();
  FftProblem first = std::get<FftProblem>(with_layouts(problem, {layouts.front(), buffer}));
  first.conjugate_output = true;
  first.in_place = first.hermitian_scratch_input = false;
  Sequence sequence{.buffer_bytes = extent_of(buffer).bytes()};
  add_steps(sequence, first, rank - 1, group, Array::buffer);

  FftProblem last = std::get<FftProblem>(with_layouts(problem, {buffer, layouts.back()}));
  last.conjugate_input = true;
  last.in_place = false;
  last.scale = 1;
  sequence.steps.push_back({.work = along(last, rank - 1, rank), .from = Array::buffer, .to = Array::output});
  return sequence;
}

Offer offer(const FftProblem& problem, const Target& target, Planner& planner) {
  const std::size_t group = axes_at_a_time(problem);
  if (problem.axes.size() <= group) return decline("there are too few axes to take them in turns");
  Sequence sequence;
  if (problem.kind == FftKind::complex_to_real) {
    sequence = through_buffer(problem, group);
  } else {
    add_steps(sequence, problem, problem.axes.size(), group, Array::output);
  }
  sequence.variant = format("{} at a time", group);
  return offer_sequence(sequence, target, planner);
}

}  // namespace

extern const Solver by_axes_solver = make_solver<FftProblem, offer>("by-axes", Place::gpu);

}  // namespace tilefly
