// Host arrays on the GPU: tiles, transforms that the GPU cannot hold, and pinned memory.
#include <gmock/gmock.h>

#include <deque>
#include <random>
#include <thread>
#include <utility>

#include "api/arrays.hpp"
#include "cli/harness/generated_cases.hpp"
#include "cli/harness/trial.hpp"
#include "gpu/support.hpp"
#include "solvers/host/copy_channel.hpp"
#include "solvers/host/estimate.hpp"
#include "solvers/host/link.hpp"
#include "solvers/host/problem_tiler.hpp"

namespace tilefly::test {
namespace {

using harness::Case;
using testing::HasSubstr;
using testing::StartsWith;

/// Returns the plan's description.
std::string verify_staged(const Case& given, std::size_t max_device_bytes) {
  const Case problem =
      given.at(harness::Site::staged).with("max_device_bytes", std::to_string(max_device_bytes));
  SCOPED_TRACE(problem.text());
  const harness::OwnedPlan plan = harness::make_plan(problem.call());
  EXPECT_LE(tilefly_plan_workspace_bytes(plan.get()), max_device_bytes);
  const harness::Trial trial(given.call(), {.work = 2e6});
  EXPECT_EQ(trial.judge(problem.call(), *plan).fault, "");
  // The depth that the planner did not choose.
  const Case forced = problem.with("solver", "staging");
  for (const OfferReport& offer : harness::offers_for(forced.call())) {
    if (offer.solver != "staging" || offer.candidates.size() < 2) continue;
    EXPECT_EQ(
        trial.judge(forced.call(), *harness::make_plan(forced.call(), offer.candidates[1].variant)).fault,
        "");
  }
  return tilefly_plan_describe(plan.get());
}

std::string verify_staged(const std::string& text, std::size_t max_device_bytes) {
  return verify_staged(Case(text), max_device_bytes);
}

using Staging = OnGpu;
using LargeStaging = OnGpu;

TEST_F(Staging, BatchesGoInChunks) {
  for (const char* problem :
       {"fft c64 101x64 threads=3", "fft c64 101x64 threads=1 place=in", "rfft f32 77x128 place=in",
        "fft c64 3x37x64 in_strides=-64,200,1", "fft c64 3x37x64 in_strides=0,16,1"}) {
    EXPECT_THAT(verify_staged(problem, 32 << 10), HasSubstr("tiles"));
  }
  EXPECT_THAT(verify_staged("fft c64 5x64", 1024), HasSubstr("5 tiles, 1 at a time"));
}

TEST_F(Staging, ProductsGoInTiles) {
  std::mt19937 random(11);
  const auto pick = [&](const std::vector<std::string>& words) { return words[random() % words.size()]; };
  const auto side = [&] { return 40 + random() % 30; };
  for (int trial = 0; trial < 16; ++trial) {
    const std::string problem =
        format("gemm {} {}x{}x{} trans={}{} {} {} {} threads={}", pick({"f32", "c128"}), side(), side(),
               side(), pick({"n", "t", "c"}), pick({"n", "t"}), pick({"", "batch=2"}),
               pick({"", "alpha=2", "alpha=0"}), pick({"", "beta=1", "beta=-0.5"}), 1 + random() % 4);
    EXPECT_THAT(verify_staged(problem, std::size_t{8192} << random() % 2), HasSubstr("tiles"));
  }
  verify_staged("gemm f32 40x30x0 beta=2", 2048);
  verify_staged("gemm f32 9x9x9 batch=30 a_strides=0,1,9", 4096);
  verify_staged("gemm f16 33x31x70", 4096);
}

TEST_F(Staging, ATransformAlongSeveralAxesGoesAxisByAxis) {
  for (const char* problem :
       {"fft c64 64x64 axes=0,1", "rfft f32 64x128 axes=0,1 place=in", "irfft f32 64x128 axes=0,1"}) {
    EXPECT_THAT(verify_staged(problem, 16 << 10), HasSubstr("staged-by-axes"));
  }
}

TEST_F(Staging, ALongTransformGoesInFourSteps) {
  for (const char* problem : {"fft c64 4096", "ifft c64 2x4096 place=in", "fft c64 4096 centered=in,out",
                              "rfft f32 4096", "irfft f32 4096", "dct2 f32 4096", "fft c64 2039"}) {
    EXPECT_THAT(verify_staged(problem, 16 << 10), HasSubstr("staged-four-step"));
  }
  EXPECT_THAT(verify_staged("fft c128 35 centered=in,out", 1024), HasSubstr("staged-four-step"));
}

TEST_F(Staging, TilesInPlaceDoNotOverwriteInput) {
  EXPECT_THAT(verify_staged("fft c64 64x64 place=in out_strides=1,64", 16 << 10), HasSubstr("staged-"));
}

TEST_F(Staging, ALongSignalGoesInTilesWithHalos) {
  for (const char* problem :
       {"convolve f32 9001 filter=33 solver=sums",
        "correlate c64 2x3000 filter=2x20 mode=same fixed=no solver=sums",
        "convolve f32 1x7000 filter=3x9 mode=valid signal_strides=0,-2 solver=sums",
        "convolve f64 200x31 filter=6x3 axes=0,1 solver=sums", "convolve f32 9000 filter=100",
        "spectrogram f32 9000 frame=64 hop=24 padding=500", "stft f32 20000 frame=32 hop=75",
        "istft f32 4800 frame=64 hop=24 padding=32"}) {
    EXPECT_THAT(verify_staged(problem, 32 << 10), HasSubstr("tiles"));
  }
}

TEST_F(Staging, TilesAtTheEndsHoldWhatTheyReflect) {
  // The second mirrors more samples than a frame has, and the third more than the signal has.
  for (const char* sizes : {"9000 padding=32", "9000 padding=700 frames=450", "500 padding=1200"}) {
    EXPECT_THAT(verify_staged(format("stft c64 3x{} frame=64 hop=24 ends=reflect", sizes), 128 << 10),
                HasSubstr("tiles"));
  }
}

TEST_F(Staging, OnlyWhatIsStoredCrossesTheLink) {
  // As dense arrays of c64, not even one transform would fit beside its result.
  EXPECT_THAT(
      verify_staged(
          "fft c64 9x256 in_valid=30+30 in_storage=i8 in_strides=-61,1 out_valid=99 out_storage=f16", 2048),
      StartsWith("staging"));
}

TEST_F(Staging, APaddedTransformThatDoesNotFitIsPaddedOnTheHost) {
  EXPECT_THAT(verify_staged("fft c64 64x64 axes=0,1 in_valid=32,32", 16 << 10),
              HasSubstr("staged-separate-operands"));
}

TEST_F(Staging, EachTileOfABatchFindsItsFixedFilters) {
  EXPECT_THAT(verify_staged("convolve f32 7x11x200 filter=7x11x5 solver=sums", 32 << 10), HasSubstr("tiles"));
}

TEST_F(Staging, ACircularConvolutionThatDoesNotFitIsUnwrapped) {
  for (const char* problem : {"correlate f32 2x9001 filter=2x7 mode=circular",
                              "convolve c64 150x30 filter=3x2 axes=0,1 mode=circular fixed=no"}) {
    EXPECT_THAT(verify_staged(problem, 32 << 10), HasSubstr("staged-unwrapped"));
  }
}

/// Wisdom stores these, and passes over a line whose variant is no longer offered.
TEST_F(Staging, VariantsKeepTheirText) {
  for (const auto& [problem, variant] : std::vector<std::pair<std::string, std::string>>{
           {"fft c64 32768x4096", "32 tiles, 3 at a time"},
           {"gemm f64 8192x8192x8192", "16 tiles, 3 at a time"},
           {"gemm f32 6000x6000x6000 max_device_bytes=134217728", "128 tiles, 3 at a time"},
           {"convolve f32 40000000 filter=1001", "8 tiles, 3 at a time"},
           {"spectrogram f32 30000000 frame=400 hop=160", "8 tiles, 3 at a time"},
           {"istft f32 16000000 frame=1024 hop=256 padding=512", "8 tiles, 3 at a time"}}) {
    std::vector<std::string> variants;
    for (const OfferReport& offer : harness::offers_for(Case(problem).at(harness::Site::staged).call())) {
      for (const auto& candidate : offer.candidates) {
        if (offer.solver == "staging") variants.push_back(candidate.variant);
      }
    }
    EXPECT_THAT(variants, testing::Contains(variant)) << problem;
  }
}

TEST_F(LargeStaging, RandomProblemsFitAnyLimit) {
  std::size_t limit = 0;
  for (const Case& problem : harness::random_cases(on_standin() ? 30 : 100, 8, 20000, {})) {
    limit = limit % (64 << 10) + (16 << 10);
    verify_staged(problem, limit);
  }
}

TEST_F(LargeStaging, ManyThreadsMoveManyPieces) {
  if (on_standin()) GTEST_SKIP() << "the stand-in is too slow";
  for (const char* problem :
       {"fft c64 20011x1024", "rfft f64 37x512x512 axes=1,2 place=in", "gemm f64 3001x5003x2000 beta=1",
        "gemm f32 5000x3000x4000 trans=tn", "gemm c64 100x90x200000", "fft c64 16777216",
        "convolve f32 40000000 filter=1001", "spectrogram f32 30000000 frame=400 hop=160",
        "istft f32 16000000 frame=1024 hop=256 padding=512", "fft c128 200x200x200 axes=0,1,2"}) {
    verify_staged(problem, std::size_t{1} << 40);
    verify_staged(problem, 48 << 20);
  }
}

TEST(Tiling, TilesCoverTheirAxisAndShareAShapeOnlyInItsInterior) {
  std::mt19937 random(3);
  const auto up_to = [&](std::int64_t most) { return static_cast<std::int64_t>(random() % (most + 1)); };
  for (int trial = 0; trial < 2000; ++trial) {
    const std::int64_t length = 1 + up_to(30);
    const staging::Range interior{.begin = up_to(1) * up_to(length),
                                  .end = length - up_to(1) * up_to(length)};
    const staging::Tiling tiling{
        .axes = {{.length = length, .chunk = 1 + up_to(length), .interior = interior}}};
    std::int64_t reached = 0;
    for (std::int64_t index = 0; index < tiling.tile_count(); ++index) {
      const staging::Tile tile = tiling.tile(index);
      const staging::Range range = tile.ranges[0];
      const staging::Range first = tiling.shapes().at(tile.shape).ranges[0];
      ASSERT_EQ(range.begin, std::exchange(reached, range.end)) << trial;
      ASSERT_GT(range.length(), 0) << trial;
      ASSERT_EQ(range.length(), first.length()) << trial;
      ASSERT_TRUE(range.begin == first.begin || (first.begin >= interior.begin && range.end <= interior.end))
          << trial;
    }
    ASSERT_EQ(reached, length) << trial;
  }
}

TEST(Tiling, AnArrayThatStaysOnTheGpuOverlapsWithNothing) {
  constexpr std::int64_t length = 1 << 24;
  const Layout vector{.dimensions = {{.length = length, .stride = 1}}};
  const staging::TiledArray streamed{.whole = vector, .footprints = {staging::Footprint{}}};
  staging::Tiling tiling{
      .axes = {{.length = length, .chunk = length / 16}}, .arrays = {streamed, streamed}, .first_output = 1};
  const Target target{.place = Place::staged, .threads = 16};
  // The kernels take far longer than the copies, and still hide none of the resident array's.
  const double without = estimate(tiling, staging::full_depth, 1, target);
  tiling.arrays.push_back({.whole = vector, .footprints = {std::nullopt}});
  EXPECT_NEAR(estimate(tiling, staging::full_depth, 1, target) - without,
              staging::link_seconds(4.0 * length, 0, target.threads, nullptr), 1e-9);
}

TEST(Tiling, ALargeProductSendsEachFactorOnce) {
  const GemmProblem square{.input_type = DType::f64,
                           .output_type = DType::f64,
                           .m = 6000,
                           .n = 6000,
                           .k = 6000,
                           .a = {1, 6000},
                           .b = {1, 6000},
                           .c = {1, 6000}};
  for (const GemmProblem& problem : {square, transposed(square)}) {
    const staging::Tiling tiling = staging::ProblemTiler(problem).tiling();
    EXPECT_GE(tiling.tile_count(), 8);
    EXPECT_EQ(tiling.reuse_of(0) * tiling.reuse_of(1), tiling.tile_count());
    EXPECT_EQ(tiling.reuse_of(2), 1);
  }
}

TEST(Tiling, AProductThatDoesNotFitSendsLittleMoreThanItMust) {
  for (const std::int64_t side : {5000, 8192, 40000}) {
    const MatrixLayout dense{.row_stride = 1, .column_stride = side};
    staging::ProblemTiler tiler(
        GemmProblem{.m = side, .n = side, .k = side, .a = dense, .b = dense, .c = dense});
    const staging::Tiling& tiling = tiler.tiling();
    const double matrix_bytes = 4.0 * static_cast<double>(side * side);
    while (static_cast<double>(staging::ring_bytes(tiling, 3)) > matrix_bytes / 4)
      ASSERT_TRUE(tiler.shrink());
    // Square blocks that fill that room would send each factor about three times.
    for (const std::size_t factor : {0, 1}) {
      const std::int64_t uploads = tiling.tile_count() / tiling.reuse_of(factor);
      EXPECT_LE(static_cast<double>(uploads) * static_cast<double>(tiling.part_bytes(factor)),
                6 * matrix_bytes)
          << side;
    }
  }
}

/// Rows of ones, whose spectra are 64 and then zeros.
void expect_spectra_of_ones(float* values, std::int64_t rows, std::int64_t step = 1) {
  const tilefly_array array = view_of(values, TILEFLY_C64, {rows / step, 64}, {64 * step, 1});
  std::fill_n(values, rows * 128, 1.0F);
  EXPECT_OK(fft(array, array, TILEFLY_LAST_AXIS, on_gpu(16 << 10)));
  for (std::int64_t index = 0; index < rows * 128; ++index) {
    ASSERT_EQ(values[index], index / 128 % step != 0 ? 1 : index % 128 < 2 ? 64 : 0) << index;
  }
}

TEST_F(Staging, PinnedArraysNeedNoBuffer) {
  constexpr std::size_t bytes = std::size_t{40} * 128 * sizeof(float);
  const gpu::Buffer pinned = gpu::allocate_pinned(device(), bytes);
  EXPECT_TRUE(gpu::is_pinned(pinned.get() + 8, bytes - 8));
  EXPECT_FALSE(gpu::is_pinned(pinned.get(), std::size_t{1} << 30));
  EXPECT_FALSE(gpu::is_pinned(&bytes, sizeof bytes));
  expect_spectra_of_ones(reinterpret_cast<float*>(pinned.get()), 40);
  expect_spectra_of_ones(reinterpret_cast<float*>(pinned.get()), 40, 2);
}

TEST_F(Staging, PinnedMemoryIsCappedAndReused) {
  std::vector<float> values(std::size_t{40} * 128);
  {
    std::deque<staging::BorrowedChannel> channels;
    while (channels.size() * staging::channel_bytes <= staging::most_pinned_bytes)
      channels.emplace_back(device());
    expect_spectra_of_ones(values.data(), 40);
    EXPECT_EQ(staging::pinned_bytes(), staging::most_pinned_bytes);
  }
  const std::byte* const buffer = staging::BorrowedChannel(device()).buffer();
  EXPECT_TRUE(gpu::is_pinned(buffer, staging::channel_bytes));
  EXPECT_EQ(staging::BorrowedChannel(device()).buffer(), buffer);
}

TEST_F(Staging, ManyCallersShareTheChannels) {
  std::vector<std::jthread> callers(4);
  for (std::jthread& caller : callers) {
    caller = std::jthread([] {
      std::vector<float> values(std::size_t{40} * 128);
      for (int repeat = 0; repeat < 5; ++repeat) expect_spectra_of_ones(values.data(), 40);
    });
  }
}

}  // namespace
}  // namespace tilefly::test
