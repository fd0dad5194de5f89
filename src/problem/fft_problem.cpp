#include "problem/fft_problem.hpp"

#include <algorithm>
#include <cstdlib>
#include <numbers>
#include <numeric>

#include "base/checked.hpp"

namespace tilefly {
namespace {

bool is_halved(const FftProblem& problem, std::size_t axis) {
  return halves(problem) && axis + 1 == problem.axes.size();
}

/// What a transform of length 1 multiplies its value by.
double unit_factor(RealKind kind, bool orthogonalize) {
  switch (kind) {
    case RealKind::dct2:
    case RealKind::dst2: return orthogonalize ? std::numbers::sqrt2 : 2;
    case RealKind::dct3:
    case RealKind::dst3: return orthogonalize ? std::numbers::sqrt2 : 1;
    case RealKind::dct4:
    case RealKind::dst4: return std::numbers::sqrt2;
    case RealKind::dst1: return 2;
    default: return 1;
  }
}

template <class Length>
std::int64_t count_with(const FftProblem& problem, Length length) {
  std::int64_t count = element_count(problem.loops);
  for (std::size_t axis = 0; axis < problem.axes.size(); ++axis) {
    count = checked_multiply(count, length(problem, axis));
  }
  return count;
}

/// In the order of the axes that stay. Empty if it is the whole array.
template <class Length>
std::vector<ValidRange> canonical_box(const FftProblem& problem, const std::vector<std::size_t>& order,
                                      const std::vector<ValidRange>& valid, Length length) {
  std::vector<ValidRange> box;
  bool is_whole = true;
  for (const std::size_t axis : order) {
    const bool has_all = valid[axis].length() == length(problem, axis);
    if (problem.axes[axis].length > 1 || is_halved(problem, axis))
      box.push_back(has_all ? ValidRange{.head = valid[axis].length()} : valid[axis]);
    is_whole = is_whole && has_all;
  }
  return is_whole ? std::vector<ValidRange>{} : box;
}

}  // namespace

FftProblem canonical(FftProblem problem) {
  std::vector<std::size_t> order(problem.axes.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater{}, [&](std::size_t axis) {
    return is_halved(problem, axis) ? -1 : std::abs(problem.axes[axis].out_stride);
  });

  const bool real_to_real = problem.kind == FftKind::real_to_real;
  for (const bool is_input : {true, false}) {
    std::vector<ValidRange>& valid = problem.operands[is_input ? 0 : 1].valid;
    if (!valid.empty()) valid = canonical_box(problem, order, valid, is_input ? input_length : output_length);
  }
  Axes axes;
  std::vector<RealKind> kinds;
  for (const std::size_t axis : order) {
    if (problem.axes[axis].length > 1) {
      axes.push_back(problem.axes[axis]);
      if (real_to_real) kinds.push_back(problem.real_kinds[axis]);
    } else if (is_halved(problem, axis)) {
      axes.push_back({.length = 1, .in_stride = 1, .out_stride = 1});
    } else if (real_to_real) {
      problem.scale *= unit_factor(problem.real_kinds[axis], problem.orthogonalize);
    }
  }
  problem.axes = std::move(axes);
  problem.real_kinds = std::move(kinds);
  problem.loops = canonical_loops(std::move(problem.loops));
  problem.conjugate_input = problem.conjugate_input && is_complex(input_type(problem));
  problem.conjugate_output = problem.conjugate_output && is_complex(output_type(problem));
  return problem;
}

DType input_type(const FftProblem& problem) {
  const bool complex = problem.kind == FftKind::complex || problem.kind == FftKind::complex_to_real;
  return complex ? complex_of(problem.precision) : problem.precision;
}

DType output_type(const FftProblem& problem) {
  const bool complex = problem.kind == FftKind::complex || problem.kind == FftKind::real_to_complex;
  return complex ? complex_of(problem.precision) : problem.precision;
}

std::int64_t input_length(const FftProblem& problem, std::size_t axis) {
  const std::int64_t length = problem.axes[axis].length;
  return problem.kind == FftKind::complex_to_real && is_halved(problem, axis) ? length / 2 + 1 : length;
}

std::int64_t output_length(const FftProblem& problem, std::size_t axis) {
  const std::int64_t length = problem.axes[axis].length;
  return problem.kind == FftKind::real_to_complex && is_halved(problem, axis) ? length / 2 + 1 : length;
}

std::int64_t input_count(const FftProblem& problem) { return count_with(problem, input_length); }
std::int64_t output_count(const FftProblem& problem) { return count_with(problem, output_length); }

FftProblem along_axes(const FftProblem& problem, std::size_t begin, std::size_t end) {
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

double period_of(const FftProblem& problem) {
  double period = 1;
  for (std::size_t axis = 0; axis < problem.axes.size(); ++axis) {
    const std::int64_t length = problem.axes[axis].length;
    period *= static_cast<double>(problem.real_kinds.empty() ? length
                                                             : period_of(problem.real_kinds[axis], length));
  }
  return period;
}

std::int64_t period_of(RealKind kind, std::int64_t length) {
  switch (kind) {
    case RealKind::dct1: return 2 * (length - 1);
    case RealKind::dst1: return 2 * (length + 1);
    case RealKind::hartley:
    case RealKind::to_halfcomplex:
    case RealKind::from_halfcomplex: return length;
    default: return 2 * length;
  }
}

RealKind inverse_of(RealKind kind) {
  switch (kind) {
    case RealKind::dct2: return RealKind::dct3;
    case RealKind::dct3: return RealKind::dct2;
    case RealKind::dst2: return RealKind::dst3;
    case RealKind::dst3: return RealKind::dst2;
    case RealKind::to_halfcomplex: return RealKind::from_halfcomplex;
    case RealKind::from_halfcomplex: return RealKind::to_halfcomplex;
    default: return kind;
  }
}

}  // namespace tilefly
