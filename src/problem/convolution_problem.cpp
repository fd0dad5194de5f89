#include "problem/convolution_problem.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "base/checked.hpp"
#include "problem/axis.hpp"

namespace tilefly {
namespace {

bool continues(const FilterAxis& outer, const FilterAxis& inner) {
  return outer.signal_stride == inner.signal_stride * inner.length &&
         outer.filter_stride == inner.filter_stride * inner.length &&
         outer.out_stride == inner.out_stride * inner.length;
}

}  // namespace

ConvolutionProblem canonical(ConvolutionProblem problem) {
  for (FilterAxis& axis : problem.axes) {
    if (axis.signal_length == 1) axis.signal_stride = 0;
    if (axis.taps == 1) axis.filter_stride = 0;
    if (axis.length == 1) axis.out_stride = 0;
  }
  std::ranges::stable_sort(problem.axes, std::greater{},
                           [](const FilterAxis& axis) { return std::abs(axis.out_stride); });
  for (auto axis = problem.axes.begin(); axis != problem.axes.end() && problem.axes.size() > 1;) {
    if (axis->taps > 1 || axis->offset > 0) {
      ++axis;
      continue;
    }
    problem.loops.push_back(
        {.length = axis->length, .signal_stride = axis->signal_stride, .out_stride = axis->out_stride});
    axis = problem.axes.erase(axis);
  }
  problem.loops = merged_loops(std::move(problem.loops), &FilterAxis::out_stride, continues);
  problem.conjugate_signal = problem.conjugate_signal && is_complex(problem.signal_type);
  problem.conjugate_filter = problem.conjugate_filter && is_complex(problem.filter_type);
  return problem;
}

DType output_type(const ConvolutionProblem& problem) {
  return is_complex(problem.filter_type) ? problem.filter_type : problem.signal_type;
}

std::int64_t element_count(const FilterAxes& axes) { return checked_product(axes, &FilterAxis::length); }

std::int64_t filter_count(const ConvolutionProblem& problem) {
  std::int64_t count = 1;
  for (const FilterAxis& loop : problem.loops) count *= loop.filter_stride != 0 ? loop.length : 1;
  return count;
}

std::int64_t tap_count(const ConvolutionProblem& problem) {
  return checked_product(problem.axes, &FilterAxis::taps);
}

}  // namespace tilefly
