#include "solvers/fft/pass/route.hpp"

#include <algorithm>
#include <cstdlib>
#include <numeric>

#include "base/checked.hpp"

namespace tilefly::pass {
namespace {

using kernels::Core;
using kernels::Step;

/// How one kind of transform of `length` values is a complex transform between two steps.
struct Steps {
  Step load;
  Step store;
  Core core;
  std::int64_t length;
};

Steps steps_of(RealKind kind, std::int64_t length) {
  const auto steps = [](Step load, Step store, Core core, std::int64_t size) {
    return Steps{.load = load, .store = store, .core = core, .length = size};
  };
  switch (kind) {
    case RealKind::dct1:
      return steps(Step::even_extension, Step::even_extension, Core::from_real, period_of(kind, length));
    case RealKind::dst1:
      return steps(Step::odd_extension, Step::odd_extension, Core::from_real, period_of(kind, length));
    case RealKind::dct2:
    case RealKind::dst2: return steps(Step::folded, Step::cosine, Core::from_real, length);
    case RealKind::dct3:
    case RealKind::dst3: return steps(Step::cosine, Step::folded, Core::to_real, length);
    case RealKind::dct4:
    case RealKind::dst4:
      if (length % 2 == 1)
        return steps(Step::odd_quarter_wave, Step::odd_quarter_wave, Core::complex, length);
      return steps(Step::quarter_wave, Step::quarter_wave, Core::complex, length / 2);
    case RealKind::hartley: return steps(Step::real, Step::hartley, Core::from_real, length);
    case RealKind::to_halfcomplex: return steps(Step::real, Step::halfcomplex, Core::from_real, length);
    default: return steps(Step::halfcomplex, Step::real, Core::to_real, length);
  }
}

Steps steps_of(const FftProblem& problem, std::size_t axis) {
  const std::int64_t length = problem.axes[axis].length;
  if (problem.kind == FftKind::real_to_real) return steps_of(problem.real_kinds[axis], length);
  if (problem.kind == FftKind::complex || axis + 1 < problem.axes.size()) {
    return {.load = Step::complex, .store = Step::complex, .core = Core::complex, .length = length};
  }
  if (problem.kind == FftKind::real_to_complex) {
    return {.load = Step::real, .store = Step::hermitian, .core = Core::from_real, .length = length};
  }
  return {.load = Step::hermitian, .store = Step::real, .core = Core::to_real, .length = length};
}

bool is_sine(const FftProblem& problem, std::size_t axis) {
  if (problem.kind != FftKind::real_to_real) return false;
  const RealKind kind = problem.real_kinds[axis];
  return kind == RealKind::dst2 || kind == RealKind::dst3 || kind == RealKind::dst4;
}

std::vector<SweptAxis> swept_axes(const FftProblem& problem, const std::vector<std::size_t>& order) {
  std::vector<SweptAxis> axes;
  axes.reserve(order.size());
  for (const std::size_t axis : order) axes.push_back(swept_axis(problem, axis));
  return axes;
}

/// Replaces the strides, which are the output's, by compact ones in the same order. Returns the room they
/// take.
std::int64_t make_dense(Axes& dimensions) {
  std::vector<Axis*> order;
  for (Axis& dimension : dimensions) order.push_back(&dimension);
  std::ranges::stable_sort(order, {}, [](const Axis* axis) { return std::abs(axis->out_stride); });
  std::int64_t count = 1;
  for (Axis* dimension : order) {
    dimension->out_stride = count;
    count = count == 1 ? row_pitch(dimension->length) : checked_multiply(count, dimension->length);
  }
  return count;
}

/// The first pass sweeps axes[0, split), and the second the rest.
PassSplit split_route(const FftProblem& problem, const std::vector<SweptAxis>& axes, std::size_t split,
                      Middle middle) {
  const PartedLoops loops = part_loops(problem);
  PassSplit route{.name = format("axes {}+{}", split, axes.size() - split), .items = loops_of(loops.items)};

  Axes between;
  for (std::size_t index = 0; index < axes.size(); ++index) {
    between.push_back({.length = index < split ? axes[index].out_extent : axes[index].in_extent,
                       .out_stride = axes[index].sink.stride});
  }
  between.insert(between.end(), loops.inner.begin(), loops.inner.end());
  if (middle == Middle::workspace) {
    route.middle_bytes = make_dense(between) * element_bytes(problem.precision, axes[split].source);
  }

  PassTask first{.precision = problem.precision};
  PassTask second = first;
  for (std::size_t index = 0; index < between.size(); ++index) {
    const bool is_loop = index >= axes.size();
    const std::int64_t length = between[index].length;
    const std::int64_t stride = between[index].out_stride;
    const std::int64_t in = is_loop ? between[index].in_stride : axes[index].source.stride;
    const std::int64_t out = is_loop ? loops.inner[index - axes.size()].out_stride : axes[index].sink.stride;
    if (index < split) {
      first.axes.emplace_back(axes[index]).sink.stride = stride;
    } else {
      first.loops.push_back({.length = length, .in_stride = in, .out_stride = stride});
    }
    if (index >= split && !is_loop) {
      second.axes.emplace_back(axes[index]).source.stride = stride;
    } else {
      second.loops.push_back({.length = length, .in_stride = stride, .out_stride = out});
    }
  }
  route.passes = {std::move(first), std::move(second)};
  return route;
}

}  // namespace

std::int64_t row_pitch(std::int64_t length) {
  // Shorter rows do better end to end, where tiles can span them.
  constexpr std::int64_t least_padded = 128;
  return length < least_padded ? length : round_up(length, 8);
}

std::int64_t value_bytes(DType precision) { return in_bytes(1, complex_of(precision)); }

std::int64_t element_bytes(DType precision, const kernels::Access& end) {
  return holds_complex(end) ? value_bytes(precision) : in_bytes(1, precision);
}

Loops loops_of(const Axes& axes) {
  Loops loops;
  for (const Axis& axis : axes) {
    loops.push_back({.length = axis.length, .in_stride = axis.in_stride, .out_stride = axis.out_stride});
  }
  return loops;
}

std::int64_t step_count(const Loops& loops) {
  std::int64_t count = 1;
  for (const Loop& loop : loops) count = checked_multiply(count, loop.length);
  return count;
}

SweptAxis reversed(SweptAxis axis) {
  std::swap(axis.source, axis.sink);
  std::swap(axis.in_extent, axis.out_extent);
  if (axis.core == Core::from_real) {
    axis.core = Core::to_real;
  } else if (axis.core == Core::to_real) {
    axis.core = Core::from_real;
  }
  return axis;
}

PassTask reversed(PassTask task) {
  std::ranges::reverse(task.axes);
  for (SweptAxis& axis : task.axes) axis = reversed(axis);
  for (Loop& loop : task.loops) std::swap(loop.in_stride, loop.out_stride);
  std::swap(task.source, task.sink);
  return task;
}

SweptAxis swept_axis(const FftProblem& problem, std::size_t axis) {
  const Axis& whole = problem.axes[axis];
  const Steps steps = steps_of(problem, axis);
  const auto access = [&](Step step, std::int64_t stride, std::int64_t origin) {
    return kernels::Access{.step = step,
                           .sine = is_sine(problem, axis),
                           .orthogonal = problem.orthogonalize,
                           .length = steps.length,
                           .stride = stride,
                           .origin = origin};
  };
  return SweptAxis{.length = steps.length,
                   .core = steps.core,
                   .source = access(steps.load, whole.in_stride, whole.in_origin),
                   .sink = access(steps.store, whole.out_stride, whole.out_origin),
                   .in_extent = input_length(problem, axis),
                   .out_extent = output_length(problem, axis)};
}

std::vector<std::size_t> sweep_order(const FftProblem& problem) {
  std::vector<std::size_t> order(problem.axes.size());
  std::iota(order.begin(), order.end(), 0);
  if (problem.kind != FftKind::complex_to_real) std::ranges::reverse(order);
  return order;
}

bool is_safe_in_place(const FftProblem& problem, const std::vector<std::size_t>& swept) {
  const auto in_size = static_cast<std::int64_t>(size_of(input_type(problem)));
  const auto out_size = static_cast<std::int64_t>(size_of(output_type(problem)));
  const auto agrees = [&](const Axis& axis) {
    return axis.in_stride * in_size == axis.out_stride * out_size;
  };
  if (!problem.in_place) return true;
  if (in_size == out_size && std::ranges::all_of(problem.axes, agrees)) {
    return std::ranges::all_of(problem.loops, agrees);
  }

  // Otherwise the bytes that one block reads or writes must fit between the steps of all other dimensions.
  Axes others = problem.loops;
  std::int64_t in_low = 0;
  std::int64_t in_high = in_size;
  std::int64_t out_low = 0;
  std::int64_t out_high = out_size;
  for (std::size_t index = 0; index < problem.axes.size(); ++index) {
    const Axis& axis = problem.axes[index];
    if (std::ranges::find(swept, index) == swept.end()) {
      others.push_back(axis);
      continue;
    }
    (axis.in_stride < 0 ? in_low : in_high) += (input_length(problem, index) - 1) * axis.in_stride * in_size;
    (axis.out_stride < 0 ? out_low : out_high) +=
        (output_length(problem, index) - 1) * axis.out_stride * out_size;
  }
  std::int64_t span = std::max(in_high, out_high) - std::min(in_low, out_low);
  std::ranges::sort(others, {}, [](const Axis& axis) { return std::abs(axis.out_stride); });
  for (const Axis& axis : others) {
    const std::int64_t step = std::abs(axis.out_stride) * out_size;
    if (!agrees(axis) || step < span) return false;
    span += (axis.length - 1) * step;
  }
  return true;
}

std::optional<PassTask> whole_task(const FftProblem& problem) {
  std::vector<std::size_t> order = sweep_order(problem);
  if (order.empty() || order.size() > kernels::max_swept_axes || !is_safe_in_place(problem, order)) {
    return std::nullopt;
  }
  // A sweep along a slow axis coalesces however short it is, so the fastest axis goes between the others.
  const bool any_order = problem.kind == FftKind::complex || problem.kind == FftKind::real_to_real;
  if (any_order && order.size() == 3) std::ranges::rotate(order, order.begin() + 2);

  return PassTask{
      .precision = problem.precision, .axes = swept_axes(problem, order), .loops = loops_of(problem.loops)};
}

PartedLoops part_loops(const FftProblem& problem) {
  std::int64_t widest = 0;
  for (const Axis& axis : problem.axes) widest = std::max(widest, std::abs(axis.out_stride));
  PartedLoops loops;
  for (const Axis& loop : problem.loops) {
    (std::abs(loop.out_stride) > widest ? loops.items : loops.inner).push_back(loop);
  }
  return loops;
}

std::vector<PassSplit> axis_routes(const FftProblem& problem, Middle middle) {
  const std::vector<std::size_t> order = sweep_order(problem);
  const std::vector<SweptAxis> axes = swept_axes(problem, order);
  if (middle == Middle::output && problem.kind == FftKind::complex_to_real) return {};

  std::vector<PassSplit> routes;
  for (std::size_t split = 1; split < order.size(); ++split) {
    if (std::max(split, order.size() - split) > kernels::max_swept_axes) continue;
    const std::vector<std::size_t> first(order.begin(), order.begin() + static_cast<std::ptrdiff_t>(split));
    if (middle == Middle::workspace || is_safe_in_place(problem, first)) {
      routes.push_back(split_route(problem, axes, split, middle));
    }
  }
  return routes;
}

std::vector<PassSplit> joined_routes(const FftProblem& problem, Middle middle) {
  if (!is_safe_in_place(problem, sweep_order(problem))) return {};
  return problem.axes.size() == 1 ? long_routes(problem, middle) : axis_routes(problem, middle);
}

}  // namespace tilefly::pass
