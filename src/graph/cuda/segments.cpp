// Segmented reductions: a launch for each level of summaries (reductions of whole chunks), and one for the
// segments.
#include <algorithm>

#include "base/checked.hpp"
#include "graph/cuda/reduce.hpp"
#include "graph/cuda/steps.hpp"
#include "kernels/graph/scratch.cuh"

namespace tilefly::graph {
namespace {

using kernels::step_threads;
using kernels::warp_lanes;

/// The elements that one summary stands for. A smaller chunk needs more levels, and so more launches.
constexpr std::int64_t chunk = 256;
/// A segment of up to this many elements reads them all, since its ragged ends would be a quarter of them. If
/// all segments do, no summaries are made. A lone thread adds as many one batch after another.
constexpr std::int64_t longest_direct = 4 * chunk;
/// What a thread loads at once, and about its share of a segment of the mean length.
constexpr int items = 8;
constexpr int least_blocks = 4;
/// For each multiprocessor, of the launch that looks for long segments.
constexpr std::int64_t finding_blocks = 8;

/// Its lines are the segments of all of the operand's.
LineLayout lay_out(Lines lines, std::int64_t segments, DType type) {
  lines.count *= segments;
  const int columns = columns_for(lines, type, warp_lanes);
  const int rows = power_of_two(divide_up(divide_up(lines.length, segments), items), warp_lanes / columns);
  return {.lines = lines, .columns = columns, .rows = rows};
}

}  // namespace

Plan plan_segments(const Fusion& fusion, const Step& step, const Context& context) {
  const Node& node = fusion.node(step.core.value());
  const auto& action = std::get<ReduceSegments>(node.action);
  const std::int64_t segments = node.shape[action.axis];
  auto [lines, digits] = lines_of(fusion, node.operands[0], 1U << action.axis);
  // A batch may reach past the end of a line.
  lines.largest_array = std::max(lines.largest_array, lines.count * segments) + longest_direct;
  const LineLayout layout = lay_out(lines, segments, node.type);
  const std::string definition = layout.definition(
      format("static constexpr int items = {};\n  static constexpr Index segments = {}, chunk = {}, "
             "longest_direct = {};",
             items, segments, chunk, longest_direct));

  Launches launches(context);
  Functions last(fusion);
  last.add_load("Offsets", node.operands[1], {{0}});
  if (lines.length > longest_direct) {
    launches.reserve(sizeof(unsigned));
    launches.clear_reserved();
    launches.add(last, {.header = "segments",
                        .function = "find_long_segments",
                        .template_arguments = "Tiling, Offsets",
                        .definitions = definition,
                        .blocks = std::min(divide_up(segments, step_threads),
                                           finding_blocks * launches.properties().multiprocessors)});
  }

  const std::string_view combine = device_combine(action.combine);
  std::string level = format("LoadedValues<Load, {}>", combine);
  std::string levels = level;
  int level_count = 1;
  for (std::int64_t length = lines.length; length > longest_direct; ++level_count) {
    length /= chunk;
    Lines chunks = lines;
    chunks.count *= length;
    chunks.length = chunk;
    const std::size_t offset = launches.reserve(static_cast<std::size_t>(in_bytes(chunks.count, node.type)));
    Launch launch = tile_whole_lines(chunks, node.type).launch(size_of(node.type));
    launch.header = "segments";
    launch.function = "summarise_chunks";
    launch.template_arguments = format("Tiling, {}, {}, {}", level, length, offset);
    Functions functions(fusion);
    if (level_count == 1) functions.add_load("Load", node.operands[0], digits);
    launches.add(functions, launch);
    level = format("Partials<Tiling, {}, {}, {}, {}>", device_type(node.type), combine, offset, length);
    levels += ", " + level;
  }

  last.add_load("Load", node.operands[0], digits);
  last.add_store("Store", step, digits);
  launches.add(last, {.header = "segments",
                      .function = "reduce_segments",
                      .template_arguments = "Tiling, Offsets, Store, " + levels,
                      .definitions = definition,
                      .blocks = layout.sets(),
                      .least_blocks = least_blocks});
  return launches.plan("segments",
                       format("{} columns, {} rows, {} levels", layout.columns, layout.rows, level_count));
}

}  // namespace tilefly::graph
