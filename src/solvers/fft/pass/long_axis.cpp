// An axis as its factors: a pass for each, or two in one pass. With n = n0 n1 ..., the input's index has
// factor 0 as its slowest digit and the output's as its fastest. Pass i transforms factor i, after twiddles
// by the digits that are already done.
#include <algorithm>
#include <utility>

#include "base/checked.hpp"
#include "base/text.hpp"
#include "solvers/fft/pass/factorizations.hpp"
#include "solvers/fft/pass/method.hpp"
#include "solvers/fft/pass/pass_split.hpp"

namespace tilefly::pass {
namespace {

using kernels::Access;
using kernels::Core;
using kernels::StepKind;

/// Chirps and the cosine transforms' steps need tables as long as the axis.
constexpr std::int64_t longest_tabled_length = std::int64_t{1} << 22;

/// The transform's matrix is symmetric, so its flow graph run backwards computes it too.
void reverse_passes(std::vector<PassTask>& passes) {
  std::ranges::reverse(passes);
  for (PassTask& task : passes) task = reversed(std::move(task));
}

/// One factor of the axis, and its weight in the input's index, in the output's, and between passes.
struct Part {
  std::int64_t length;
  std::int64_t kept;
  std::int64_t in_weight;
  std::int64_t out_weight;
  std::int64_t middle_stride;
};

/// An axis in parts, with the loops that run inside it.
struct Division {
  DType precision;
  PassAxis whole;
  std::vector<Part> parts;
  Axes inner;
  std::vector<std::int64_t> inner_middle_strides;
  std::int64_t middle_bytes;
};

/// With Intermediate::output, the item waits at the addresses of `whole.source`, which the reversed passes
/// write.
Division divide(DType precision, const PassAxis& whole, const Factorization& factors, const Axes& inner,
                Intermediate middle) {
  Division division{precision, whole, {}, inner, std::vector<std::int64_t>(inner.size()), 0};
  std::int64_t stride = 1;
  for (std::size_t index = inner.size(); index-- > 0;) {
    division.inner_middle_strides[index] = middle == Intermediate::output ? inner[index].in_stride : stride;
    stride *= inner[index].length;
  }
  if (middle == Intermediate::output) stride = whole.source.stride;

  std::int64_t in_weight = checked_product(factors);
  std::int64_t out_weight = 1;
  for (const std::int64_t factor : factors) {
    in_weight /= factor;
    const bool halved = out_weight == 1 && whole.core == Core::from_real;
    division.parts.push_back(
        {factor, halved ? factor / 2 + 1 : factor, in_weight, out_weight, in_weight * stride});
    out_weight *= factor;
  }
  if (middle == Intermediate::workspace) {
    const Part& slowest = division.parts.front();
    division.middle_bytes = checked_multiply(slowest.kept * slowest.middle_stride, value_bytes(precision));
  }
  return division;
}

/// Pass `number` of the flow graph run forwards. Only the first reads the input, and only the last writes the
/// output.
PassTask pass_over(const Division& division, std::size_t number) {
  const Part& part = division.parts[number];
  const bool first = number == 0;
  const bool last = number + 1 == division.parts.size();
  const bool halves = first && division.whole.core == Core::from_real;
  const Access between{.length = part.length, .stride = part.middle_stride};
  PassAxis axis{.length = part.length,
                .core = halves ? Core::from_real : Core::complex,
                .source = first ? division.whole.source : between,
                .sink = last ? division.whole.sink : between,
                .in_extent = part.length,
                .out_extent = part.kept};
  if (halves) axis.sink.step = StepKind::hermitian;
  if (first) {
    axis.source.index_step = part.in_weight;
  } else {
    axis.source.twiddle_order = part.out_weight * part.length;
  }
  if (last) axis.sink.index_step = part.out_weight;
  if (last && division.whole.core == Core::from_real) axis.sink.period = division.parts.front().length;

  PassTask task{.precision = division.precision, .axes = {axis}};
  for (std::size_t index = 0; index < division.parts.size(); ++index) {
    if (index == number) continue;
    const Part& other = division.parts[index];
    const std::int64_t done_weight = index < number ? other.out_weight : 0;
    task.loops.push_back({.length = other.kept,
                          .in_stride = first ? other.in_weight * axis.source.stride : other.middle_stride,
                          .out_stride = last ? other.out_weight * axis.sink.stride : other.middle_stride,
                          .position = first ? other.in_weight : done_weight});
  }
  for (std::size_t index = 0; index < division.inner.size(); ++index) {
    const Axis& loop = division.inner[index];
    const std::int64_t middle = division.inner_middle_strides[index];
    task.loops.push_back({.length = loop.length,
                          .in_stride = first ? loop.in_stride : middle,
                          .out_stride = last ? loop.out_stride : middle});
  }
  return task;
}

/// Run backwards, the first pass transposes and the others are in place. So that form serves
/// complex data too, which can then wait in the output.
PassSplit factor_split(DType precision, const PassAxis& whole, const Factorization& factors,
                       const PartedLoops& loops, Intermediate middle) {
  const bool backwards = whole.core != Core::from_real;
  const Division division = backwards
                                ? divide(precision, reversed(whole), factors, reversed(loops.inner), middle)
                                : divide(precision, whole, factors, loops.inner, middle);
  PassSplit split{
      .name = join(factors, '*'), .items = loops_of(loops.items), .middle_bytes = division.middle_bytes};
  for (std::size_t number = 0; number < factors.size(); ++number) {
    split.passes.push_back(pass_over(division, number));
  }
  if (backwards) reverse_passes(split.passes);
  return split;
}

/// Both factors in one tile, as if they were two axes. Only the one with the large prime then needs a
/// convolution, and a real line is halved before it.
PassTask factored_task(const FftProblem& problem, const Factorization& factors) {
  const bool backwards = pass_axis(problem, 0).core != Core::from_real;
  const PassAxis whole = backwards ? reversed(pass_axis(problem, 0)) : pass_axis(problem, 0);
  const Division division = divide(problem.precision, whole, factors, {}, Intermediate::workspace);
  PassTask task{.precision = problem.precision,
                .axes = {pass_over(division, 0).axes.front(), pass_over(division, 1).axes.front()},
                .factored = whole};
  task.axes.front().sink.stride = whole.sink.stride;
  task.axes.back().source.stride = whole.source.stride;
  if (backwards) task = reversed(std::move(task));
  task.loops = loops_of(problem.loops);
  return task;
}

/// Bluestein's convolution: columns, then rows forward and inverse, then columns again.
PassSplit chirp_split(DType precision, PassAxis whole, const Factorization& factors,
                      const PartedLoops& loops) {
  whole = with_prime_method(whole, kernels::PrimeMethod::chirp);
  whole.core = Core::complex;
  const Division forward = divide(precision, whole, factors, loops.inner, Intermediate::workspace);
  const Division inverse =
      divide(precision, reversed(whole), factors, reversed(loops.inner), Intermediate::workspace);

  PassTask rows = pass_over(forward, 1);
  rows.chirped = whole;
  rows.axes.front().core = Core::convolution;
  rows.axes.front().sink = rows.axes.front().source;
  for (PassLoop& loop : rows.loops) loop.out_stride = loop.in_stride;

  std::vector<PassTask> passes{pass_over(inverse, 0)};
  reverse_passes(passes);
  passes.insert(passes.begin(), {pass_over(forward, 0), rows});
  return {"chirp " + join(factors, '*'), std::move(passes), loops_of(loops.items), forward.middle_bytes};
}

/// Makes the items further loops of its passes.
void fold_items(PassSplit& split) {
  const std::int64_t element = value_bytes(split.passes.front().precision);
  std::int64_t dense_stride = split.middle_bytes / element;
  for (auto item = split.items.rbegin(); item != split.items.rend(); ++item) {
    const std::int64_t middle = split.middle_bytes == 0 ? item->out_stride : dense_stride;
    for (PassTask& task : split.passes) {
      task.loops.push_back({.length = item->length,
                            .in_stride = &task == &split.passes.front() ? item->in_stride : middle,
                            .out_stride = &task == &split.passes.back() ? item->out_stride : middle});
    }
    dense_stride = checked_multiply(dense_stride, item->length);
  }
  split.items.clear();
  split.middle_bytes = checked_multiply(dense_stride, element);
}

}  // namespace

std::vector<PassSplit> long_splits(const FftProblem& problem, Intermediate middle) {
  if (problem.axes.size() != 1) return {};
  const PassAxis whole = pass_axis(problem, 0);
  const PartedLoops loops = part_loops(problem);
  if (whole.length < (loops.inner.empty() ? shortest_split_length : shortest_split_column)) return {};
  const bool smooth = is_smooth(whole.length);
  const bool tabled = !smooth || has_factors(whole.source.step) || has_factors(whole.sink.step);
  if (tabled && whole.length > longest_tabled_length) return {};
  // The last pass must find its lines where it leaves them, and the first must not overwrite its input.
  const bool fits_output =
      problem.kind == FftKind::complex && !problem.in_place && problem.axes.front().out_origin == 0;
  if (middle == Intermediate::output && !fits_output) return {};

  std::vector<PassSplit> splits;
  std::vector<Factorization> factorizations;
  if (smooth) {
    factorizations = factorizations_of(whole.length);
  } else if (const std::optional<Factorization> factors = around_largest_prime(whole.length)) {
    factorizations = {*factors};
    if (factors->front() != factors->back()) factorizations.push_back({factors->back(), factors->front()});
  }
  splits.reserve(factorizations.size());
  for (const Factorization& factors : factorizations) {
    splits.push_back(factor_split(problem.precision, whole, factors, loops, middle));
  }
  if (smooth || middle == Intermediate::output) return splits;
  for (const std::int64_t padded : chirp_lengths(whole, problem.precision)) {
    factorizations = factorizations_of(padded, 2);
    if (!factorizations.empty())
      splits.push_back(chirp_split(problem.precision, whole, factorizations.front(), loops));
  }
  return splits;
}

std::vector<PassSplit> one_pass_splits(const FftProblem& problem) {
  const std::optional<PassTask> task = whole_task(problem);
  if (!task) return {};
  std::vector<PassSplit> splits{{.name = {}, .passes = {*task}}};
  const PassAxis& whole = task->axes.front();
  const bool has_gap = whole.source.gap.length != 0 || whole.sink.gap.length != 0;
  if (task->axes.size() > 1 || has_gap || is_smooth(whole.length)) return splits;
  if (const std::optional<Factorization> factors = around_largest_prime(whole.length))
    splits.push_back({.name = {}, .passes = {factored_task(problem, *factors)}});
  return splits;
}

std::vector<PassSplit> launch_splits(const FftProblem& problem, Intermediate middle) {
  return (problem.axes.size() == 1 ? long_splits : balanced_splits)(problem, middle);
}

std::vector<PassSplit> separate_splits(const FftProblem& problem) {
  std::vector<PassSplit> splits = launch_splits(problem, Intermediate::output);
  for (PassSplit& split : launch_splits(problem, Intermediate::workspace)) {
    if (std::ranges::find(splits, split.name, &PassSplit::name) == splits.end())
      splits.push_back(std::move(split));
  }
  std::ranges::for_each(splits, fold_items);
  return splits;
}

}  // namespace tilefly::pass
