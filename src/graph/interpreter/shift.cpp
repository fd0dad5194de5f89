// The interpreter's Shift. Each line of the result is made of runs that are strided in the operand.
#include <limits>

#include "graph/interpreter/loops.hpp"
#include "graph/interpreter/values.hpp"

namespace tilefly::graph::interpreter {
namespace {

/// Lines shorter than this cost more to find than to copy, so another axis is taken for them.
constexpr std::int64_t shortest_line = 8;

struct ShiftedAxis {
  std::int64_t length = 1;
  std::int64_t stride = 0;
  std::int64_t offset = 0;
  std::int64_t operand_length = 1;
  std::int64_t operand_stride = 0;
};

/// What a line has from one of its indices on.
struct SourceRun {
  std::int64_t first = 0;  ///< The operand's index.
  std::int64_t step = 0;
  std::int64_t length = std::numeric_limits<std::int64_t>::max();
  bool is_fill = false;
};

SourceRun source_run_at(std::int64_t index, const ShiftedAxis& axis, Edge edge) {
  const std::int64_t length = axis.operand_length;
  index += axis.offset;
  if (index >= 0 && index < length) return {.first = index, .step = 1, .length = length - index};
  if (edge == Edge::clamp || edge == Edge::constant) {
    const bool is_fill = edge == Edge::constant;
    if (index < 0) return {.length = -index, .is_fill = is_fill};
    return {.first = length - 1, .is_fill = is_fill};
  }
  if (length == 1) return {};
  const std::int64_t period = edge == Edge::wrap ? length : 2 * (length - 1);
  index = (index % period + period) % period;
  if (index < length) return {.first = index, .step = 1, .length = length - index};
  return {.first = period - index, .step = -1, .length = period - index};
}

template <class Value>
void copy_run(std::byte* to, const std::byte* from, Loop loop) {
  for (std::int64_t index = 0; index < loop.length; ++index)
    store(to + index * loop.strides[0], load<Value>(from + index * loop.strides[1]));
}

struct Shifter {
  std::vector<ShiftedAxis> others;  ///< From the fastest.
  ShiftedAxis line;
  Edge edge;
  void (*copy)(std::byte* to, const std::byte* from, Loop loop);

  /// The elements of one line from `begin` to before `end`.
  void make_line(const Run& run, std::int64_t number, std::int64_t begin, std::int64_t end) const {
    auto* to = static_cast<std::byte*>(run.output());
    const auto* from = static_cast<const std::byte*>(run.input());
    bool is_outside = false;
    for (const ShiftedAxis& axis : others) {
      const SourceRun source = source_run_at(number % axis.length, axis, edge);
      to += number % axis.length * axis.stride;
      from += source.first * axis.operand_stride;
      is_outside = is_outside || source.is_fill;
      number /= axis.length;
    }
    while (begin < end) {
      const SourceRun source = is_outside ? SourceRun{.is_fill = true} : source_run_at(begin, line, edge);
      const std::int64_t length = std::min(source.length, end - begin);
      copy(to + begin * line.stride,
           source.is_fill ? static_cast<const std::byte*>(run.input(1))
                          : from + source.first * line.operand_stride,
           {.length = length, .strides = {line.stride, source.step * line.operand_stride}});
      begin += length;
    }
  }
};

}  // namespace

Plan plan_node(const Shift& shift, const Task& task) {
  const StridedArray& operand = task.operands.front();
  std::vector<ShiftedAxis> axes;
  for (std::size_t axis = operand.shape.size(); axis-- > 0;) {
    axes.push_back({.length = task.result.shape[axis],
                    .stride = byte_stride(task.result, axis),
                    .offset = shift.offsets[axis],
                    .operand_length = operand.shape[axis],
                    .operand_stride = byte_stride(operand, axis)});
  }
  if (axes.empty()) axes.emplace_back();
  const auto chosen = std::ranges::max_element(
      axes, {}, [](const ShiftedAxis& axis) { return std::min(axis.length, shortest_line); });
  const ShiftedAxis line = *chosen;
  axes.erase(chosen);
  const Shifter shifter{
      .others = axes,
      .line = line,
      .edge = shift.edge,
      .copy = with_type<anything>(operand.type, []<class Value>(Value) { return &copy_run<Value>; })};
  return {.run = [shifter, count = element_count(task.result.shape),
                  threads = useful_threads(task)](const Run& run) {
    share_lines(threads, count, shifter.line.length, [&](auto... part) { shifter.make_line(run, part...); });
  }};
}

}  // namespace tilefly::graph::interpreter
