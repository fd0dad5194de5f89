// Where the automatic back end computes a graph on host arrays.
#include <gmock/gmock.h>

#include <cmath>

#include "api/arrays.hpp"
#include "gpu/support.hpp"
#include "graph/formula.hpp"
#include "problem/graph/work.hpp"

namespace tilefly::graph {
namespace {

using test::Formula;
using testing::HasSubstr;

TEST(GraphWork, CountsStoredBytesOnceAndCostlyFunctionsMore) {
  const auto work = [](std::int32_t operation) {
    Formula f;
    return work_of(f.graph({f(operation, {f.strided_input(DType::f64, {100, 50}, {0, 3})})}));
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
}  // namespace tilefly::graph
