// What cuFFT refuses, as copies round a transform that it takes. The copies change the layout, and on the way
// they scale, conjugate and move origins.
#include <algorithm>

#include "base/checked.hpp"
#include "problem/layout.hpp"
#include "solvers/fft/cufft_shape.hpp"
#include "solvers/fft/steps.hpp"

namespace tilefly {
namespace {

/// Row-major, with the transformed axes last.
Layout dense(Layout layout) {
  std::int64_t stride = 1;
  for (std::size_t index = layout.dimensions.size(); index-- > 0;) {
    layout.dimensions[index].stride = stride;
    stride = checked_multiply(stride, layout.dimensions[index].length);
  }
  return layout;
}

/// The array `shape` laid over a complex one, as a transform in place has them.
Layout overlaid(Layout shape, const Layout& complex) {
  for (std::size_t index = 0; index < shape.dimensions.size(); ++index) {
    const bool doubles = !is_complex(shape.type) && index + 1 < shape.dimensions.size();
    shape.dimensions[index].stride = complex.dimensions[index].stride * (doubles ? 2 : 1);
  }
  return shape;
}

/// The transform between two layouts, with nothing left but its direction.
FftProblem bare(FftProblem problem, const Layout& in, const Layout& out, bool in_place) {
  for (Axis& axis : problem.axes) axis.in_origin = axis.out_origin = 0;
  problem.scale = 1;
  problem.in_place = in_place;
  problem.hermitian_scratch_input = problem.kind == FftKind::complex_to_real;
  problem.conjugate_output = problem.conjugate_output && problem.kind == FftKind::complex;
  problem.conjugate_input = problem.conjugate_output || problem.kind == FftKind::complex_to_real;
  return std::get<FftProblem>(with_layouts(problem, {in, out}));
}

/// From the problem's input to the child's, or from the child's output to the problem's.
CopyProblem copy_for(const FftProblem& problem, const FftProblem& child, bool is_input) {
  const Layout from = is_input ? layouts_of(problem).front() : layouts_of(child).back();
  const Layout to = is_input ? layouts_of(child).front() : layouts_of(problem).back();
  const auto conjugates = is_input ? &FftProblem::conjugate_input : &FftProblem::conjugate_output;
  CopyProblem copy{.type = from.type,
                   .scale = is_input ? problem.scale : 1,
                   .conjugate = problem.*conjugates != child.*conjugates};
  for (std::size_t index = 0; index < from.dimensions.size(); ++index) {
    copy.axes.push_back({.length = from.dimensions[index].length,
                         .in_stride = from.dimensions[index].stride,
                         .out_stride = to.dimensions[index].stride});
  }
  const auto origin = is_input ? &Axis::in_origin : &Axis::out_origin;
  for (std::size_t axis = 0; axis < problem.axes.size(); ++axis)
    copy.axes[problem.loops.size() + axis].*origin = problem.axes[axis].*origin;
  return copy;
}

bool can_write_output(const FftProblem& problem, const FftProblem& child) {
  return problem.conjugate_output == child.conjugate_output && suits_cufft(child) &&
         std::ranges::all_of(problem.axes, [](const Axis& axis) { return axis.out_origin == 0; });
}

/// The copy into the child's input, and the child.
Sequence begin_with(const FftProblem& problem, const FftProblem& child, Endpoint from, Endpoint to,
                    const Target& target) {
  Sequence sequence{.steps = {{.work = copy_for(problem, child, true), .from = Endpoint::input, .to = from}}};
  if (problem.kind == FftKind::complex_to_real && !problem.hermitian_scratch_input) {
    sequence.steps.push_back(symmetrize_step(problem, *target.device));
  }
  sequence.steps.push_back({.work = child, .from = from, .to = to});
  return sequence;
}

/// The first of three ways that can be used. Each costs more workspace or one more trip than the one before.
Sequence sequence_for(const FftProblem& problem, const Target& target) {
  const Layout in = layouts_of(problem).front();
  const Layout out = layouts_of(problem).back();
  if (!problem.in_place && is_complex(out.type)) {
    const FftProblem child = bare(problem, overlaid(in, out), out, true);
    if (can_write_output(problem, child)) {
      Sequence sequence = begin_with(problem, child, Endpoint::output, Endpoint::output, target);
      sequence.variant = "in the output";
      return sequence;
    }
  }
  if (const FftProblem child = bare(problem, dense(in), out, false); can_write_output(problem, child)) {
    Sequence sequence = begin_with(problem, child, Endpoint::buffer, Endpoint::output, target);
    sequence.variant = "from a buffer";
    sequence.buffer_bytes = extent_of(dense(in)).bytes();
    return sequence;
  }
  const Layout buffer = dense(is_complex(out.type) ? out : in);
  const FftProblem child = bare(problem, overlaid(in, buffer), overlaid(out, buffer), true);
  Sequence sequence = begin_with(problem, child, Endpoint::buffer, Endpoint::buffer, target);
  sequence.steps.push_back(
      {.work = copy_for(problem, child, false), .from = Endpoint::buffer, .to = Endpoint::output});
  sequence.variant = "in a buffer";
  sequence.buffer_bytes = extent_of(buffer).bytes();
  return sequence;
}

Offer offer(const FftProblem& problem, const Target& target, Planner& planner) {
  if (suits_cufft(problem)) return decline("there is nothing to repack");
  const std::vector<Layout> layouts = layouts_of(problem);
  const auto at_best =
      cufft_shape(canonical(bare(problem, dense(layouts.front()), dense(layouts.back()), false)));
  if (const auto* const reason = std::get_if<std::string>(&at_best)) {
    return decline("no layout would suit cuFFT: {}", *reason);
  }
  return offer_sequence(sequence_for(problem, target), target, planner);
}

}  // namespace

extern const Solver repack_solver = make_solver<FftProblem, offer>("repack", Place::gpu);

}  // namespace tilefly
