// A reduction along any axes: one launch, and more only to combine the parts of long lines.
#include "graph/cuda/reduce.hpp"

#include <algorithm>

#include "base/checked.hpp"
#include "graph/cuda/steps.hpp"
#include "kernels/graph/scratch.cuh"

namespace tilefly::graph {
namespace {

using kernels::step_threads;
using kernels::warp_lanes;

/// What a thread loads at once. With the least blocks, a multiprocessor then has 64 KiB in flight.
constexpr int batch_bytes = 64;
constexpr int most_batch_items = 16;
constexpr int least_blocks = 4;
/// Two cache lines of floats, which leaves a block four rows.
constexpr int most_columns = 64;
/// A warp spreads along a line until a thread has this few of its places: one load of the warp touches as
/// many cache lines.
constexpr int places_within_warp = 4;
/// More warps share a line until a thread has this few batches.
constexpr int batches_within_block = 2;
/// A line of up to this many batches stays whole if the device is full. A thread adds its batches one after
/// another, so this bounds the rounding too.
constexpr int most_whole_batches = 16;
/// Up to this many batches take less time than another launch would.
constexpr int quick_batches = 4;
/// In one block's part of a line. Longer blocks would leave a long tail, and shorter ones leave more to the
/// next stage.
constexpr int most_part_batches = 8;
/// The device counts as full from this many blocks for each multiprocessor.
constexpr int filling_blocks = 16;

int batch_items(DType type) {
  return std::min(batch_bytes / static_cast<int>(size_of(type)), most_batch_items);
}

LineLayout lay_out(const Lines& lines, DType type) {
  const int columns = columns_for(lines, type, most_columns);
  const int in_warp =
      power_of_two(divide_up(lines.length, places_within_warp), std::max(warp_lanes / columns, 1));
  const int in_block =
      power_of_two(divide_up(lines.length, batch_items(type) * batches_within_block), step_threads / columns);
  return {.lines = lines, .columns = columns, .rows = std::max(in_warp, in_block)};
}

ReduceTiling tile(const Lines& lines, DType type, const gpu::DeviceProperties& properties) {
  const LineLayout layout = lay_out(lines, type);
  const std::int64_t batches = divide_up(lines.length, layout.rows * batch_items(type));
  const std::int64_t filling = std::int64_t{filling_blocks} * properties.multiprocessors;
  if (batches <= (layout.sets() >= filling ? most_whole_batches : quick_batches)) {
    return tile_whole_lines(lines, type);
  }
  const std::int64_t wanted =
      std::clamp<std::int64_t>(layout.sets() * batches / filling, 1, most_part_batches);
  return {.layout = layout,
          .items = batch_items(type),
          .batches = static_cast<int>(divide_up(batches, divide_up(batches, wanted)))};
}

/// The digit of the result's axes that counts the lines.
Digits result_digits(std::vector<std::size_t> across, std::uint32_t axes) {
  for (std::size_t& axis : across) axis -= static_cast<std::size_t>(std::popcount(axes & ((1U << axis) - 1)));
  return {across};
}

}  // namespace

std::int64_t ReduceTiling::parts() const {
  return divide_up(layout.lines.length, std::int64_t{layout.rows} * items * batches);
}

std::string ReduceTiling::description() const {
  return format("{} columns, {} rows, {} x {} items, {} repeats, {} parts", layout.columns, layout.rows,
                batches, items, repeats, parts());
}

Launch ReduceTiling::launch(std::size_t state_bytes) const {
  const bool spans_warps = layout.rows > 1 && layout.columns * layout.rows > warp_lanes;
  return {.header = {},
          .function = {},
          .template_arguments = {},
          .definitions = layout.definition(format(
              "static constexpr int items = {}, batches = {}, repeats = {};", items, batches, repeats)),
          .blocks = divide_up(layout.sets(), repeats) * parts(),
          .shared_bytes = spans_warps ? state_bytes * step_threads * static_cast<std::size_t>(repeats) : 0,
          .least_blocks = least_blocks};
}

ReduceTiling tile_whole_lines(const Lines& lines, DType type) {
  const LineLayout layout = lay_out(lines, type);
  const std::int64_t places = divide_up(lines.length, layout.rows);
  const std::int64_t batches = divide_up(places, batch_items(type));
  const std::int64_t items = divide_up(places, batches);
  return {.layout = layout,
          .items = static_cast<int>(items),
          .batches = static_cast<int>(batches),
          .repeats = static_cast<int>(std::min(batch_items(type) / items, layout.sets()))};
}

Plan plan_reduce(const Fusion& fusion, const Step& step, const Context& context) {
  const Node& node = fusion.node(step.core.value());
  const auto& reduce = std::get<Reduce>(node.action);
  const NodeId operand = node.operands.front();
  const DType type = fusion.node(operand).type;
  auto [lines, digits] = lines_of(fusion, operand, reduce.axes);

  const bool finds_place = reduce.combine == Combine::argmin || reduce.combine == Combine::argmax;
  if (finds_place) std::ranges::sort(digits[1]);
  const std::string_view combine = device_combine(reduce.combine);
  const std::string_view index = index_type(lines.largest_array);
  const std::string state =
      finds_place ? format("IndexedValue<{}, {}>", device_type(type), index) : std::string(device_type(type));
  const std::size_t state_bytes = finds_place ? 2 * sizeof(std::int64_t) : size_of(type);

  Launches launches(context);
  Functions functions(fusion);
  functions.add_load("Load", operand, digits);
  std::string source = finds_place ? format("LoadedIndexedValues<Load, {}, {}>", combine, index)
                                   : format("LoadedValues<Load, {}>", combine);
  std::string variant;
  while (true) {
    const ReduceTiling tiling = tile(lines, type, launches.properties());
    if (variant.empty()) variant = tiling.description();
    lines.length = tiling.parts();
    std::string sink = "StoredResults<Store>";
    if (lines.length == 1) {
      functions.add_store("Store", step, result_digits(digits[0], reduce.axes));
    } else {
      const std::size_t offset =
          launches.reserve(static_cast<std::size_t>(lines.count * lines.length) * state_bytes);
      sink = format("Partials<Tiling, {}, {}, {}, {}>", state, combine, offset, lines.length);
    }
    Launch launch = tiling.launch(state_bytes);
    launch.header = "reduce";
    launch.function = "reduce_lines";
    launch.template_arguments = format("Tiling, {}, {}", source, sink);
    launches.add(functions, launch);
    if (lines.length == 1) return launches.plan("reduce", variant);
    source = sink;
    functions = Functions(fusion);
  }
}

}  // namespace tilefly::graph
