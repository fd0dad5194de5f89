#include "solvers/fft/pass/pass_split.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <numeric>
#include <span>

#include "base/checked.hpp"
#include "problem/layout.hpp"
#include "solvers/fft/pass/factorizations.hpp"
#include "solvers/fft/pass/method.hpp"
#include "solvers/operands/dense.hpp"

namespace tilefly::pass {
namespace {

using kernels::Core;
using kernels::StepKind;

/// How one kind of transform of `length` values is a complex transform between two steps.
struct AxisSteps {
  StepKind load;
  StepKind store;
  Core core;
  std::int64_t length;
};

AxisSteps steps_of(RealKind kind, std::int64_t length) {
  using enum StepKind;
  switch (kind) {
    case RealKind::dct1: return {even_extension, even_extension, Core::from_real, period_of(kind, length)};
    case RealKind::dst1: return {odd_extension, odd_extension, Core::from_real, period_of(kind, length)};
    case RealKind::dct2:
    case RealKind::dst2: return {folded, cosine, Core::from_real, length};
    case RealKind::dct3:
    case RealKind::dst3: return {cosine, folded, Core::to_real, length};
    case RealKind::dct4:
    case RealKind::dst4:
      if (length % 2 == 1) return {odd_quarter_wave, odd_quarter_wave, Core::complex, length};
      return {quarter_wave, quarter_wave, Core::complex, length / 2};
    case RealKind::hartley: return {real, hartley, Core::from_real, length};
    case RealKind::to_halfcomplex: return {real, halfcomplex, Core::from_real, length};
    default: return {halfcomplex, real, Core::to_real, length};
  }
}

AxisSteps steps_of(const FftProblem& problem, std::size_t axis) {
  const std::int64_t length = problem.axes[axis].length;
  if (problem.kind == FftKind::real_to_real) return steps_of(problem.real_kinds[axis], length);
  if (problem.kind == FftKind::complex || axis + 1 < problem.axes.size()) {
    return {.load = StepKind::complex, .store = StepKind::complex, .core = Core::complex, .length = length};
  }
  if (problem.kind == FftKind::real_to_complex) {
    return {.load = StepKind::real, .store = StepKind::hermitian, .core = Core::from_real, .length = length};
  }
  return {.load = StepKind::hermitian, .store = StepKind::real, .core = Core::to_real, .length = length};
}

bool is_sine(const FftProblem& problem, std::size_t axis) {
  if (problem.kind != FftKind::real_to_real) return false;
  const RealKind kind = problem.real_kinds[axis];
  return kind == RealKind::dst2 || kind == RealKind::dst3 || kind == RealKind::dst4;
}

std::vector<PassAxis> pass_axes(const FftProblem& problem, const std::vector<std::size_t>& order) {
  std::vector<PassAxis> axes;
  axes.reserve(order.size());
  for (const std::size_t axis : order) axes.push_back(pass_axis(problem, axis));
  return axes;
}

kernels::Gap gap_of(ValidRange range, std::int64_t elements) {
  if (range.length() == elements) return {};
  return {.head = range.head, .length = elements - range.length(), .tail = range.tail};
}

/// The first pass transforms axes[0, boundary), and the second the rest.
PassSplit split_at(const FftProblem& problem, const std::vector<PassAxis>& axes, std::size_t boundary,
                   Intermediate middle) {
  const PartedLoops loops = part_loops(problem);
  PassSplit split{.name = format("axes {}+{}", boundary, axes.size() - boundary),
                  .items = loops_of(loops.items)};

  Axes between;
  for (std::size_t index = 0; index < axes.size(); ++index) {
    between.push_back({.length = index < boundary ? axes[index].out_extent : axes[index].in_extent,
                       .out_stride = axes[index].sink.stride});
  }
  between.insert(between.end(), loops.inner.begin(), loops.inner.end());
  if (middle == Intermediate::workspace) {
    split.middle_bytes = make_dense(between) * element_bytes(problem.precision, axes[boundary].source);
  }

  PassTask first{.precision = problem.precision};
  PassTask second = first;
  for (std::size_t index = 0; index < between.size(); ++index) {
    const bool is_loop = index >= axes.size();
    const std::int64_t length = between[index].length;
    const std::int64_t stride = between[index].out_stride;
    const std::int64_t in = is_loop ? between[index].in_stride : axes[index].source.stride;
    const std::int64_t out = is_loop ? loops.inner[index - axes.size()].out_stride : axes[index].sink.stride;
    if (index < boundary) {
      first.axes.emplace_back(axes[index]).sink.stride = stride;
    } else {
      first.loops.push_back({.length = length, .in_stride = in, .out_stride = stride});
    }
    if (index >= boundary && !is_loop) {
      second.axes.emplace_back(axes[index]).source.stride = stride;
    } else {
      second.loops.push_back({.length = length, .in_stride = stride, .out_stride = out});
    }
  }
  split.passes = {std::move(first), std::move(second)};
  return split;
}

std::vector<PassSplit> whole_splits(const FftProblem& problem, Intermediate middle) {
  if (problem.axes.size() == 1) return long_splits(problem, middle);
  std::vector<PassSplit> splits = axis_splits(problem, middle);
  std::ranges::move(balanced_splits(problem, middle), std::back_inserter(splits));
  return splits;
}

/// Where the batch runs inside the axes, an item would be all of it. These take slices of its slowest loop
/// instead, wide enough for long runs in memory and small enough for a cache.
std::vector<PassSplit> sliced_splits(const FftProblem& problem, Intermediate middle, kernels::Join join) {
  // Neighbouring slices may share sectors, and only those of clusters are near each other in time.
  const std::int64_t least_run_bytes = join == kernels::Join::cluster ? 64 : 256;
  const std::int64_t most_run_bytes = join == kernels::Join::cluster ? 256 : 4096;
  const std::int64_t most_item_bytes = join == kernels::Join::cluster ? 1792 << 10 : 5 << 20;
  constexpr std::int64_t least_items = 4;
  constexpr std::size_t widths_tried = 3;
  const Axes inner = part_loops(problem).inner;
  if (inner.empty()) return {};
  const Axis loop = inner.front();
  const std::int64_t step_bytes = value_bytes(problem.precision) * element_count(inner) / loop.length;
  const std::int64_t plane = element_count(problem.axes);

  std::vector<PassSplit> splits;
  auto width = static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(std::min(
      {most_run_bytes / step_bytes, most_item_bytes / step_bytes / plane, loop.length / least_items}))));
  for (std::size_t tried = 0; tried < widths_tried && width > 1 && width * step_bytes >= least_run_bytes;
       ++tried, width /= 2) {
    FftProblem slice = problem;
    std::ranges::find(slice.loops, loop)->length = width;
    for (PassSplit& split : whole_splits(slice, middle)) {
      split.name += format(" in slices of {}", width);
      split.items.push_back({.length = divide_up(loop.length, width),
                             .in_stride = width * loop.in_stride,
                             .out_stride = width * loop.out_stride});
      if (loop.length % width != 0) {
        split.slice_width = width;
        // A pass's last loops are the inner ones.
        for (PassTask& task : split.passes)
          (task.loops.end() - std::ssize(inner))->sliced_length = loop.length;
      }
      splits.push_back(std::move(split));
    }
  }
  return splits;
}

}  // namespace

std::int64_t row_pitch(std::int64_t length) {
  // Shorter rows do better end to end, where tiles can span them.
  constexpr std::int64_t least_padded = 128;
  return length < least_padded ? length : round_up(length, 8);
}

std::int64_t make_dense(Axes& dimensions, bool pads_rows) {
  std::vector<Axis*> order;
  for (Axis& dimension : dimensions) order.push_back(&dimension);
  std::ranges::stable_sort(order, {}, [](const Axis* axis) { return std::abs(axis->out_stride); });
  std::int64_t count = 1;
  for (Axis* dimension : order) {
    dimension->out_stride = count;
    count =
        count == 1 && pads_rows ? row_pitch(dimension->length) : checked_multiply(count, dimension->length);
  }
  return count;
}

std::int64_t value_bytes(DType precision) { return in_bytes(1, complex_of(precision)); }

std::int64_t element_bytes(DType precision, const kernels::Access& end) {
  return holds_complex(end) ? value_bytes(precision) : in_bytes(1, precision);
}

PassLoops loops_of(const Axes& axes) {
  PassLoops loops;
  for (const Axis& axis : axes) {
    loops.push_back({.length = axis.length, .in_stride = axis.in_stride, .out_stride = axis.out_stride});
  }
  return loops;
}

std::int64_t step_count(const PassLoops& loops) { return checked_product(loops, &PassLoop::length); }

PassAxis with_prime_method(PassAxis axis, kernels::PrimeMethod method) {
  if (method == kernels::PrimeMethod::none) return axis;
  axis.source.prime_method = axis.sink.prime_method = method;
  axis.source.prime_length = axis.sink.prime_length = axis.length;
  axis.source.lower_half = method == kernels::PrimeMethod::chirp && axis.core == Core::to_real;
  axis.sink.lower_half = method == kernels::PrimeMethod::chirp && axis.core == Core::from_real;
  return axis;
}

PassAxis reversed(PassAxis axis) {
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
  for (PassAxis& axis : task.axes) axis = reversed(axis);
  for (PassLoop& loop : task.loops) std::swap(loop.in_stride, loop.out_stride);
  std::swap(task.source, task.sink);
  if (task.factored) task.factored = reversed(*task.factored);
  return task;
}

PassAxis pass_axis(const FftProblem& problem, std::size_t axis) {
  const Axis& whole = problem.axes[axis];
  const AxisSteps steps = steps_of(problem, axis);
  const auto access = [&](StepKind step, std::int64_t stride, std::int64_t origin, kernels::Gap gap) {
    return kernels::Access{.step = step,
                           .sine = is_sine(problem, axis),
                           .orthogonal = problem.orthogonalize,
                           .length = steps.length,
                           .stride = stride,
                           .origin = origin,
                           .gap = gap};
  };
  const ValidRange in = range_of(problem, 0, axis);
  const ValidRange out = range_of(problem, 1, axis);
  return PassAxis{
      .length = steps.length,
      .core = steps.core,
      .source = access(steps.load, whole.in_stride, whole.in_origin, gap_of(in, input_length(problem, axis))),
      .sink =
          access(steps.store, whole.out_stride, whole.out_origin, gap_of(out, output_length(problem, axis))),
      .in_extent = in.length(),
      .out_extent = out.length()};
}

std::vector<std::size_t> axis_order(const FftProblem& problem) {
  std::vector<std::size_t> order(problem.axes.size());
  std::iota(order.begin(), order.end(), 0);
  if (problem.kind != FftKind::complex_to_real) std::ranges::reverse(order);
  return order;
}

bool is_safe_in_place(const FftProblem& problem, const std::vector<std::size_t>& transformed) {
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
  Extent in{.end = in_size};
  Extent out{.end = out_size};
  for (std::size_t index = 0; index < problem.axes.size(); ++index) {
    const Axis& axis = problem.axes[index];
    if (std::ranges::find(transformed, index) == transformed.end()) {
      others.push_back(axis);
      continue;
    }
    (axis.in_stride < 0 ? in.begin : in.end) += (input_length(problem, index) - 1) * axis.in_stride * in_size;
    (axis.out_stride < 0 ? out.begin : out.end) +=
        (output_length(problem, index) - 1) * axis.out_stride * out_size;
  }
  auto span = static_cast<std::int64_t>(covering(in, out).bytes());
  std::ranges::sort(others, {}, [](const Axis& axis) { return std::abs(axis.out_stride); });
  for (const Axis& axis : others) {
    const std::int64_t step = std::abs(axis.out_stride) * out_size;
    if (!agrees(axis) || step < span) return false;
    span += (axis.length - 1) * step;
  }
  return true;
}

std::optional<PassTask> whole_task(const FftProblem& problem) {
  std::vector<std::size_t> order = axis_order(problem);
  if (order.empty() || order.size() > kernels::max_pass_axes || !is_safe_in_place(problem, order)) {
    return std::nullopt;
  }
  // A transform along a slow axis coalesces however short it is, so the fastest axis goes between the others.
  // With boxes the order decides how many lines there are, and is the caller's to choose.
  const bool any_order = !halves(problem) && (features_of(problem) & valid_boxes) == 0;
  if (any_order && order.size() == 3) std::ranges::rotate(order, order.begin() + 2);

  return PassTask{
      .precision = problem.precision, .axes = pass_axes(problem, order), .loops = loops_of(problem.loops)};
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

std::vector<PassSplit> axis_splits(const FftProblem& problem, Intermediate middle) {
  const std::vector<std::size_t> order = axis_order(problem);
  const std::vector<PassAxis> axes = pass_axes(problem, order);
  if (middle == Intermediate::output && problem.kind == FftKind::complex_to_real) return {};

  std::vector<PassSplit> splits;
  for (std::size_t boundary = 1; boundary < order.size(); ++boundary) {
    if (std::max(boundary, order.size() - boundary) > kernels::max_pass_axes) continue;
    const std::vector<std::size_t> first(order.begin(),
                                         order.begin() + static_cast<std::ptrdiff_t>(boundary));
    const bool fits_output = std::ranges::all_of(std::span(axes).subspan(boundary), [](const PassAxis& axis) {
      return axis.in_extent <= axis.out_extent;
    });
    if (middle == Intermediate::workspace || (fits_output && is_safe_in_place(problem, first))) {
      splits.push_back(split_at(problem, axes, boundary, middle));
    }
  }
  return splits;
}

std::vector<PassSplit> balanced_splits(const FftProblem& problem, Intermediate middle) {
  constexpr std::int64_t least_item_bytes = 1 << 20;
  const std::size_t rank = problem.axes.size();
  const bool ends_in_rows = problem.kind == FftKind::complex_to_real;
  if (rank < 2 || rank > kernels::max_pass_axes || problem.kind == FftKind::real_to_real ||
      (features_of(problem) & valid_boxes) != 0 || !part_loops(problem).inner.empty() ||
      (middle == Intermediate::output && (ends_in_rows || problem.in_place))) {
    return {};
  }
  const std::vector<PassAxis> whole = pass_axes(problem, axis_order(problem));
  const std::size_t shared = ends_in_rows ? rank - 2 : 1;
  const PassAxis& axis = whole[shared];
  const std::int64_t row_bytes =
      value_bytes(problem.precision) * (ends_in_rows ? whole.back().in_extent : whole.front().out_extent);
  if (axis.source.origin != 0 || axis.sink.origin != 0 || !is_smooth(axis.length) ||
      element_count(problem.axes) / problem.axes.back().length * row_bytes < least_item_bytes) {
    return {};
  }

  std::vector<PassSplit> splits;
  for (const std::int64_t rows : rows_per_tile(axis.length, row_bytes)) {
    const std::int64_t first = ends_in_rows ? axis.length / rows : rows;
    const std::int64_t second = axis.length / first;
    const auto factor = [&](std::int64_t length, std::int64_t in_weight, std::int64_t out_weight) {
      return PassAxis{.length = length,
                      .source = {.length = length, .stride = in_weight * axis.source.stride},
                      .sink = {.length = length, .stride = out_weight * axis.sink.stride},
                      .in_extent = length,
                      .out_extent = length};
    };
    std::vector<PassAxis> axes = whole;
    axes[shared] = factor(second, 1, first);
    axes.insert(axes.begin() + static_cast<std::ptrdiff_t>(shared), factor(first, second, 1));
    PassSplit& split = splits.emplace_back(split_at(problem, axes, shared + 1, middle));
    split.name = format("{} with {}*{}", split.name, first, second);
    split.passes.front().axes.back().sink.twiddle_order = axis.length;
    split.passes.front().loops.front().position = 1;
  }
  return splits;
}

std::vector<PassSplit> joined_splits(const FftProblem& problem, Intermediate middle, kernels::Join join) {
  if (!is_safe_in_place(problem, axis_order(problem))) return {};
  std::vector<PassSplit> splits = whole_splits(problem, middle);
  std::ranges::move(sliced_splits(problem, middle, join), std::back_inserter(splits));
  return splits;
}

}  // namespace tilefly::pass
