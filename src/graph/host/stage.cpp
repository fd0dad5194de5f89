// A graph on host arrays: its tiles are compiled like any graph on device arrays, and go through the pipeline
// that all staged work takes.
#include <algorithm>

#include "base/error.hpp"
#include "graph/graph_plan.hpp"
#include "graph/host/tile_search.hpp"
#include "planner/side_by_side.hpp"
#include "solvers/host/link.hpp"
#include "solvers/host/pipeline.hpp"

namespace tilefly::graph {
namespace {

std::vector<Group> in_whole_graph(std::vector<Group> groups, const TileGraph& tile) {
  for (Group& group : groups) {
    for (NodeId& node : group.nodes) node = tile.origins[node];
    std::ranges::sort(group.nodes);
    group.nodes.erase(std::ranges::unique(group.nodes).begin(), group.nodes.end());
  }
  return groups;
}

/// A tile's graph takes the tile's start before its arrays.
void bind_start(const Run& /*host*/, const staging::Tile& tile, std::vector<void*>& arrays) {
  arrays.insert(arrays.begin(), const_cast<std::int64_t*>(&tile.ranges[0].begin));
}

GraphPlan compile_tiles(const TileChoice& choice, const Context& context, std::size_t workspace_bytes) {
  const staging::Tiling& tiling = choice.tiles.tiling;
  Context on_device = context;
  on_device.target = tile_target(tiling, context.target, workspace_bytes);
  on_device.target.threads = context.target.threads;
  std::vector<PlanPointer> children(choice.tiles.graphs.size());
  std::vector<Group> groups;
  build_side_by_side(children.size(), context.target, [&](std::size_t shape) {
    const TileGraph& tile = choice.tiles.graphs[shape];
    GraphPlan compiled = compile(tile.graph, on_device);
    children[shape] = std::make_shared<const Plan>(std::move(compiled.plan));
    if (shape == 0) groups = in_whole_graph(std::move(compiled.groups), tile);
  });
  Plan plan = staging::plan_pipeline(
      {.tiling = tiling, .depth = choice.depth, .children = children, .bind = bind_start}, context.target);
  plan.solver = "staging";
  plan.variant = variant_of(tiling, choice.depth);
  plan.problem = "graph on host arrays";
  return {.plan = std::move(plan), .groups = std::move(groups)};
}

/// More than any plan of these tiles asks for.
double most_workspace_of(const TiledGraph& tiles) {
  // A real line of prime length is padded to as much as four times its length, made complex, and held twice.
  constexpr double most_copies = 16;
  double bytes = 0;
  for (const TileGraph& tile : tiles.graphs) {
    for (const Node& node : tile.graph.nodes) bytes += most_copies * (bytes_of(node) + workspace_alignment);
  }
  return bytes;
}

[[noreturn]] void refuse(const TileChoice& smallest, std::size_t room) {
  fail(Status::no_memory,
       "{} {} bytes on the GPU besides workspace, and may have {} in all; raise max_device_bytes if it is "
       "set, or use the CPU",
       smallest.tiles.tiling.tile_count() == 1 ? "the graph cannot be cut into tiles, so it needs"
                                               : "the graph's smallest tiles need",
       ring_bytes(smallest.tiles.tiling, smallest.depth), room);
}

}  // namespace

// Only compiling a tile tells its workspace, so the search is repeated with a larger guess until that fits.
GraphPlan stage(const Graph& graph, const Context& context) {
  const std::size_t room = staging::room_on(*context.target.device, context.target.max_workspace_bytes);
  for (double guess_factor = 1;;) {
    const TileChoice choice = search_tiles(graph, context.target, room, guess_factor);
    const std::size_t rings = ring_bytes(choice.tiles.tiling, choice.depth);
    if (rings > room) refuse(choice, room);
    try {
      return compile_tiles(choice, context, room - rings);
    } catch (const Error& error) {
      const auto left = static_cast<double>(room - rings);
      // With that much left it is the GPU itself that is full, and smaller tiles would not help.
      if (error.status() != Status::no_memory || left > most_workspace_of(choice.tiles)) throw;
      const double failed_factor = left / choice.guessed_workspace;
      if (failed_factor < guess_factor) refuse(choice, room);
      guess_factor = 2 * failed_factor;
    }
  }
}

}  // namespace tilefly::graph
