// A graph on host arrays: its tiles are compiled like any graph on device arrays, and go through the pipeline
// that all staged work takes.
#include <algorithm>

#include "base/error.hpp"
#include "graph/graph_plan.hpp"
#include "graph/host/tile_choice.hpp"
#include "planner/side_by_side.hpp"
#include "solvers/host/link.hpp"
#include "solvers/host/pipeline.hpp"

namespace tilefly::graph {
namespace {

class TiledGraph final : public staging::TiledWork {
 public:
  TiledGraph(Tiles tiles, std::size_t first_output) : tiles_(std::move(tiles)), first_output_(first_output) {}

  [[nodiscard]] Extent extent(std::size_t array) const override {
    return tiles_.is_scalar(array) ? Extent{} : extent_of(tiles_.portions()[array].whole);
  }

  [[nodiscard]] const void* host_array(const Run& run, std::size_t array) const override {
    return run.arrays[tiles_.portions()[array].array];
  }

  [[nodiscard]] bool is_read(const Run& /*run*/, std::size_t array) const override {
    return array < first_output_;
  }

  [[nodiscard]] std::size_t shape_of(std::int64_t tile) const override { return tiles_.shape_of(tile); }

  [[nodiscard]] std::int64_t offset_of(std::int64_t tile, std::size_t array) const override {
    return tiles_.portions()[array].offset_for(tiles_.stretch_of(tile));
  }

  void launch(const Plan& child, std::int64_t tile, const Run& host, Run device) const override {
    std::int64_t start = tiles_.stretch_of(tile).begin;
    std::vector<void*> arrays{&start};
    for (std::size_t array = 0; array < device.arrays.size(); ++array)
      arrays.push_back(tiles_.is_scalar(array) ? host.arrays[tiles_.portions()[array].array]
                                               : device.arrays[array]);
    device.arrays = arrays;
    child.run(device);
  }

 private:
  Tiles tiles_;
  std::size_t first_output_;
};

std::vector<Group> in_whole_graph(std::vector<Group> groups, const Part& part) {
  for (Group& group : groups) {
    for (NodeId& node : group.nodes) node = part.origins[node];
    std::ranges::sort(group.nodes);
    group.nodes.erase(std::ranges::unique(group.nodes).begin(), group.nodes.end());
  }
  return groups;
}

GraphPlan compile_tiles(const TileChoice& choice, const Context& context, std::size_t workspace_bytes) {
  const std::vector<Part>& parts = choice.tiles.parts();
  Context on_device = context;
  on_device.target = staging::tile_target(choice.flow, context.target, workspace_bytes);
  on_device.target.threads = context.target.threads;
  std::vector<staging::TileShape> shapes(parts.size());
  std::vector<Group> groups;
  build_side_by_side(parts.size(), context.target, [&](std::size_t shape) {
    GraphPlan compiled = compile(parts[shape].graph, on_device);
    shapes[shape] = {.child = std::make_shared<const Plan>(std::move(compiled.plan)),
                     .layouts = choice.tiles.layouts_of(shape)};
    if (shape == 0) groups = in_whole_graph(std::move(compiled.groups), parts[shape]);
  });
  Plan plan = plan_pipeline(std::make_shared<TiledGraph>(choice.tiles, choice.flow.first_output), choice.flow,
                            shapes, context.target);
  plan.solver = "staging";
  plan.variant = variant_of(choice.flow);
  plan.problem = "graph on host arrays";
  return {.plan = std::move(plan), .groups = std::move(groups)};
}

/// More than any plan of these tiles asks for.
double most_workspace_of(const Tiles& tiles) {
  // A real line of prime length is padded to as much as four times its length, made complex, and held twice.
  constexpr double most_copies = 16;
  double bytes = 0;
  for (const Part& part : tiles.parts()) {
    for (const Node& node : part.graph.nodes) bytes += most_copies * (bytes_of(node) + workspace_alignment);
  }
  return bytes;
}

[[noreturn]] void refuse(const TileChoice& smallest, std::size_t room) {
  fail(Status::no_memory,
       "{} {} bytes on the GPU besides workspace, and may have {} in all; raise max_device_bytes if it is "
       "set, or use the CPU",
       smallest.tiles.count() == 1 ? "the graph cannot be cut into tiles, so it needs"
                                   : "the graph's smallest tiles need",
       ring_bytes(smallest.flow), room);
}

}  // namespace

GraphPlan stage(const Graph& graph, const Context& context) {
  const std::size_t room = staging::room_on(*context.target.device, context.target.max_workspace_bytes);
  for (double doubt = 1;;) {
    const TileChoice choice = choose_tiles(graph, context.target, room, doubt);
    const std::size_t rings = ring_bytes(choice.flow);
    if (rings > room) refuse(choice, room);
    try {
      return compile_tiles(choice, context, room - rings);
    } catch (const Error& error) {
      const auto left = static_cast<double>(room - rings);
      // With that much left it is the GPU itself that is full, and smaller tiles would not help.
      if (error.status() != Status::no_memory || left > most_workspace_of(choice.tiles)) throw;
      const double disproved = left / choice.temporary_bytes;
      if (disproved < doubt) refuse(choice, room);
      doubt = 2 * disproved;
    }
  }
}

}  // namespace tilefly::graph
