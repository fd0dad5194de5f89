// The shapes that the fitted product is for, each with more than one tile and a ragged last one.
#include "gemm/matrices.hpp"
#include "standin/test_gpu.hpp"

namespace tilefly::test {
namespace {

class Fitted : public SolverTest {
 protected:
  /// Many waves of blocks on a GPU, and a few blocks on the stand-in.
  static std::int64_t many(std::int64_t count) { return on_standin() ? count : 100 * count + 1; }
};

TEST_P(Fitted, TinyBatches) {
  expect_accurate(GetParam(), {.m = 3, .n = 3, .k = 3, .batch = {many(700)}});
  expect_accurate(
      GetParam(),
      {.type = DType::f64, .m = 36, .n = 25, .k = 20, .c = {uniform(3)}, .beta = 2, .batch = {many(5)}});
  expect_accurate(GetParam(), {.type = DType::c128,
                               .m = 4,
                               .n = 5,
                               .k = 6,
                               .a = {.entries = uniform(1), .conjugate = true, .shared = true},
                               .batch = {many(90)}});
}

TEST_P(Fitted, TallTimesSmall) {
  expect_accurate(GetParam(), {.m = many(3001), .n = 8, .k = 8, .a = {uniform(1), Order::columns}});
  expect_accurate(GetParam(), {.type = DType::c64, .m = many(501), .n = 1, .k = 70, .misaligned = true});
}

TEST_P(Fitted, LongSumsGiveTheSameBits) {
  for (const std::int64_t width : {1, 5}) {
    const Trial trial{
        .m = width, .n = width, .k = 400001, .a = {positive(1)}, .b = {positive(2), Order::columns}};
    const Outcome outcome = run_trial(GetParam(), trial);
    EXPECT_GT(outcome.workspace_bytes, 0U) << "the blocks did not share out the depth";
    expect_accurate(GetParam(), trial, outcome);
    EXPECT_TRUE(run_trial(GetParam(), trial).c == outcome.c);
  }
}

INSTANTIATE_TEST_SUITE_P(Solver, Fitted, testing::Values("fitted"), SolverTest::name);

}  // namespace
}  // namespace tilefly::test
