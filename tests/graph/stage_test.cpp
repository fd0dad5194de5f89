// Graphs on host arrays, through the GPU.
#include <gmock/gmock.h>

#include "api/arrays.hpp"
#include "gpu/support.hpp"
#include "graph/staged_random.hpp"

namespace tilefly::graph::staged {
namespace {

using testing::HasSubstr;

constexpr std::size_t no_limit = SIZE_MAX;

class GraphStaging : public test::OnGpu {
 protected:
  static GraphPlan staged(const Graph& graph, std::size_t max_device_bytes, int threads = 3) {
    return stage(graph, {.solvers = solver_table(),
                         .target = {.place = Place::staged,
                                    .device = &device(),
                                    .threads = threads,
                                    .max_workspace_bytes = max_device_bytes}});
  }

  static GraphPlan verify(const Graph& graph, std::size_t max_device_bytes, double tolerance = 1e-5,
                          int threads = 3) {
    GraphPlan planned = staged(graph, max_device_bytes, threads);
    EXPECT_LE(planned.plan.workspace_bytes, max_device_bytes);
    const HostArrays arrays(graph);
    const gpu::PooledMemory workspace(device(), planned.plan.workspace_bytes, nullptr);
    planned.plan.run({.arrays = arrays.addresses(), .workspace = workspace.data()});
    arrays.expect_as_interpreted(graph, tolerance);
    return planned;
  }
};

using LargeGraphStaging = GraphStaging;

/// x * gain + window + index, with x reversed and with gaps in the output.
Graph ramp(std::int64_t rows, std::int64_t columns) {
  Formula f;
  const NodeId scaled =
      f(TILEFLY_OP_MULTIPLY,
        {f.strided_input(DType::f32, {rows, columns}, {-2 * columns - 3, 2}), f.input(DType::f32, {})});
  const NodeId row = f(TILEFLY_OP_RESHAPE, {f(TILEFLY_OP_INDEX, {}, {TILEFLY_F32, rows})}, {rows, 1});
  const NodeId sum = f(TILEFLY_OP_ADD, {f(TILEFLY_OP_ADD, {scaled, f.input(DType::f32, {columns})}), row});
  return f.strided_graph({{sum, {columns + 5, -1}}});
}

TEST_F(GraphStaging, AChainOnStridedArraysGoesInTilesWithAShorterLast) {
  const Graph graph = ramp(1009, 24);
  const GraphPlan planned = verify(graph, 64 << 10);
  EXPECT_EQ(planned.plan.variant, "8 tiles, 1 at a time");
  EXPECT_EQ(planned.plan.children.size(), 2);
  ASSERT_EQ(planned.groups.size(), 1);
  EXPECT_EQ(planned.groups.front().nodes.back(), graph.outputs.front().node);
}

/// Tiles of twice the size would not fit even one at a time.
TEST_F(GraphStaging, AMatchedFilterStreams) {
  EXPECT_EQ(verify(matched_filter(128, 2, 64), 46 << 10).plan.variant, "8 tiles, 3 at a time");
}

TEST_F(GraphStaging, SeveralOutputsComeDownAndOneOfThemOnce) {
  Formula f;
  const NodeId weights = f(TILEFLY_OP_ABSOLUTE, {f.input(DType::i32, {7})});
  const NodeId x = f.input(DType::i32, {2048, 7});
  const Graph graph = f.strided_graph(
      {{f.times(x, weights)}, {weights, {-3}}, {f(TILEFLY_OP_LESS, {x, weights}), {1, 2050}}});
  EXPECT_THAT(verify(graph, 32 << 10, 0).plan.variant, HasSubstr("tiles"));
}

TEST_F(GraphStaging, WhatCannotBeCutCrossesWholeOrIsRefused) {
  Formula f;
  const Graph graph = f.graph({f.sum(f.input(DType::i32, {1000}), 1)});
  EXPECT_EQ(verify(graph, no_limit, 0).plan.variant, "");
  const auto refused = [&] { staged(graph, 2000); };
  EXPECT_EQ(test::status_of(refused), Status::no_memory);
  EXPECT_THAT(refused, testing::ThrowsMessage<Error>(testing::AllOf(
                           HasSubstr("cannot be cut"), HasSubstr("2000"), HasSubstr("max_device_bytes"))));
}

TEST_F(GraphStaging, AFullGpuIsNotBlamedOnTheTiles) {
  SKIP_WITHOUT_STANDIN();
  const test::ScopedVariable fault("TILEFLY_STANDIN_FAULT", "full");
  EXPECT_THAT([] { staged(matched_filter(4, 2, 96), no_limit); },
              testing::ThrowsMessage<Error>(testing::Not(HasSubstr("max_device_bytes"))));
}

/// Three temporaries of the input's size at once, where the guess is one.
TEST_F(LargeGraphStaging, TilesShrinkUntilTheirWorkspaceFits) {
  Formula f;
  const NodeId x = f.input(DType::i32, {256, 64});
  const auto scan = [&](std::int64_t combine) { return f(TILEFLY_OP_INCLUSIVE_SCAN, {x}, {1, combine}); };
  const NodeId sum =
      f(TILEFLY_OP_ADD, {f(TILEFLY_OP_ADD, {scan(TILEFLY_COMBINE_SUM), scan(TILEFLY_COMBINE_MINIMUM)}),
                         scan(TILEFLY_COMBINE_MAXIMUM)});
  const Graph graph = f.graph({f.sum(sum, 2)});
  for (const std::size_t limit : {140 << 10, 40 << 10, 4 << 10})
    EXPECT_THAT(verify(graph, limit, 0).plan.variant, HasSubstr("tiles"));
}

/// With few threads it is they that hold the copies back, and tiles would gain nothing.
TEST_F(LargeGraphStaging, LargeArraysStreamWithoutALimit) {
  for (const Graph& graph : {ramp(20011, 1000), matched_filter(5003, 2, 4096)})
    EXPECT_THAT(verify(graph, no_limit, 1e-5, 16).plan.variant, HasSubstr("tiles"));
}

TEST_F(LargeGraphStaging, RandomGraphsAgreeWithTheInterpreterInLittleMemory) {
  int tiled = 0;
  for (unsigned seed = 0; seed < 60 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    const Graph graph = RandomGraph(seed).make();
    const std::size_t limit = verify(graph, no_limit, 1e-10).plan.workspace_bytes / 4 * 3;
    const std::optional<Status> status =
        test::status_of([&] { tiled += verify(graph, limit, 1e-10).plan.variant.empty() ? 0 : 1; });
    EXPECT_EQ(status.value_or(Status::no_memory), Status::no_memory);
  }
  EXPECT_GT(tiled, 10);
}

}  // namespace
}  // namespace tilefly::graph::staged
