#include "solvers/fft/cufft_shape.hpp"

#include <algorithm>
#include <optional>
#include <span>

#include "problem/layout.hpp"

namespace tilefly {
namespace {

/// Nothing unless each axis holds a whole number of steps of the next, and at least its length.
std::optional<gpu::CufftArray> array_of(const Layout& layout, std::size_t rank) {
  if (std::ranges::min(layout.dimensions, {}, &Dimension::stride).stride <= 0) return std::nullopt;
  const auto axes = std::span(layout.dimensions).last(rank);
  gpu::CufftArray array{.embedding = {axes[0].length}, .stride = axes.back().stride};
  for (std::size_t axis = 1; axis < rank; ++axis) {
    const std::int64_t room = axes[axis - 1].stride / axes[axis].stride;
    if (axes[axis - 1].stride % axes[axis].stride != 0 || room < axes[axis].length) return std::nullopt;
    array.embedding.push_back(room);
  }
  array.distance =
      layout.dimensions.size() > rank ? layout.dimensions[0].stride : axes[0].length * axes[0].stride;
  return array;
}

/// Whether it is row-major without gaps, but for rows that are `pitch` long.
bool is_dense(const Layout& layout, std::int64_t pitch) {
  std::int64_t stride = 1;
  for (std::size_t index = layout.dimensions.size(); index-- > 0;) {
    if (layout.dimensions[index].stride != stride) return false;
    stride *= index + 1 == layout.dimensions.size() ? pitch : layout.dimensions[index].length;
  }
  return true;
}

bool is_basic(const FftProblem& problem, const std::vector<Layout>& layouts) {
  const bool pads_real_rows = problem.in_place && problem.kind != FftKind::complex;
  return std::ranges::all_of(layouts, [&](const Layout& layout) {
    const std::int64_t length = layout.dimensions.back().length;
    return is_dense(layout, pads_real_rows && !is_complex(layout.type) ? 2 * (length / 2 + 1) : length);
  });
}

/// cuFFT's complex-to-real transform has the sign +1, which for us is a conjugated input.
bool has_direction(const FftProblem& problem) {
  if (problem.kind == FftKind::complex_to_real) return problem.conjugate_input;
  return problem.conjugate_input == problem.conjugate_output;
}

const char* why_not(const FftProblem& problem) {
  const auto any_axis = [&](auto predicate) { return std::ranges::any_of(problem.axes, predicate); };
  if (problem.kind == FftKind::real_to_real) return "it has no real-to-real transforms";
  if (problem.axes.empty() || problem.axes.size() > cufft_max_rank) return "it takes one to three axes";
  if (problem.loops.size() > 1) return "it takes one batch stride";
  if (any_axis([](const Axis& axis) { return axis.length == 1; })) return "it takes no axis of length 1";
  if (any_axis([](const Axis& axis) { return axis.in_origin != 0 || axis.out_origin != 0; })) {
    return "it cannot move an origin";
  }
  if (problem.scale != 1) return "it cannot scale";
  if (!has_direction(problem)) return "it cannot conjugate";
  if (problem.kind == FftKind::complex_to_real && !problem.hermitian_scratch_input) {
    return "it would overwrite the input, and needs it to be Hermitian";
  }
  return nullptr;
}

}  // namespace

std::variant<gpu::CufftShape, std::string> cufft_shape(const FftProblem& problem) {
  if (const char* const reason = why_not(problem)) return reason;
  const std::vector<Layout> layouts = layouts_of(problem);
  const std::optional<gpu::CufftArray> in = array_of(layouts.front(), problem.axes.size());
  const std::optional<gpu::CufftArray> out = array_of(layouts.back(), problem.axes.size());
  if (!in || !out) return "it needs positive strides, each a multiple of the next";
  const bool basic = is_basic(problem, layouts);
  if (problem.in_place && !basic && layouts.front() != layouts.back()) {
    return "in place, it needs one layout, with real rows padded to match";
  }
  std::vector<long long> lengths;
  lengths.reserve(problem.axes.size());
  for (const Axis& axis : problem.axes) lengths.push_back(axis.length);
  return gpu::CufftShape{.kind = problem.kind,
                         .precision = problem.precision,
                         .lengths = lengths,
                         .batch = element_count(problem.loops),
                         .in = *in,
                         .out = *out,
                         .is_basic = basic};
}

}  // namespace tilefly
