// What the solvers offer for signals too long to run, and what the planner makes of it.
#include <gtest/gtest.h>

#include <cmath>

#include <algorithm>
#include <string_view>

#include "api/solver_table.hpp"
#include "gpu/reference_gpus.hpp"
#include "planner/planner.hpp"
#include "problem/host_work.hpp"
#include "solvers/host/estimate.hpp"
#include "solvers/host/problem_tiler.hpp"

namespace tilefly::test {
namespace {

constexpr std::int64_t long_signal = std::int64_t{1} << 28;
constexpr std::int64_t vast_signal = std::int64_t{1} << 40;

Problem filtering(std::int64_t samples, std::int64_t taps, bool is_fixed = false) {
  return ConvolutionProblem{.axes = {{.length = samples + taps - 1,
                                      .signal_stride = 1,
                                      .filter_stride = 1,
                                      .out_stride = 1,
                                      .signal_length = samples,
                                      .taps = taps}},
                            .fixed_filter = is_fixed};
}

Problem framing(std::int64_t samples, bool inverse) {
  return StftProblem{.inverse = inverse,
                     .window = Window(std::vector(400, 0.5)),
                     .length = 512,
                     .hop = 160,
                     .padding = 200,
                     .samples = samples,
                     .sample_stride = 1,
                     .frames = samples / 160 + 1,
                     .frame_stride = 257,
                     .bin_stride = 1};
}

std::vector<Candidate> candidates_of(std::string_view solver, const Problem& problem, const Target& target) {
  const std::vector<Answer> answers = explain(solver_table(), {.problem = problem, .target = target});
  const auto index = std::ranges::find(answers, solver, [](const Answer& one) { return one.solver->name; });
  return answers.at(index - answers.begin()).offer.candidates;
}

Candidate best_of(std::string_view solver, const Problem& problem, const Target& target) {
  return candidates_of(solver, problem, target).at(0);
}

TEST(Offers, WorkspaceDoesNotGrowWithTheSignal) {
  const gpu::Device device(0, gpu::reference_gpu(90));
  const Target cpu{.threads = 4};
  const Target gpu{.place = Place::gpu, .device = &device};
  const auto expect_same = [&](std::string_view on_cpu, std::string_view on_gpu, const auto& problem_of) {
    for (const auto& [solver, target] : {std::pair(on_cpu, cpu), std::pair(on_gpu, gpu)}) {
      const std::size_t bytes = best_of(solver, problem_of(long_signal), target).workspace_bytes;
      EXPECT_EQ(best_of(solver, problem_of(vast_signal), target).workspace_bytes, bytes) << solver;
      EXPECT_LE(bytes, target.device != nullptr ? 34 << 20 : 4 << 20) << solver;
    }
  };
  expect_same("cpu-sums", "sums", [](std::int64_t samples) { return filtering(samples, 9); });
  expect_same("cpu-segments", "segments", [](std::int64_t samples) { return filtering(samples, 300); });
  expect_same("cpu-frames", "gathered-frames", [](std::int64_t samples) { return framing(samples, false); });
  expect_same("cpu-overlap-add", "overlap-add", [](std::int64_t samples) { return framing(samples, true); });
}

TEST(Offers, FusedWorkspaceIsBoundedWhateverTheSignal) {
  const gpu::Device device(0, gpu::reference_gpu(90));
  const Target gpu{.place = Place::gpu, .device = &device};
  constexpr std::size_t for_outliers = (std::size_t{23} << 20) / 10;  // The manual's 2.3 MiB.
  for (const std::int64_t samples : {long_signal, long_signal << 6}) {
    EXPECT_LE(best_of("overlap-save", filtering(samples, 513, true), gpu).workspace_bytes, for_outliers);
    EXPECT_LE(best_of("overlap-save", filtering(samples, 100000, true), gpu).workspace_bytes, 256U << 20);
    EXPECT_EQ(best_of("frames", framing(samples, false), gpu).workspace_bytes, 0U);
  }
}

TEST(Offers, AVolumeThatFillsTheGpuIsNotTakenWhole) {
  const gpu::Device device(0, gpu::reference_gpu(90));
  const Target gpu{.place = Place::gpu, .device = &device};
  for (const std::int64_t side : {1600, 2048}) {
    ConvolutionProblem problem{.fixed_filter = true};
    for (const int power : {2, 1, 0}) {
      const auto stride = static_cast<std::int64_t>(std::pow(side, power));
      problem.axes.push_back({.length = side,
                              .signal_stride = stride,
                              .filter_stride = 1000 * power + 1,
                              .out_stride = stride,
                              .signal_length = side,
                              .taps = 31,
                              .offset = 15});
    }
    const Candidate cut = best_of("overlap-save", problem, gpu);
    EXPECT_LT(cut.workspace_bytes, device.properties().memory_bytes / 8);
    EXPECT_EQ(FreePlanner(solver_table(), Effort::estimate).choose(problem, gpu).value().solver,
              "overlap-save");
  }
}

/// Frames of one sample make the tiles with the most frames.
TEST(Offers, ATileOfFramesSpansNoMoreThanTheKernelCounts) {
  const gpu::Device device(0, gpu::reference_gpu(90));
  std::int64_t widest = 0;
  for (std::int64_t hop = 1 << 13; hop <= 1 << 17; hop *= 2) {
    for (std::int64_t frames = 1 << 16; frames <= 1 << 28; frames *= 2) {
      const StftProblem problem{.spectrum = Spectrum::power,
                                .window = Window({1.0}),
                                .hop = hop,
                                .padding = 1,
                                .samples = frames * hop,
                                .sample_stride = 1,
                                .frames = frames,
                                .frame_stride = 1};
      for (const Candidate& one :
           candidates_of("frames", problem, {.place = Place::gpu, .device = &device})) {
        const std::int64_t in_tile = std::stoll(one.variant.substr(one.variant.find(" by ") + 4));
        widest = std::max(widest, in_tile * hop);
      }
    }
  }
  EXPECT_GT(widest, 0);
  EXPECT_LE(widest, 1 << 30);
}

TEST(Offers, SumsWinOnlyForShortFilters) {
  const auto sums_win = [](std::int64_t taps) {
    const Problem problem = filtering(long_signal, taps);
    return best_of("cpu-sums", problem, {}).seconds < best_of("cpu-segments", problem, {}).seconds;
  };
  EXPECT_TRUE(sums_win(7));
  EXPECT_FALSE(sums_win(200));
}

TEST(Offers, ALongSignalIsStagedInThreeShapesAndSendsLittleTwice) {
  for (const Problem& problem :
       {filtering(long_signal, 5000), framing(long_signal, false), framing(long_signal, true)}) {
    const staging::ProblemTiler tiler(problem);
    const staging::Tiling& tiling = tiler.tiling();
    EXPECT_GE(tiling.tile_count(), 8);
    EXPECT_LE(tiling.shapes().size(), 3);
    EXPECT_LE(staging::ring_bytes(tiling, 3), 256 << 20);
    double sent = 0;
    for (std::int64_t tile = 0; tile < tiling.tile_count(); ++tile)
      sent += work_of(tiler.problem_of(tiling.tile(tile))).bytes_read;
    EXPECT_LE(sent, 1.01 * work_of(problem).bytes_read);
  }
}

TEST(Offers, ALongFilterIsWeighedByItsTransforms) {
  const auto each_sample = [](std::int64_t taps) {
    return work_of(filtering(long_signal, taps)).operations / long_signal;
  };
  EXPECT_NEAR(each_sample(3), 6, 0.1);
  EXPECT_GT(each_sample(100000), each_sample(100));
  EXPECT_LT(each_sample(100000), 200);
}

}  // namespace
}  // namespace tilefly::test
