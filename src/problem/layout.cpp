#include "problem/layout.hpp"

#include <algorithm>
#include <cstdlib>

#include "base/checked.hpp"

namespace tilefly {
namespace {

// Each calls `visit(array, length, stride)` for every dimension of every array, with a stride that it may
// set.

template <class Visit>
void visit_axes(Axes& axes, const Visit& visit) {
  for (Axis& axis : axes) {
    visit(0, axis.length, axis.in_stride);
    visit(1, axis.length, axis.out_stride);
  }
}

template <class Visit>
void visit_dimensions(CopyProblem& problem, const Visit& visit) {
  visit_axes(problem.axes, visit);
}

template <class Visit>
void visit_dimensions(FftProblem& problem, const Visit& visit) {
  visit_axes(problem.loops, visit);
  for (std::size_t axis = 0; axis < problem.axes.size(); ++axis) {
    visit(0, input_length(problem, axis), problem.axes[axis].in_stride);
    visit(1, output_length(problem, axis), problem.axes[axis].out_stride);
  }
}

template <class Visit>
void visit_dimensions(GemmProblem& problem, const Visit& visit) {
  for (BatchAxis& axis : problem.batch) {
    visit(0, axis.length, axis.a_stride);
    visit(1, axis.length, axis.b_stride);
    visit(2, axis.length, axis.c_stride);
  }
  visit(0, problem.m, problem.a.row_stride);
  visit(0, problem.k, problem.a.column_stride);
  visit(1, problem.k, problem.b.row_stride);
  visit(1, problem.n, problem.b.column_stride);
  visit(2, problem.m, problem.c.row_stride);
  visit(2, problem.n, problem.c.column_stride);
}

template <class Visit>
void visit_dimensions(ConvolutionProblem& problem, const Visit& visit) {
  for (FilterAxes* list : {&problem.loops, &problem.axes}) {
    const bool is_loop = list == &problem.loops;
    for (FilterAxis& axis : *list) {
      visit(0, is_loop ? axis.length : axis.signal_length, axis.signal_stride);
      visit(1, is_loop ? axis.length : axis.taps, axis.filter_stride);
      visit(2, axis.length, axis.out_stride);
    }
  }
}

template <class Visit>
void visit_dimensions(StftProblem& problem, const Visit& visit) {
  visit_axes(problem.loops, visit);
  const std::size_t signal = problem.inverse ? 1 : 0;
  visit(signal, problem.samples, problem.sample_stride);
  visit(1 - signal, problem.frames, problem.frame_stride);
  visit(1 - signal, bin_count(problem), problem.bin_stride);
}

template <class Visit>
void visit_dimensions(RoundTripProblem& problem, const Visit& visit) {
  for (const std::size_t own : {0U, 1U}) {
    visit_dimensions(own == 0 ? problem.forward : problem.inverse,
                     [&](std::size_t array, std::int64_t length, std::int64_t& stride) {
                       if (array == own) visit(array, length, stride);
                     });
  }
}

std::vector<Layout> bare_layouts(const RoundTripProblem& problem) {
  return {{input_type(problem.forward)}, {output_type(problem.inverse)}};
}

std::vector<Layout> bare_layouts(const ConvolutionProblem& problem) {
  return {{problem.signal_type}, {problem.filter_type}, {output_type(problem)}};
}

std::vector<Layout> bare_layouts(const StftProblem& problem) {
  if (problem.inverse) return {{spectrum_type(problem)}, {problem.signal_type}};
  return {{problem.signal_type}, {spectrum_type(problem)}};
}

std::vector<Layout> bare_layouts(const CopyProblem& problem) { return {{problem.type}, {problem.type}}; }

std::vector<Layout> bare_layouts(const FftProblem& problem) {
  return {{input_type(problem)}, {output_type(problem)}};
}

std::vector<Layout> bare_layouts(const GemmProblem& problem) {
  return {{problem.input_type}, {problem.input_type}, {problem.output_type}};
}

}  // namespace

Extent extent_of(const Layout& layout) {
  const auto size = static_cast<std::int64_t>(size_of(layout.type, layout.storage));
  Extent extent{.begin = 0, .end = size};
  for (const auto [length, stride] : layout.dimensions) {
    if (length == 0) return {};
    (stride < 0 ? extent.begin : extent.end) += (length - 1) * stride * size;
  }
  return extent;
}

Extent covering(Extent first, Extent second) {
  return {.begin = std::min(first.begin, second.begin), .end = std::max(first.end, second.end)};
}

Layout packed(Layout layout) {
  std::vector<Dimension*> order;
  for (Dimension& dimension : layout.dimensions) {
    if (dimension.stride != 0) order.insert(order.begin(), &dimension);
  }
  std::ranges::stable_sort(order, {}, [](const Dimension* dimension) { return std::abs(dimension->stride); });
  std::int64_t stride = 1;
  for (Dimension* dimension : order) {
    dimension->stride = stride;
    stride = checked_multiply(stride, dimension->length);
  }
  return layout;
}

CopyProblem copy_between(const Layout& from, const Layout& to) {
  CopyProblem copy{.type = stored_type(from.type, from.storage)};
  for (std::size_t index = 0; index < from.dimensions.size(); ++index) {
    const auto [length, stride] = to.dimensions[index];
    if (stride == 0) continue;
    copy.axes.push_back({.length = length, .in_stride = from.dimensions[index].stride, .out_stride = stride});
  }
  return canonical(std::move(copy));
}

const Operand& operand_of(const Problem& problem, std::size_t index) {
  static constinit const Operand plain;
  const auto find = [index](const auto& kind) -> const Operand* {
    if constexpr (requires { kind.operands; }) {
      if (index < kind.operands.size()) return &kind.operands[index];
    } else if constexpr (requires { kind.middle; }) {
      if (index < 2) return &(index == 0 ? kind.forward : kind.inverse).operands[index];
    }
    return &plain;
  };
  return *std::visit(find, problem);
}

OperandFeatures features_of(const Problem& problem) {
  return features_of(operand_of(problem, 0)) | features_of(operand_of(problem, 1)) |
         features_of(operand_of(problem, 2));
}

std::vector<Layout> layouts_of(const Problem& problem) {
  std::vector<Layout> stored = std::visit(
      [](auto copy) {
        std::vector<Layout> layouts = bare_layouts(copy);
        visit_dimensions(copy, [&](std::size_t array, std::int64_t length, std::int64_t stride) {
          layouts[array].dimensions.push_back({.length = length, .stride = stride});
        });
        return layouts;
      },
      problem);
  for (std::size_t array = 0; array < stored.size(); ++array) {
    const Operand& operand = operand_of(problem, array);
    stored[array].storage = operand.storage;
    Dimension* dimension = stored[array].dimensions.end() - operand.valid.size();
    for (const ValidRange& range : operand.valid) (dimension++)->length = range.length();
  }
  return stored;
}

bool has_separate_parts(FftProblem problem, std::size_t index) {
  if (!problem.in_place) return true;
  if (const std::vector<Layout> layouts = layouts_of(problem); layouts.front() == layouts.back()) return true;
  Axis& loop = problem.loops[index];
  const std::int64_t step = in_bytes(loop.in_stride, input_type(problem));
  if (step != in_bytes(loop.out_stride, output_type(problem))) return false;
  loop.length = 1;
  const std::vector<Layout> part = layouts_of(problem);
  const Extent extent = covering(extent_of(part.front()), extent_of(part.back()));
  return extent.end - extent.begin <= std::abs(step);
}

Problem with_layouts(Problem problem, const std::vector<Layout>& layouts) {
  std::vector<std::size_t> next(layouts.size());
  const auto set = [&](std::size_t array, std::int64_t /*length*/, std::int64_t& stride) {
    stride = layouts[array].dimensions[next[array]++].stride;
  };
  std::visit([&](auto& kind) { visit_dimensions(kind, set); }, problem);
  return problem;
}

}  // namespace tilefly
