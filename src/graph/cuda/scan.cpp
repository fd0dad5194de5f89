// A scan along one axis, in one launch.
#include <algorithm>

#include "base/checked.hpp"
#include "graph/cuda/launches.hpp"
#include "graph/cuda/lines.hpp"
#include "graph/cuda/steps.hpp"
#include "kernels/graph/scratch.cuh"

namespace tilefly::graph {
namespace {

using kernels::step_threads;
using kernels::warp_lanes;

/// What a thread holds. Only the tiles that are loading have bytes in flight, so a multiprocessor needs about
/// 100 KiB of them to hide those that wait for their predecessors.
constexpr int held_bytes = 128;
constexpr int most_held_items = 32;
constexpr int least_blocks = 4;
/// A cache line. A wider tile would be shorter, and have more totals to read.
constexpr int most_column_bytes = 128;
/// A group has a tile for each row of a warp, but at least this many, so that the tree stays low.
constexpr int least_fan = 4;

/// See scan_lines and ScanTree.
struct ScanTiling {
  LineLayout layout;
  int items = 1;
  int repeats = 1;
  std::int64_t tiles = 1;  ///< Of each line.
  int fan_bits = 0;
  int levels = 0;
  std::int64_t totals = 0;  ///< Of all levels.
};

ScanTiling tile(const Lines& lines, DType type) {
  const auto bytes = static_cast<int>(size_of(type));
  const int most_items = std::min(held_bytes / bytes, most_held_items);
  const int columns = columns_for(lines, type, std::min(most_column_bytes / bytes, warp_lanes));
  const int warp_rows = power_of_two(lines.length, warp_lanes / columns);
  const int warps = power_of_two(divide_up(lines.length, warp_rows * most_items), step_threads / warp_lanes);

  ScanTiling tiling{.layout = {.lines = lines, .columns = columns, .rows = warp_rows * warps}};
  const std::int64_t places = divide_up(lines.length, tiling.layout.rows);
  tiling.tiles = divide_up(places, most_items);
  tiling.items = static_cast<int>(divide_up(places, tiling.tiles));
  if (warps == 1) {
    tiling.repeats =
        static_cast<int>(std::min<std::int64_t>(most_items / tiling.items, tiling.layout.sets()));
  }
  tiling.fan_bits = std::countr_zero(static_cast<unsigned>(std::max(warp_rows, least_fan)));
  for (; (tiling.tiles - 1) >> (tiling.fan_bits * tiling.levels) > 0; ++tiling.levels) {
    tiling.totals += tiling.tiles >> (tiling.fan_bits * tiling.levels);
  }
  return tiling;
}

std::size_t tree_bytes(const ScanTiling& tiling, DType type) {
  const std::size_t words = divide_up(size_of(type), sizeof(std::uint32_t));
  const auto totals = static_cast<std::size_t>(tiling.layout.sets() * tiling.totals * tiling.layout.columns);
  // The ticket counter comes first, and has a cache line to itself.
  return (warp_lanes + totals * words) * sizeof(std::uint64_t);
}

}  // namespace

Plan plan_scan(const Fusion& fusion, const Step& step, const Context& context) {
  const Node& node = fusion.node(step.core.value());
  const auto& scan = std::get<Scan>(node.action);
  const auto [lines, digits] = lines_of(fusion, node.operands.front(), 1U << scan.axis);
  const ScanTiling tiling = tile(lines, node.type);
  const LineLayout& layout = tiling.layout;

  Functions functions(fusion);
  functions.add_load("Load", node.operands.front(), digits);
  functions.add_store("Store", step, digits);
  Launches launches(context);
  if (tiling.levels > 0) launches.reserve(tree_bytes(tiling, node.type));
  launches.clear_reserved();
  const std::string constants = format(
      "static constexpr int items = {}, repeats = {}, fan_bits = {}, levels = {};\n"
      "  static constexpr Index tiles = {}, totals = {};\n  static constexpr bool is_exclusive = {};",
      tiling.items, tiling.repeats, tiling.fan_bits, tiling.levels, tiling.tiles, tiling.totals,
      scan.is_exclusive);
  const auto shared_values =
      sizeof(unsigned) + static_cast<std::size_t>(step_threads + tiling.levels * layout.columns);
  launches.add(functions,
               {.header = "scan",
                .function = "scan_lines",
                .template_arguments = format("Tiling, {}, Load, Store", device_combine(scan.combine)),
                .definitions = layout.definition(constants),
                .blocks = divide_up(layout.sets(), tiling.repeats) * tiling.tiles,
                .shared_bytes = shared_values * size_of(node.type),
                .least_blocks = least_blocks});
  return launches.plan("scan", format("{} columns, {} rows, {} items, {} repeats, {} tiles", layout.columns,
                                      layout.rows, tiling.items, tiling.repeats, tiling.tiles));
}

}  // namespace tilefly::graph
