// A transform along several axes, as two along fewer. The first writes the output and the second works there;
// a buffer is needed only with a store function or narrow storage, or for a complex-to-real transform out of
// place, whose output is too small.
#include <algorithm>

#include "problem/layout.hpp"
#include "solvers/fft/pass/candidates.hpp"
#include "solvers/fft/sequence.hpp"
#include "solvers/operands/dense.hpp"

namespace tilefly {
namespace {

/// No kernel takes more axes than this, so the fast part need not.
constexpr std::size_t most_fast_axes = 3;

constexpr std::size_t most_padding_bytes = std::size_t{16} << 20;

/// The problem's first step, from its input to `middle`, or its last, from there to its output.
FftProblem half_of(FftProblem problem, bool is_first, const Layout& middle) {
  std::vector<Layout> layouts = layouts_of(problem);
  layouts[is_first ? 1 : 0] = middle;
  problem.operands[is_first ? 1 : 0] = {};
  if (!is_first) problem.scale = 1;
  return std::get<FftProblem>(with_layouts(problem, layouts));
}

/// The axes from `split` on go first, since a real input's is among them.
Sequence through_output(const FftProblem& problem, std::size_t split) {
  const bool has_output = problem.operands.back().is_plain();
  Layout out = layouts_of(problem).back();
  out.storage = Storage::native;
  const Layout middle = has_output ? out : packed(out);
  FftProblem later = half_of(problem, false, middle);
  later.in_place = has_output;
  // This undoes the first step's conjugation, and makes a plain forward or inverse transform.
  later.conjugate_input = later.conjugate_output;
  const Endpoint between = has_output ? Endpoint::output : Endpoint::buffer;
  return {.buffer_bytes = has_output ? 0 : extent_of(middle).bytes(),
          .steps = {{.work = along_axes(half_of(problem, true, middle), split, problem.axes.size()),
                     .from = Endpoint::input,
                     .to = between},
                    {.work = along_axes(later, 0, split), .from = between, .to = Endpoint::output}}};
}

/// The input's shape in the output's order, since the input may repeat values.
Layout buffer_for(const std::vector<Layout>& layouts) {
  Layout buffer{.type = layouts.front().type, .dimensions = layouts.back().dimensions};
  const std::int64_t half_length = layouts.front().dimensions.back().length;
  const auto with_pitch = [&](std::int64_t pitch) {
    Layout padded = buffer;
    padded.dimensions.back().length = pitch;
    padded = packed(padded);
    padded.dimensions.back().length = half_length;
    return padded;
  };
  const Layout dense = with_pitch(half_length);
  const Layout aligned = with_pitch(pass::row_pitch(half_length));
  return extent_of(aligned).bytes() <= extent_of(dense).bytes() + most_padding_bytes ? aligned : dense;
}

/// The axes from `split` on go last, since the real output's is among them.
Sequence to_real(const FftProblem& problem, std::size_t split) {
  const std::vector<Layout> layouts = layouts_of(problem);
  const bool stays = problem.in_place && problem.axes.back().in_stride != 0 &&
                     pass::is_safe_in_place(problem, {problem.axes.size() - 1});
  const Layout middle = stays ? layouts.front() : buffer_for(layouts);
  FftProblem first = half_of(problem, true, middle);
  first.conjugate_output = true;
  first.in_place = stays;
  first.hermitian_scratch_input = false;

  FftProblem last = half_of(problem, false, middle);
  last.conjugate_input = true;
  last.in_place = stays;
  const Endpoint between = stays ? Endpoint::output : Endpoint::buffer;
  return {
      .buffer_bytes = stays ? 0 : extent_of(middle).bytes(),
      .steps = {
          {.work = along_axes(first, 0, split), .from = Endpoint::input, .to = between},
          {.work = along_axes(last, split, problem.axes.size()), .from = between, .to = Endpoint::output}}};
}

Offer offer(const FftProblem& given, const Target& target, Planner& planner) {
  // With operands it is no fall-back: its children need NVRTC too, or do what `separate-operands` does.
  if (features_of(given) != 0) {
    if (auto beaten = pass::decline_if_beaten(pass::Meeting::launches, given, target, planner))
      return *beaten;
  }
  // This leaves out no lines, as `pruned` does, but then a padded input needs no buffer.
  const FftProblem problem = (features_of(given) & valid_boxes) != 0 ? with_only_functions(given) : given;
  const std::size_t count = problem.axes.size();
  Offer offer = decline("it needs two or more axes");
  for (std::size_t fast = 1; fast < count && fast <= most_fast_axes; ++fast) {
    Sequence sequence =
        (problem.kind == FftKind::complex_to_real ? to_real : through_output)(problem, count - fast);
    sequence.variant = format("{} slow and {} fast", count - fast, fast);
    Offer one = offer_sequence(sequence, target, planner);
    std::ranges::move(one.candidates, std::back_inserter(offer.candidates));
    offer.reason = std::move(one.reason);
  }
  return offer;
}

}  // namespace

extern const Solver by_axes_solver =
    make_solver<FftProblem, offer, all_operand_features>("by-axes", Place::gpu);
extern const Solver staged_by_axes_solver =
    as_last_resort(make_solver<FftProblem, offer>("staged-by-axes", Place::staged));

}  // namespace tilefly
