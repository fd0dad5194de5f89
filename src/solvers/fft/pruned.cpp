// A padded or cropped transform along several axes, as two along fewer. The first loops only over the input's
// box, and the second only over the output's, so neither meets a line that is all zeros or is not kept. The
// array between them holds just those lines.
#include <algorithm>

#include "base/text.hpp"
#include "solvers/fft/axis_orders.hpp"
#include "solvers/fft/pass/pass_split.hpp"
#include "solvers/fft/sequence.hpp"
#include "solvers/operands/dense.hpp"

namespace tilefly {
namespace {

bool contains(const AxisOrder& axes, std::size_t axis) { return std::ranges::find(axes, axis) != axes.end(); }

/// The array once the `done` axes are transformed: its loops and then its axes, with the output's strides.
Axes middle_of(const FftProblem& problem, const AxisOrder& done) {
  Axes middle = problem.loops;
  for (std::size_t axis = 0; axis < problem.axes.size(); ++axis)
    middle.emplace_back(problem.axes[axis]).length =
        range_of(problem, contains(done, axis) ? 1 : 0, axis).length();
  return middle;
}

/// The transform along `own`, from the input to `middle` if it is the first, or else from there to the
/// output.
FftProblem step_of(const FftProblem& problem, const AxisOrder& own, bool is_first, const Axes& middle) {
  FftProblem step{
      .kind = problem.kind, .precision = problem.precision, .orthogonalize = problem.orthogonalize};
  if (halves(problem) && !contains(own, problem.axes.size() - 1)) step.kind = FftKind::complex;
  // The two conjugations in between cancel, and make plain forward or inverse transforms of the steps.
  step.conjugate_input = step.conjugate_output =
      problem.conjugate_output || problem.kind == FftKind::complex_to_real;
  if (is_first) {
    step.conjugate_input = problem.conjugate_input;
    step.scale = problem.scale;
  } else {
    step.conjugate_output = problem.conjugate_output;
  }
  const std::size_t outer = is_first ? 0 : 1;
  step.operands[outer] = problem.operands[outer];
  step.operands[outer].valid.clear();

  for (std::size_t index = 0; index < middle.size(); ++index) {
    const bool is_loop = index < problem.loops.size();
    const std::size_t axis = index - problem.loops.size();
    Axis whole = is_loop ? problem.loops[index] : problem.axes[axis];
    (is_first ? whole.out_stride : whole.in_stride) = middle[index].out_stride;
    if (is_loop || !contains(own, axis)) {
      step.loops.push_back(
          {.length = middle[index].length, .in_stride = whole.in_stride, .out_stride = whole.out_stride});
      continue;
    }
    step.axes.push_back(whole);
    if (!problem.real_kinds.empty()) step.real_kinds.push_back(problem.real_kinds[axis]);
    for (const std::size_t end : {0U, 1U}) step.operands[end].valid.push_back(range_of(problem, end, axis));
  }
  return canonical(std::move(step));
}

Sequence sequence_of(const FftProblem& problem, const AxisOrder& first, const AxisOrder& second) {
  Axes middle = middle_of(problem, first);
  // If nothing is left to pad, crop or convert, the second step can work in the output.
  FftProblem last = step_of(problem, second, false, middle);
  const bool in_output = features_of(last) == 0 && problem.kind != FftKind::complex_to_real;
  std::size_t bytes = 0;
  if (!in_output) {
    const std::int64_t count = pass::make_dense(middle);
    last = step_of(problem, second, false, middle);
    bytes = static_cast<std::size_t>(in_bytes(count, input_type(last)));
  }
  last.in_place = in_output;
  const Endpoint between = in_output ? Endpoint::output : Endpoint::buffer;
  return {.buffer_bytes = bytes,
          .steps = {{.work = step_of(problem, first, true, middle), .from = Endpoint::input, .to = between},
                    {.work = last, .from = between, .to = Endpoint::output}}};
}

Offer offer(const Problem& given, const Target& target, Planner& planner) {
  const auto& problem = std::get<FftProblem>(given);
  Offer offer = decline("it needs two or more axes");
  std::vector<AxisOrder> tried;
  for (const AxisOrder& order : axis_orders(problem)) {
    for (std::ptrdiff_t count = 1; count < std::ssize(order); ++count) {
      AxisOrder first(order.begin(), order.begin() + count);
      AxisOrder second(order.begin() + count, order.end());
      std::ranges::sort(first);
      std::ranges::sort(second);
      if (std::ranges::find(tried, first) != tried.end()) continue;
      tried.push_back(first);
      Sequence sequence = sequence_of(problem, first, second);
      sequence.variant = format("{} then {}", join(first, ','), join(second, ','));
      Offer one = offer_sequence(sequence, target, planner);
      std::ranges::move(one.candidates, std::back_inserter(offer.candidates));
      offer.reason = std::move(one.reason);
    }
  }
  return offer;
}

bool takes(const Problem& problem) {
  return std::holds_alternative<FftProblem>(problem) && (features_of(problem) & valid_boxes) != 0;
}

}  // namespace

extern const Solver cpu_pruned_solver{"cpu-pruned", Place::cpu, takes, offer};
extern const Solver gpu_pruned_solver{"pruned", Place::gpu, takes, offer};

}  // namespace tilefly
