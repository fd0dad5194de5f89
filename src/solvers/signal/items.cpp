#include "solvers/signal/items.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include "base/checked.hpp"

namespace tilefly::signal {

ItemShape::ItemShape(DType type, std::vector<std::int64_t> sizes, bool has_spectrum)
    : type_(type),
      sizes_(std::move(sizes)),
      pitch_(has_spectrum && !is_complex(type) ? sizes_[0] / 2 * 2 + 2 : sizes_[0]) {
  for (std::size_t axis = 1; axis < sizes_.size(); ++axis) rows_ = checked_multiply(rows_, sizes_[axis]);
  bytes_ = checked_multiply(checked_multiply(rows_, pitch_), in_bytes(1, type));
}

std::size_t ItemShape::buffer_bytes(std::int64_t items) const {
  return round_up(static_cast<std::size_t>(checked_multiply(items, bytes_)), workspace_alignment);
}

FftProblem ItemShape::forward(std::int64_t items) const {
  const std::int64_t parts = is_complex(type_) ? 1 : 2;
  FftProblem problem{.kind = is_complex(type_) ? FftKind::complex : FftKind::real_to_complex,
                     .precision = real_of(type_),
                     .axes = {{.length = sizes_[0], .in_stride = 1, .out_stride = 1}},
                     .in_place = true};
  std::int64_t stride = pitch_;
  for (std::size_t axis = 1; axis < sizes_.size(); stride *= sizes_[axis++]) {
    problem.axes.insert(problem.axes.begin(),
                        {.length = sizes_[axis], .in_stride = stride, .out_stride = stride / parts});
  }
  problem.loops = {{.length = items, .in_stride = stride, .out_stride = stride / parts}};
  return problem;
}

FftProblem ItemShape::inverse(std::int64_t items) const {
  FftProblem problem = forward(items);
  problem.axes = reversed(problem.axes);
  problem.loops = reversed(problem.loops);
  if (!is_complex(type_)) problem.kind = FftKind::complex_to_real;
  problem.conjugate_input = true;
  problem.conjugate_output = is_complex(type_);
  problem.hermitian_scratch_input = !is_complex(type_);
  return problem;
}

CutArguments ItemShape::cut(std::span<const ItemLoop> loops) const {
  CutArguments arguments{.rows = {.count = rows_, .length = sizes_[0]},
                         .items = items_of(loops),
                         .span_count = static_cast<int>(sizes_.size()),
                         .pitch = pitch_};
  for (std::size_t axis = 0; axis < sizes_.size(); ++axis)
    arguments.spans[axis] = {.size = sizes_[axis], .end = sizes_[axis]};
  return arguments;
}

DenseSignal dense_signal(ConvolutionProblem problem) {
  const bool wraps = std::exchange(problem.circular, false);
  std::vector<std::int64_t> sizes;
  std::vector<Span> spans;
  std::int64_t stride = 1;
  for (FilterAxis& axis : problem.axes | std::views::reverse) {
    const std::int64_t repeated = wraps ? axis.taps - 1 : 0;
    const std::int64_t size = sizes.emplace_back(axis.signal_length + repeated);
    spans.push_back({.size = size,
                     .end = size,
                     .start = wraps ? axis.offset - repeated : 0,
                     .length = axis.signal_length,
                     .stride = axis.signal_stride});
    if (wraps) axis.offset = repeated;
    axis.signal_length = size;
    axis.signal_stride = std::exchange(stride, checked_multiply(stride, size));
  }
  std::vector<ItemLoop> loops;
  for (FilterAxis& loop : problem.loops | std::views::reverse) {
    if (loop.signal_stride == 0) continue;
    loops.push_back({.length = loop.length, .stride = loop.signal_stride});
    loop.signal_stride = std::exchange(stride, checked_multiply(stride, loop.length));
  }
  const ItemShape shape(problem.signal_type, sizes, false);
  DenseSignal dense{shape, checked_product(loops, &ItemLoop::length), shape.cut(loops), problem};
  dense.gather.wraps = wraps;
  std::ranges::copy(spans, dense.gather.spans);
  return dense;
}

RowKernel gather_step(DType from, const ItemShape& to, const Target& target) {
  return {format("gather_{}_{}", name_of(from), name_of(to.type())), target};
}

Items items_of(std::span<const ItemLoop> loops) {
  Items items;
  for (const ItemLoop& loop : loops) {
    if (loop.length == 1) continue;
    if (items.loop_count == max_loops)
      fail(Status::internal, "{} loops are more than any array has", loops.size());
    items.loops[items.loop_count++] = loop;
  }
  return items;
}

}  // namespace tilefly::signal
