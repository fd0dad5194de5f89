#include "graph/cuda/lines.hpp"

#include <algorithm>
#include <limits>

#include "base/checked.hpp"
#include "gpu/device.hpp"
#include "graph/cuda/launches.hpp"
#include "kernels/graph/scratch.cuh"

namespace tilefly::graph {
namespace {

/// Columns are halved while they would make more threads than this for each line.
constexpr double most_slots_per_line = 1.25;

std::int64_t slots_of(const Lines& lines, int columns) {
  return lines.inner < columns ? lines.count / lines.inner * columns : round_up(lines.count, columns);
}

}  // namespace

NodeLines lines_of(const Fusion& fusion, NodeId id, std::uint32_t axes) {
  const Shape& shape = fusion.node(id).shape;
  const Strides strides = Functions::memory_strides(fusion, id);
  std::vector<std::size_t> order = flat_digits(shape).front();
  // An axis along which the array is repeated has no neighbours to offer.
  std::ranges::stable_sort(order, std::greater{}, [&](std::size_t axis) {
    const bool is_broadcast = shape[axis] == 1 || strides[axis] == 0;
    return is_broadcast ? std::numeric_limits<std::int64_t>::max() : std::abs(strides[axis]);
  });
  NodeLines result{.lines = {.largest_array = element_count(shape)}, .digits = Digits(2)};
  for (const std::size_t axis : order) {
    const bool is_along = has_axis(axes, axis);
    result.digits[is_along ? 1 : 0].push_back(axis);
    (is_along ? result.lines.length : result.lines.count) *= shape[axis];
    result.lines.inner = is_along ? 1 : result.lines.inner * shape[axis];
  }
  return result;
}

std::int64_t LineLayout::sets() const {
  return divide_up(slots_of(lines, columns), kernels::step_threads / rows);
}

std::string LineLayout::definition(std::string_view constants) const {
  return format("struct Tiling : LineLayout<{}, {}, {}, {}, {}, {}> {{\n  {}\n}};\n",
                index_type(lines.largest_array), lines.count, lines.inner, lines.length, columns, rows,
                constants);
}

int columns_for(const Lines& lines, DType type, int most) {
  int columns = power_of_two(lines.inner, most);
  while (in_bytes(columns, type) > gpu::sector_bytes &&
         static_cast<double>(slots_of(lines, columns)) >
             most_slots_per_line * static_cast<double>(lines.count)) {
    columns /= 2;
  }
  return columns;
}

}  // namespace tilefly::graph
