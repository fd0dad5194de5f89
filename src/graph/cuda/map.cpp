// An elementwise step. Its blocks take runs of elements, or boxes where neighbours share what they read.
#include <algorithm>
#include <bit>
#include <cstdlib>

#include "base/checked.hpp"
#include "graph/cuda/steps.hpp"
#include "graph/source/functions.hpp"
#include "kernels/graph/map_shape.cuh"
#include "solvers/operands/copy.hpp"

namespace tilefly::graph {
namespace {

using kernels::map_threads;
using kernels::MapShape;
using AxisList = std::vector<std::size_t>;

/// Unrolling more nodes than this only slows the compiler, since their arithmetic hides the loads.
constexpr std::size_t most_unrolled_nodes = 400;
/// Shorter axes would leave too much of a box empty.
constexpr std::int64_t least_box_length = 16;
/// A stencil's box is two cache lines wide, in single precision.
constexpr int stencil_width = 64;
/// A warp that transposes takes 8 by 4 elements, and so whole or half sectors on both sides.
constexpr int transposing_width = 8;

struct MapTiling {
  Digits digits;
  MapShape shape{};
  std::string_view name;
};

int unrolled_for(const Node& node, std::size_t node_count, const gpu::Device& device) {
  const auto most =
      static_cast<int>(std::bit_floor(std::max<std::size_t>(most_unrolled_nodes / node_count, 1)));
  return std::min(map_unrolling(element_count(node.shape), node.type, device), most);
}

MapTiling in_runs(AxisList axes) {
  return {.digits = {std::move(axes)},
          .shape = {.threads = {map_threads, 1, 1}, .interleaved = true},
          .name = "runs"};
}

/// The last of the axes is the destination's fastest.
MapTiling in_boxes(AxisList axes, std::size_t second, int width, int unrolled_digit, std::string_view name) {
  const std::size_t fastest = axes.back();
  std::erase_if(axes, [&](std::size_t axis) { return axis == fastest || axis == second; });
  return {.digits = {std::move(axes), {second}, {fastest}},
          .shape = {.threads = {1, map_threads / width, width},
                    .unrolled_digit = unrolled_digit,
                    .interleaved = unrolled_digit == 2},
          .name = name};
}

/// Whether the step reads an array at several places along this axis.
bool is_stencil_axis(const Fusion& fusion, const Members& members, std::size_t rank, std::size_t axis) {
  return std::ranges::any_of(members.computed, [&](NodeId id) {
    const auto* const shift = std::get_if<Shift>(&fusion.node(id).action);
    return shift != nullptr && shift->offsets.size() == rank && shift->offsets[axis] != 0;
  });
}

MapTiling tiling_for(const Fusion& fusion, const Step& step, const Members& members) {
  const Shape& shape = fusion.node(step.result).shape;
  AxisList axes = flat_digits(shape).front();
  std::erase_if(axes, [&](std::size_t axis) { return shape[axis] == 1; });
  std::ranges::stable_sort(axes, std::greater{},
                           [&](std::size_t axis) { return std::abs(step.destination.strides[axis]); });
  if (axes.size() < 2 || shape[axes.back()] < least_box_length) return in_runs(axes);

  const Strides read = Functions::memory_strides(fusion, step.result, step.destination.array);
  for (const std::size_t axis : axes) {
    if (std::abs(read[axis]) == 1 && std::abs(read[axes.back()]) > 1 && shape[axis] >= least_box_length)
      return in_boxes(axes, axis, transposing_width, 2, "transposed boxes");
  }
  const std::size_t second = axes[axes.size() - 2];
  if (shape[second] < least_box_length || !is_stencil_axis(fusion, members, shape.size(), second))
    return in_runs(axes);
  const int width = shape[axes.back()] >= 2 * stencil_width ? stencil_width : stencil_width / 2;
  // A box stays in one plane even for a stencil in three dimensions: L2 has the planes beside it.
  return in_boxes(axes, second, width, 1, "boxes");
}

Plan plan_kernel(const Functions& functions, const Shape& lengths, MapTiling tiling,
                 const gpu::Device& device) {
  constexpr std::string_view name = "tilefly_map_kernel";
  MapShape& shape = tiling.shape;
  tiling.digits.resize(kernels::map_digits);
  std::int64_t blocks = 1;
  for (int digit = 0; digit < kernels::map_digits; ++digit) {
    shape.lengths[digit] = 1;
    for (const std::size_t axis : tiling.digits[digit]) shape.lengths[digit] *= lengths[axis];
    blocks *= divide_up(shape.lengths[digit], box_length(shape, digit));
  }
  const std::string text = format(
      "{}constexpr MapShape shape{{.lengths = {{0, {}, {}}}, .threads = {{{}, {}, {}}}, .unrolled_digit = "
      "{}, "
      ".unrolled = {}, .interleaved = {}}};\n"
      "TILEFLY_KERNEL({}, MapArguments, map_threads, 1) {{ map<Load, Store, shape>(arguments); }}\n",
      functions.text(), shape.lengths[1], shape.lengths[2], shape.threads[0], shape.threads[1],
      shape.threads[2], shape.unrolled_digit, shape.unrolled, shape.interleaved, name);
  const gpu::Kernel kernel = gpu::compiled_kernel(
      device, {.header = "kernels/graph/map.cuh", .text = text, .name = std::string(name)},
      {.threads = map_threads});
  const auto launch = [kernel, blocks, bind = functions.binder(), first = shape.lengths[0]](const Run& run) {
    kernels::MapArguments arguments{.first_length = first, .bindings = {}};
    bind(run, arguments.bindings);
    kernel.launch(blocks, arguments, run.stream);
  };
  return {.run = launch, .solver = "map", .variant = format("{}, {} a thread", tiling.name, shape.unrolled)};
}

}  // namespace

Plan plan_map(const Fusion& fusion, const Step& step, const Context& context) {
  const Node& result = fusion.node(step.result);
  const Members members = members_of(fusion, step);
  MapTiling tiling = tiling_for(fusion, step, members);
  tiling.shape.unrolled =
      unrolled_for(result, members.computed.size() + members.read.size(), *context.target.device);
  Functions functions(fusion);
  functions.add_load("Load", step.result, tiling.digits, step.destination.array);
  functions.add_store("Store", step, tiling.digits);
  return plan_kernel(functions, result.shape, tiling, *context.target.device);
}

}  // namespace tilefly::graph
