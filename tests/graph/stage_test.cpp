// Graphs on host arrays, through the GPU.
#include <gmock/gmock.h>

#include "api/arrays.hpp"
#include "gpu/support.hpp"
#include "graph/staged_random.hpp"
#include "problem/graph/work.hpp"

namespace tilefly::graph::staged {
namespace {

using testing::HasSubstr;

constexpr std::size_t no_limit = Target{}.max_workspace_bytes;

class GraphStaging : public test::OnGpu {
 protected:
  static GraphPlan staged(const Graph& graph, std::size_t max_device_bytes) {
    return stage(graph, {.solvers = solver_table(),
                         .target = {.place = Place::staged,
                                    .device = &device(),
                                    .threads = 3,
                                    .max_workspace_bytes = max_device_bytes}});
  }

  static GraphPlan verify(const Graph& graph, std::size_t max_device_bytes, double tolerance = 1e-5) {
    GraphPlan planned = staged(graph, max_device_bytes);
    EXPECT_LE(planned.plan.workspace_bytes, max_device_bytes);
    const HostArrays arrays(graph);
    const gpu::PooledMemory workspace(device(), planned.plan.workspace_bytes, nullptr);
    planned.plan.run({.workspace = workspace.data(), .arrays = arrays.addresses()});
    arrays.expect_as_interpreted(graph, tolerance);
    return planned;
  }
};

using LargeGraphStaging = GraphStaging;

/// x * gain + window + index, with x reversed and with gaps in the output.
Graph ramp(std::int64_t rows, std::int64_t columns) {
  Formula f;
  const NodeId scaled = f(TILEFLY_OP_MULTIPLY, {f.input(DType::f32, {rows, columns}, {-2 * columns - 3, 2}),
                                                f.input(DType::f32, {})});
  const NodeId row = f(TILEFLY_OP_RESHAPE, {f(TILEFLY_OP_INDEX, {}, {TILEFLY_F32, rows})}, {rows, 1});
  const NodeId sum = f(TILEFLY_OP_ADD, {f(TILEFLY_OP_ADD, {scaled, f.input(DType::f32, {columns})}), row});
  return f.graph({{sum, {columns + 5, -1}}});
}

TEST_F(GraphStaging, AChainOnStridedArraysGoesInTilesWithAShorterLast) {
  const Graph graph = ramp(1009, 24);
  const GraphPlan planned = verify(graph, 64 << 10);
  EXPECT_THAT(planned.plan.variant, HasSubstr("tiles, 3 at a time"));
  EXPECT_EQ(planned.plan.children.size(), 2);
  ASSERT_EQ(planned.groups.size(), 1);
  EXPECT_EQ(planned.groups.front().nodes.back(), graph.outputs.front().node);
}

TEST_F(GraphStaging, AMatchedFilterStreams) {
  EXPECT_THAT(verify(matched_filter(128, 2, 64), 32 << 10).plan.variant, HasSubstr("tiles, 3 at a time"));
}

TEST_F(GraphStaging, SeveralOutputsComeDownAndOneOfThemOnce) {
  Formula f;
  const NodeId weights = f(TILEFLY_OP_ABSOLUTE, {f.input(DType::i32, {7})});
  const NodeId x = f.input(DType::i32, {2048, 7});
  const Graph graph = f.graph({{f(TILEFLY_OP_MULTIPLY, {x, weights})},
                               {weights, {-3}},
                               {f(TILEFLY_OP_LESS, {x, weights}), {1, 2050}}});
  EXPECT_THAT(verify(graph, 32 << 10, 0).plan.variant, HasSubstr("tiles"));
}

TEST_F(GraphStaging, WhatCannotBeCutCrossesWholeOrIsRefused) {
  Formula f;
  const Graph graph =
      f.graph({{f(TILEFLY_OP_REDUCE, {f.input(DType::i32, {1000})}, {1, TILEFLY_COMBINE_SUM})}});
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
  const Graph graph = f.graph({{f(TILEFLY_OP_REDUCE, {sum}, {2, TILEFLY_COMBINE_SUM})}});
  for (const std::size_t limit : {140 << 10, 40 << 10, 4 << 10})
    EXPECT_THAT(verify(graph, limit, 0).plan.variant, HasSubstr("tiles"));
}

TEST_F(LargeGraphStaging, LargeArraysStreamWithoutALimit) {
  EXPECT_THAT(verify(ramp(20011, 1000), no_limit).plan.variant, HasSubstr("tiles"));
  EXPECT_THAT(verify(matched_filter(5003, 2, 4096), no_limit).plan.variant, HasSubstr("tiles"));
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

// ==== The automatic back end

TEST(GraphWork, CountsStoredBytesOnceAndCostlyFunctionsMore) {
  const auto work = [](std::int32_t operation) {
    Formula f;
    return work_of(f.graph({{f(operation, {f.input(DType::f64, {100, 50}, {0, 3})})}}));
  };
  EXPECT_EQ(work(TILEFLY_OP_SIN).bytes_read, 400);
  EXPECT_EQ(work(TILEFLY_OP_SIN).bytes_written, 40000);
  EXPECT_GT(work(TILEFLY_OP_SIN).operations, 2 * work(TILEFLY_OP_NEGATIVE).operations);
  EXPECT_NE(work(TILEFLY_OP_SIN).identity, work(TILEFLY_OP_COS).identity);
}

/// sin(sin(...(x))) on one thread, which the GPU does faster, and then its sum if it is to have no axis to
/// cut.
class Sines {
 public:
  Sines(std::int64_t length, std::int32_t backend, bool is_summed = false) : length_(length) {
    tilefly_array array = tilefly_vector(nullptr, TILEFLY_F32, length);
    array.memory = TILEFLY_MEMORY_HOST;
    tilefly_graph* graph = nullptr;
    EXPECT_OK(tilefly_graph_create(&graph));
    tilefly_node node = 0;
    EXPECT_OK(tilefly_graph_input(graph, &node, &array, nullptr));
    const auto apply = [&](std::int32_t operation, const std::vector<std::int64_t>& parameters) {
      const tilefly_node operand = node;
      EXPECT_OK(tilefly_graph_apply(graph, &node, operation, &operand, 1, parameters.data(),
                                    static_cast<std::int32_t>(parameters.size())));
    };
    for (int step = 0; step < steps; ++step) apply(TILEFLY_OP_SIN, {});
    if (is_summed) apply(TILEFLY_OP_REDUCE, {1, TILEFLY_COMBINE_SUM});
    array.rank = is_summed ? 0 : 1;
    tilefly_options options{};
    options.backend = backend;
    options.threads = 1;
    options.max_device_bytes = 1 << 19;
    tilefly_plan* plan = nullptr;
    status_ = tilefly_plan_graph(&plan, graph, &node, &array, 1, 0, &options);
    plan_.reset(plan, tilefly_plan_destroy);
    tilefly_graph_destroy(graph);
  }

  [[nodiscard]] tilefly_status status() const { return status_; }
  [[nodiscard]] std::string text() const {
    return plan_ ? tilefly_plan_describe(plan_.get()) : tilefly_last_error();
  }

  /// Checks the results of a run that succeeds.
  [[nodiscard]] tilefly_status run() const {
    float value = 1;
    const std::vector<float> in(static_cast<std::size_t>(length_), value);
    std::vector<float> out(in.size());
    const void* const input = in.data();
    void* const output = out.data();
    const tilefly_status status = tilefly_run(plan_.get(), &input, &output, nullptr);
    for (int step = 0; step < steps; ++step) value = std::sin(value);
    if (status == TILEFLY_OK) {
      EXPECT_EQ(std::ranges::count_if(out, [&](float got) { return std::abs(got - value) < 1e-5; }), length_);
    }
    return status;
  }

 private:
  static constexpr int steps = 4;

  std::int64_t length_;
  tilefly_status status_ = TILEFLY_OK;
  test::OwnedPlan plan_;
};

/// Repays the start of CUDA at once. Such a plan is never run.
constexpr std::int64_t long_enough = std::int64_t{1} << 30;
/// Goes to a GPU that has been paid for.
constexpr std::int64_t short_enough = 1 << 17;

TEST(GraphPlacement, OnlyLargeWorkStartsTheGpu) {
  SKIP_WITHOUT_GPU();
  EXPECT_IN_NEW_PROCESS([] {
    const Sines small(short_enough, TILEFLY_BACKEND_AUTO);
    EXPECT_THAT(small.text(), HasSubstr("interpreter"));
    EXPECT_OK(small.run());
    EXPECT_FALSE(gpu::driver_is_loaded());
    EXPECT_THAT(Sines(long_enough, TILEFLY_BACKEND_AUTO).text(), HasSubstr("staging"));
  });
}

TEST(GraphPlacement, WhatDoesNotFitGoesToTheCpuUnlessTheGpuWasAskedFor) {
  SKIP_WITHOUT_GPU();
  EXPECT_IN_NEW_PROCESS([] {
    EXPECT_THAT(Sines(long_enough, TILEFLY_BACKEND_AUTO, true).text(), HasSubstr("interpreter"));
    EXPECT_TRUE(gpu::driver_is_loaded());
    EXPECT_EQ(Sines(long_enough, TILEFLY_BACKEND_GPU, true).status(), TILEFLY_NO_MEMORY);
  });
}

TEST(GraphPlacement, SoDoesEverythingWithoutNvrtc) {
  SKIP_WITHOUT_GPU();
  const test::ScopedVariable cache("TILEFLY_CACHE_DIR", test::scratch_folder());
  const test::ScopedVariable path("LD_LIBRARY_PATH", test::path_without({"libnvrtc"}));
  EXPECT_IN_NEW_PROCESS([] {
    EXPECT_THAT(Sines(long_enough, TILEFLY_BACKEND_AUTO).text(), HasSubstr("interpreter"));
    const Sines refused(long_enough, TILEFLY_BACKEND_GPU);
    EXPECT_EQ(refused.status(), TILEFLY_UNSUPPORTED);
    EXPECT_THAT(refused.text(), HasSubstr("NVRTC"));
  });
}

using GraphPlacementAfter = testing::TestWithParam<const char*>;

TEST_P(GraphPlacementAfter, AFaultTheInterpreterFinishesUnlessTheGpuWasAskedFor) {
  SKIP_WITHOUT_STANDIN();
  EXPECT_IN_NEW_PROCESS([] {
    // A graph earns its own set-up, by being planned often enough.
    std::optional<Sines> sines;
    EXPECT_THAT(Sines(long_enough, TILEFLY_BACKEND_AUTO).text(), HasSubstr("staging"));
    for (int plans = 0; plans < 1000; ++plans) {
      if (sines.emplace(short_enough, TILEFLY_BACKEND_AUTO).text().starts_with("staging")) break;
    }
    EXPECT_THAT(sines.value().text(), HasSubstr("tiles"));
    const Sines asked_for(short_enough, TILEFLY_BACKEND_GPU);
    const test::ScopedVariable fault("TILEFLY_STANDIN_FAULT", GetParam());
    for (int run = 0; run < 2; ++run) EXPECT_OK(sines.value().run());
    EXPECT_NE(asked_for.run(), TILEFLY_OK);
    EXPECT_THAT(Sines(short_enough, TILEFLY_BACKEND_AUTO).text(), HasSubstr("interpreter"));
  });
}

INSTANTIATE_TEST_SUITE_P(, GraphPlacementAfter, testing::Values("full", "upload", "second download"),
                         [](const auto& test) { return std::to_string(test.index); });

}  // namespace
}  // namespace tilefly::graph::staged
