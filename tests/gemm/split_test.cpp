// The split product's contract, entry by entry, on the inputs that strain it.
#include "gemm/matrices.hpp"
#include "gemm/planning.hpp"
#include "gpu/device.hpp"
#include "kernels/gemm/split_layout.cuh"
#include "standin/test_gpu.hpp"

namespace tilefly::test {
namespace {

class Split : public SolverTest {
 protected:
  /// One tile on the stand-in, and several waves of them on a GPU.
  static Trial product(DType type, const Entries& a, const Entries& b) {
    if (on_standin()) return {.type = type, .m = 60, .n = 50, .k = 320, .a = {a}, .b = {b}};
    return {.type = type, .m = 1600, .n = 1500, .k = 600, .a = {a}, .b = {b}};
  }

  static void expect_bound(const Entries& a, const Entries& b) {
    for (const DType type : {DType::f32, DType::c64}) expect_accurate(GetParam(), product(type, a, b));
  }

  /// The plan for c = a b, all dense and on the device, or why there is none.
  static std::string plan_for(std::int64_t m, std::int64_t n, std::int64_t k, const tilefly_options& options,
                              std::size_t* workspace_bytes = nullptr) {
    const auto matrix = [](std::int64_t rows, std::int64_t columns) {
      tilefly_array view = tilefly_matrix(nullptr, TILEFLY_F32, rows, columns);
      view.memory = TILEFLY_MEMORY_DEVICE;
      return view;
    };
    const tilefly_array a = matrix(m, k);
    const tilefly_array b = matrix(k, n);
    const tilefly_array c = matrix(m, n);
    tilefly_plan* plan = nullptr;
    if (tilefly_plan_gemm(&plan, nullptr, &a, &b, nullptr, &c, &options) != TILEFLY_OK)
      return tilefly_last_error();
    const std::string description = tilefly_plan_describe(plan);
    if (workspace_bytes != nullptr) *workspace_bytes = tilefly_plan_workspace_bytes(plan);
    tilefly_plan_destroy(plan);
    return description;
  }

  /// Checks the bound, and returns how many tiles were left to the plain way. Their flags follow the panels
  /// and the records. The trial has neither a batch nor partial sums.
  static std::int64_t tiles_handed_over(Trial trial) {
    trial.keeps_workspace = true;
    const Outcome outcome = run_trial(GetParam(), trial);
    expect_within(64 + static_cast<double>(trial.k) / 32, trial, outcome);
    const int side = kernels::panel_lines / parts_of(trial.type);
    const std::int64_t rows = kernels::tiles_over(trial.m, side);
    const std::int64_t columns = kernels::tiles_over(trial.n, side);
    const std::size_t each_panel =
        kernels::tiles_over(trial.k, kernels::step_depth) * kernels::SplitPanel::step_bytes +
        kernels::panel_lines * sizeof(kernels::LineRecord);
    std::int64_t count = 0;
    for (std::int64_t tile = 0; tile < rows * columns; ++tile) {
      const auto flag =
          outcome.in_workspace<unsigned>((rows + columns) * each_panel + tile * sizeof(unsigned));
      EXPECT_EQ(flag & ~0x10001U, 0U) << "a warpgroup has left no flag for tile " << tile;
      count += flag != 0 ? 1 : 0;
    }
    return count;
  }

  static bool has(const std::string& text, const char* word) { return text.find(word) != std::string::npos; }
};

TEST_P(Split, Gaussian) { expect_bound(gaussian(1), gaussian(2)); }
TEST_P(Split, SoftmaxTimesDense) { expect_bound(softmax(1), gaussian(2)); }
TEST_P(Split, DftTimesItself) { expect_bound(dft(320), dft(320)); }
TEST_P(Split, GramMatrixOfSound) { expect_bound(sound_frames(1), transposed(sound_frames(1))); }
TEST_P(Split, EntriesOfEveryMagnitude) { expect_bound(spread(1, 55), spread(2, 55)); }

TEST_P(Split, LinesOfEveryMagnitude) {
  const auto lines = [](std::uint64_t seed, std::int64_t lowest) -> Entries {
    return [=, draw = uniform(seed)](std::int64_t row, std::int64_t column) {
      return draw(row, column) * std::exp2(static_cast<double>(lowest + row * 7 % 150));
    };
  };
  expect_bound(lines(1, -149), transposed(lines(2, -35)));
}

// Only the sums of row 3 with columns 5 and 40 rest on the tiny entry, so they are recomputed one by one.
TEST_P(Split, AFewOutputsInDoubtAreRecomputedWithTheirFactors) {
  const Entries a = with_entry(uniform(1), 3, 17, {0x1.234567p-45, -0x1.765432p-47});
  const Entries b = [draw = uniform(2)](std::int64_t row, std::int64_t column) {
    return (column == 5 || column == 40) && row != 17 ? 0 : draw(row, column);
  };
  for (const DType type : {DType::f32, DType::c64}) {
    Trial trial = product(type, a, b);
    trial.a.conjugate = true;
    trial.c = {[](std::int64_t row, std::int64_t) { return row == 3 ? 0x1p-46 : 1; }};
    trial.alpha = 0.5;
    trial.beta = 2;
    expect_accurate(GetParam(), trial);
  }
}

// Left in the tensor cores, which round toward zero, such a sum would lose hundreds of roundings' worth.
TEST_P(Split, ALongPositiveSumIsNotBiased) {
  const Trial trial{.m = 8, .n = 8, .k = 4000, .a = {positive(1)}, .b = {positive(2)}};
  const Outcome outcome = run_trial(GetParam(), trial);
  for (std::int64_t index = 0; index < trial.m * trial.n; ++index) {
    double exact = 0;
    for (std::int64_t depth = 0; depth < trial.k; ++depth) {
      exact += outcome.a[index / trial.n * trial.k + depth].real() *
               outcome.b[depth * trial.n + index % trial.n].real();
    }
    EXPECT_NEAR(outcome.c[index].real(), exact, 12 * 0x1p-24 * exact);
  }
}

TEST_P(Split, TheLargestEntryMayBeAnywhereInALongLine) {
  constexpr std::int64_t k = 8900;
  const Entries a = [draw = uniform(1)](std::int64_t row, std::int64_t column) {
    return draw(row, column) * (column == k - 1 - row * 587 ? 1e4 : 1);
  };
  expect_accurate(GetParam(), {.m = 16, .n = 2, .k = k, .a = {.entries = a, .order = Order::columns}});
  expect_accurate(GetParam(), {.type = DType::c64, .m = 16, .n = 2, .k = on_standin() ? 1100 : k, .a = {a}});
}

TEST_P(Split, IntegersAreExactWhileTheirTermsAddUpToUnder2To23) {
  for (const auto& [left, right] : {std::pair(100.0, 100.0), std::pair(20000.0, 1.0)}) {
    const Trial trial{.m = 30, .n = 40, .k = 256, .a = {integers(1, left)}, .b = {integers(2, right)}};
    expect_exactly(GetParam(), trial, [&](std::int64_t row, std::int64_t column) {
      double sum = 0;
      for (std::int64_t depth = 0; depth < trial.k; ++depth) {
        sum += trial.a.entries(row, depth).real() * trial.b.entries(depth, column).real();
      }
      return sum;
    });
  }
}

TEST_P(Split, IntegersOf24BitsAgainstSmallOnesAreExact) {
  const Entries huge = [draw = integers(1, 4e6)](std::int64_t row, std::int64_t column) {
    return column == 0 ? draw(row, column) + 12.5e6 : (column == 1 ? 2.0 : 0.0);
  };
  const Entries ones = [](std::int64_t, std::int64_t column) { return column < 2 ? 1.0 : 0.0; };
  for (const Trial& trial :
       {product(DType::f32, huge, transposed(ones)), product(DType::c64, ones, transposed(huge))})
    expect_within(0, trial, run_trial(GetParam(), trial));
}

TEST_P(Split, AOneHotMatrixSelectsExactly) {
  for (const DType type : {DType::f32, DType::c64}) {
    Trial trial = product(type, spread(1, 70), {});
    trial.b.entries = one_hot(trial.k);
    if (is_complex(type)) {
      trial.a.entries = transposed(one_hot(trial.k));
      trial.b.entries = times(spread(1, 130), 0x1p-10);
    }
    expect_within(0, trial, run_trial(GetParam(), trial));
  }
}

// So few outputs are recomputed one by one.
TEST_P(Split, ASingleOneHotColumnSelectsExactly) {
  const Trial trial{.m = 7, .n = 1, .k = 256, .a = {full_precision(1)}, .b = {one_hot(256)}};
  EXPECT_EQ(tiles_handed_over(trial), 0);
  expect_within(0, trial, run_trial(GetParam(), trial));
}

TEST_P(Split, DataThatIsMerelyLargeStaysOnTheFastPath) {
  EXPECT_EQ(tiles_handed_over(product(DType::f32, times(uniform(1), 1e15), times(uniform(2), 1e18))), 0);
  EXPECT_EQ(tiles_handed_over(product(DType::c64, times(uniform(1), 1e30), uniform(2))), 0);
}

TEST_P(Split, SixteenBitSamplesTimesAFilterStayOnTheFastPath) {
  EXPECT_EQ(tiles_handed_over(product(DType::f32, integers(1, 32767), gaussian(2))), 0);
}

// Each line has one loud sample, and no two of those meet, so that plain arithmetic is exact.
TEST_P(Split, SixteenBitSamplesWithSmallSumsAreExact) {
  const auto samples = [](std::uint64_t seed, std::int64_t loud_at) -> Entries {
    return [=, faint = integers(seed, 100), loud = integers(seed, 14000)](std::int64_t row,
                                                                          std::int64_t column) {
      return column == loud_at ? loud(row, column) + 18000.0 : faint(row, column);
    };
  };
  const Trial trial = product(DType::f32, samples(1, 5), transposed(samples(2, 200)));
  expect_within(0, trial, run_trial(GetParam(), trial));
  expect_bound(integers(1, 32767), transposed(integers(1, 32767)));
}

TEST_P(Split, AFewNanAndInfStayOnTheFastPath) {
  const Entries a = with_entry(with_entry(integers(1, 9), 3, 17, NAN), 40, 300, INFINITY);
  const Entries b = with_entry(with_entry(integers(2, 9), 17, 8, -INFINITY), 100, 8, INFINITY);
  EXPECT_EQ(tiles_handed_over(product(DType::f32, a, b)), 0);
}

// Scaled and packed, the tiny entry is 0, which would make a NaN.
TEST_P(Split, InfTimesATinyEntryIsInf) {
  const Entries a = with_entry(uniform(1), 3, 17, INFINITY);
  const Entries b = with_entry(with_entry(uniform(2), 17, 5, -0x1p-100), 17, 6, 0x1p-149);
  expect_accurate(GetParam(), {.m = 20, .n = 30, .k = 256, .a = {a}, .b = {b}});
  expect_accurate(GetParam(), {.m = 30, .n = 20, .k = 256, .a = {transposed(b)}, .b = {transposed(a)}});
}

// Hopper's blocks work in pairs, so the third tile has no partner. A tile that both kernels stored would get
// beta twice.
TEST_P(Split, OneOfThreeTilesIsHandedOverWithItsFactors) {
  for (const DType type : {DType::f32, DType::c64}) {
    const std::int64_t side = is_complex(type) ? 64 : 128;
    const std::int64_t special = is_complex(type) ? 2 * side + 1 : side + 1;
    const Entries a = [=, dense = uniform(1)](std::int64_t row, std::int64_t column) {
      return row / 2 == special / 2 && column != 7 ? 0 : dense(row, column);
    };
    EXPECT_EQ(tiles_handed_over({.type = type,
                                 .m = 2 * side + 9,
                                 .n = 40,
                                 .k = 256,
                                 .a = {a},
                                 .c = {uniform(3)},
                                 .alpha = -2,
                                 .beta = 3}),
              1);
  }
}

// Within each partial sum, the short last one included, some columns are one-hot and the others are zeros.
TEST_P(Split, PartialSumsAreHandedOverToo) {
  const std::int64_t k = 700;
  const Entries b = [=](std::int64_t row, std::int64_t column) { return row == k - 1 - 23 * column ? 1 : 0; };
  Trial trial{.m = 20, .n = 30, .k = k, .a = {full_precision(1)}, .b = {b}};
  const std::string solver = with_partial_sums(GetParam(), trial);
  expect_within(0, trial, run_trial(solver, trial));
  trial.c = {uniform(3)};
  trial.alpha = -2;
  trial.beta = 3;
  expect_within(2, trial, run_trial(solver, trial));
}

TEST_P(Split, ImaginaryPartsFarBelowTheRealOnesKeepTheirPrecision) {
  const Trial trial{
      .type = DType::c64, .m = 2, .n = 2, .k = 256, .a = {constant({1.5, 0x1.8p-80})}, .b = {constant(0.5)}};
  expect_exactly(GetParam(), trial, constant({192, 0x1.8p-73}));
}

TEST_P(Split, RunsGiveTheSameBits) {
  const Trial trial = product(DType::f32, softmax(1), gaussian(2));
  EXPECT_TRUE(run_trial(GetParam(), trial).c == run_trial(GetParam(), trial).c);
}

TEST_P(Split, PartsUnderAWorkspaceLimitGiveTheSameBits) {
  Trial trial{.m = 130, .n = 260, .k = 256, .c = {uniform(3)}, .beta = 1, .batch = {2}};
  const Outcome whole = run_trial(GetParam(), trial);
  expect_accurate(GetParam(), trial, whole);
  trial.max_device_bytes = 400 << 10;
  EXPECT_TRUE(run_trial(GetParam(), trial).c == whole.c);
}

// The last of the partial sums is shorter than the others, and alone meets an infinity.
TEST_P(Split, FewTilesShareOutALongDepth) {
  EXPECT_PRED2(has, plan_for(20, 30, 2000, forcing(GetParam())), "partial sums");
  for (const DType type : {DType::f32, DType::c64}) {
    expect_accurate(GetParam(), {.type = type,
                                 .m = 20,
                                 .n = 30,
                                 .k = 2000,
                                 .a = {with_entry(uniform(1), 4, 1999, INFINITY)},
                                 .c = {uniform(3)},
                                 .alpha = -2,
                                 .beta = 0.5});
  }
}

// Only the helpers' pieces, or only the owner's steps, meet the infinity and the one-hot entries.
TEST_P(Split, StreamKAddsUpThePiecesOfATile) {
  for (const DType type : {DType::f32, DType::c64}) {
    const std::int64_t odd_depth = is_complex(type) ? 0 : 1099;
    Trial trial{.type = type,
                .m = 20,
                .n = 30,
                .k = 1100,
                .a = {with_entry(uniform(1), 4, odd_depth, INFINITY)},
                .c = {uniform(3)},
                .alpha = -2,
                .beta = 0.5,
                .batch = {2},
                .keeps_workspace = true};
    const std::string solver = with_stream_k(GetParam(), problem_of(trial));
    expect_within(64 + 1100.0 / 32, trial, run_trial(solver, trial));
    trial = {.type = type,
             .m = 20,
             .n = 30,
             .k = 1100,
             .a = {full_precision(1)},
             .b = {one_hot(1100)},
             .batch = {2}};
    expect_within(0, trial, run_trial(solver, trial));
  }
}

// With a last wave that is over half full, each helper takes two pieces. A lone tile may have several.
TEST_P(Split, StreamKFollowsWholeWaves) {
  const std::int64_t wave = gpu::current_device().properties().multiprocessors;
  if (on_standin() && GetParam() != "split") GTEST_SKIP() << "the forms share this code";
  for (const auto& [tiles, k] :
       {std::pair(wave + 1, 640), std::pair((on_standin() ? 0 : wave) + wave / 2 + 1, 1088)}) {
    const Trial trial{.m = 3, .n = 2, .k = on_standin() ? k : 4000, .batch = {tiles}};
    const std::string solver = with_stream_k(GetParam(), problem_of(trial));
    const Outcome outcome = run_trial(solver, trial);
    expect_within(64 + static_cast<double>(trial.k) / 32, trial, outcome);
    EXPECT_TRUE(on_standin() || run_trial(solver, trial).c == outcome.c);
  }
}

// The limit has room for one tile, and for half of the depth.
TEST_P(Split, TablesAreCutIntoParts) {
  Trial trial{.m = 130, .n = 131, .k = 520, .c = {uniform(3)}, .beta = 1, .batch = {2}};
  trial.a.table = trial.b.table = trial.c.table = true;
  trial.max_device_bytes = 400 << 10;
  expect_accurate(GetParam(), trial);
}

TEST_P(Split, Batches) {
  expect_accurate(GetParam(),
                  {.m = 130, .n = 9, .k = 300, .b = {.entries = uniform(2), .shared = true}, .batch = {3}});
  expect_accurate(GetParam(),
                  {.type = DType::c64, .m = 9, .n = 70, .k = 260, .batch = {on_standin() ? 2 : 300}});
}

// Each block goes through the ring many times, and one tile on its way is computed plainly.
TEST_P(Split, MoreTilesThanMultiprocessors) {
  expect_accurate(GetParam(),
                  {.m = 140 * 128, .n = 1, .k = 256, .a = {with_entry(uniform(1), 200, 0, INFINITY)}});
}

TEST_P(Split, TheWorkspaceIsAboutBothOperandsOrTheLimit) {
  tilefly_options options = forcing(GetParam());
  std::size_t bytes = 0;
  plan_for(4096, 2048, 1024, options, &bytes);
  EXPECT_NEAR(static_cast<double>(bytes), (4096 + 2048) * 1024 * 4, 1 << 16);
  options.max_device_bytes = 3 << 20;
  plan_for(4096, 2048, 1024, options, &bytes);
  EXPECT_LE(bytes, options.max_device_bytes);
  options.max_device_bytes = 1 << 16;
  EXPECT_PRED2(has, plan_for(4096, 2048, 1024, options), "smallest part needs");
}

TEST_P(Split, ItIsTheDefaultOnlyWhereItIsAllowedAndWins) {
  tilefly_options options{};
  EXPECT_PRED2(has, plan_for(2048, 2048, 2048, options), "split");
  EXPECT_FALSE(has(plan_for(4096, 4096, 255, options), "split"));
  EXPECT_FALSE(has(plan_for(8, 8, 1 << 20, options), "split"));
  EXPECT_FALSE(has(plan_for(1 << 16, 1, 1024, options), "split"));
  options.accuracy = TILEFLY_ACCURACY_IEEE;
  EXPECT_FALSE(has(plan_for(2048, 2048, 2048, options), "split"));
}

INSTANTIATE_TEST_SUITE_P(Solver, Split, testing::Values("split", "split-mma"), SolverTest::name);

}  // namespace
}  // namespace tilefly::test
