// Cutting graphs into tiles. The tiles are interpreted, so no kernel is needed.
#include <algorithm>
#include <map>

#include "graph/host/tile_search.hpp"
#include "graph/staged_random.hpp"
#include "solvers/copy/copies.hpp"

namespace tilefly::graph::staged {
namespace {

/// Does what the pipeline does, a tile at a time, in buffers of the sizes that the tiling gives.
void run_tiles(const TiledGraph& tiles, std::span<void* const> host) {
  const staging::Tiling& tiling = tiles.tiling;
  std::vector<Plan> plans;
  plans.reserve(tiles.graphs.size());
  for (const TileGraph& tile : tiles.graphs) plans.push_back(interpret(tile.graph, on_cpu()).plan);
  std::int64_t start = 0;
  std::vector<std::vector<std::byte>> slots;
  std::vector<void*> arrays{&start};
  for (const staging::TiledArray& array : tiling.arrays) {
    slots.emplace_back(tiling.part_bytes(slots.size()));
    arrays.push_back(array.is_copied ? slots.back().data() : host[array.argument]);
  }
  for (std::int64_t index = 0; index < tiling.tile_count(); ++index) {
    const staging::Tile tile = tiling.tile(index);
    const auto on_host = [&](std::size_t array) {
      return static_cast<std::byte*>(host[tiling.arrays[array].argument]) +
             tiling.arrays[array].offset_of(tile);
    };
    const staging::Tile shape = tiling.shapes()[tile.shape];
    for (std::size_t array = 0; array < tiling.first_output; ++array) {
      if (!tiling.arrays[array].is_copied || index % tiling.reuse_of(array) != 0) continue;
      const Layout layout = tiling.arrays[array].layout_of(shape);
      plan_cpu_copy(copy_between(layout, packed(layout)), 1)
          .run(Run{}.on({on_host(array), slots[array].data()}));
    }
    start = tile.ranges[0].begin;
    run_on_cpu(plans[tile.shape], arrays);
    for (std::size_t array = tiling.first_output; array < tiling.arrays.size(); ++array) {
      if ((index + 1) % tiling.reuse_of(array) != 0) continue;
      const Layout layout = tiling.arrays[array].layout_of(shape);
      plan_cpu_copy(copy_between(packed(layout), layout), 1)
          .run(Run{}.on({slots[array].data(), on_host(array)}));
    }
  }
}

void expect_every_node_is_needed(const Graph& graph) {
  std::vector<bool> is_needed(graph.nodes.size());
  for (const Output& output : graph.outputs) is_needed[output.node] = true;
  for (const Node& node : graph.nodes) {
    for (const NodeId operand : node.operands) is_needed[operand] = true;
  }
  EXPECT_EQ(std::ranges::count(is_needed, false), 0);
}

void check_random_graphs(unsigned first_seed, unsigned count) {
  std::map<std::size_t, int> followed;  // By the kind of node.
  for (unsigned seed = first_seed; seed < first_seed + count && !testing::Test::HasFailure(); ++seed) {
    const Graph graph = RandomGraph(seed).make();
    std::vector<Cut> cuts = cuts_of(graph);
    cuts.push_back(uncut(graph));
    for (const Cut& cut : cuts) {
      const std::int64_t chunk = 1 + seed % std::max<std::int64_t>(1, cut.length / 2);
      SCOPED_TRACE(format("seed {}, cut {}", seed, &cut - cuts.data()));
      const TiledGraph tiles = tiled(graph, cut, chunk);
      for (const TileGraph& tile : tiles.graphs) expect_every_node_is_needed(tile.graph);
      const HostArrays arrays(graph);
      run_tiles(tiles, arrays.addresses());
      arrays.expect_as_interpreted(graph, 1e-10);
      for (NodeId id = 0; id < graph.nodes.size(); ++id) {
        if (!cut.needs[id].is_whole) ++followed[graph.nodes[id].action.index()];
      }
    }
  }
  EXPECT_EQ(followed.size(), std::variant_size_v<Action> - 1) << "only a constant has no axis";
}

TEST(GraphCuts, TilesGiveWhatTheWholeGives) { check_random_graphs(0, 1500); }
TEST(LargeGraphCuts, TilesGiveWhatTheWholeGives) { check_random_graphs(1500, 20000); }

constexpr std::size_t gibibyte = std::size_t{1} << 30;

TileChoice choose(const Graph& graph, std::size_t room = 60 * gibibyte) {
  return search_tiles(graph, {.place = Place::staged, .threads = 16}, room);
}

/// In tiles that overlap their copies, with hardly a byte sent twice.
void expect_streams(const Graph& graph, double input_bytes, std::size_t axis_of_input) {
  const TileChoice choice = choose(graph);
  const staging::Tiling& tiling = choice.tiles.tiling;
  EXPECT_GT(tiling.tile_count(), 4);
  EXPECT_EQ(choice.depth, 3);
  EXPECT_LE(ring_bytes(tiling, choice.depth), 4 * staging::preferred_tile_bytes);
  EXPECT_LE(volume_of(tiling).up + volume_of(tiling).resident, 1.15 * input_bytes);
  ASSERT_TRUE(tiling.arrays.front().footprints[0]);
  EXPECT_EQ(tiling.arrays.front().footprints[0].value().axis, axis_of_input);
}

TEST(GraphCuts, AMatchedFilterStreamsPastItsBank) {
  const Graph graph = matched_filter(32768, 8, 4096);
  expect_streams(graph, gibibyte, 0);
  const staging::Tiling tiling = choose(graph).tiles.tiling;
  EXPECT_EQ(tiling.reuse_of(1), tiling.tile_count());
  EXPECT_EQ(tiling.reuse_of(2), tiling.tile_count());
}

TEST(GraphCuts, AChainIsCutAlongItsSlowestAxis) {
  for (const Strides& strides : {Strides{16384, 1}, Strides{1, -16384}}) {
    Formula f;
    const Graph graph = f.strided_graph(
        {{f(TILEFLY_OP_EXP, {f.strided_input(DType::f32, {16384, 16384}, strides)}), strides}});
    expect_streams(graph, gibibyte, strides[0] == 1 ? 1 : 0);
    EXPECT_EQ(choose(graph).tiles.graphs.size(), 1);
  }
}

TEST(GraphCuts, AStencilSendsOnlyItsHaloTwice) {
  Formula f;
  const NodeId x = f.input(DType::f32, {1024, 512, 512});
  const auto neighbour = [&](std::int64_t by) {
    return f(TILEFLY_OP_SHIFT, {x}, {TILEFLY_EDGE_MIRROR, by, 1024, by, 512, by, 512});
  };
  expect_streams(f.graph({f.plus(neighbour(-1), neighbour(1))}), gibibyte, 0);
}

TEST(GraphCuts, AFlattenedBatchIsCutBetweenItsTransforms) {
  Formula f;
  const NodeId spectra = f(TILEFLY_OP_FFT, {f.input(DType::c64, {30011, 4096})}, {2, TILEFLY_NORM_BACKWARD});
  expect_streams(f.graph({f(TILEFLY_OP_RESHAPE, {spectra}, {-1})}), gibibyte, 0);
}

TEST(GraphCuts, OutputsAgreeOnTheirAxis) {
  Formula f;
  const NodeId x = f(TILEFLY_OP_EXP, {f.input(DType::f32, {16384, 16384})});
  expect_streams(f.strided_graph({{f.sum(x, 2)}, {x}, {f(TILEFLY_OP_TRANSPOSE, {x}, {1, 0}), {1, 16384}}}),
                 gibibyte, 0);
}

/// To weigh each against all before it would take minutes.
TEST(GraphCuts, ThousandsOfOutputsAreCutAlike) {
  Formula f;
  std::vector<NodeId> results{f.input(DType::f32, {64, 48})};
  while (results.size() < 5000) results.push_back(f(TILEFLY_OP_SIN, {results.back()}));
  const std::vector<Cut> cuts = cuts_of(f.graph(results));
  ASSERT_EQ(cuts.size(), 2);
  for (const Cut& cut : cuts)
    EXPECT_TRUE(std::ranges::all_of(
        cut.needs, [](const Need& need) { return !need.is_whole && need.strips.size() == 1; }));
}

TEST(GraphCuts, WhatEveryTileWouldRepeatIsNotCutFine) {
  Formula f;
  const NodeId x = f.input(DType::f32, {std::int64_t{1} << 28});
  const Graph graph = f.graph({f(TILEFLY_OP_INCLUSIVE_SCAN, {x}, {0, TILEFLY_COMBINE_SUM})});
  EXPECT_EQ(choose(graph).tiles.tiling.tile_count(), 1);
  EXPECT_LE(choose(graph, gibibyte).tiles.tiling.tile_count(), 1024);
}

TEST(GraphCuts, StripsDoNotMultiplyFromNodeToNode) {
  Formula f;
  NodeId x = f.input(DType::f32, {std::int64_t{1} << 40});
  for (std::int64_t lag = 64; lag < std::int64_t{1} << 36; lag *= 2)
    x = f(TILEFLY_OP_ADD,
          {f(TILEFLY_OP_SLICE, {x}, {0, lag, INT64_MAX, 1}), f(TILEFLY_OP_SLICE, {x}, {0, 0, -lag, 1})});
  const Graph graph = f.graph({x});
  EXPECT_LE(tiled(graph, cuts_of(graph).at(0), 1).graphs.front().graph.nodes.size(),
            100 * graph.nodes.size());
}

}  // namespace
}  // namespace tilefly::graph::staged
