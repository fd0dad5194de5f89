// What the chunked solvers offer for signals too long to run, and what the planner makes of it.
#include <gtest/gtest.h>

#include <algorithm>
#include <string_view>

#include "api/solver_table.hpp"
#include "gpu/reference_gpus.hpp"
#include "planner/planner.hpp"
#include "problem/host_work.hpp"
#include "solvers/host/pipeline.hpp"

namespace tilefly::test {
namespace {

constexpr std::int64_t long_signal = std::int64_t{1} << 28;
constexpr std::int64_t vast_signal = std::int64_t{1} << 40;

Problem filtering(std::int64_t samples, std::int64_t taps) {
  return ConvolutionProblem{.axes = {{.length = samples + taps - 1,
                                      .signal_stride = 1,
                                      .filter_stride = 1,
                                      .out_stride = 1,
                                      .signal_length = samples,
                                      .taps = taps}}};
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

Candidate best_of(std::string_view solver, const Problem& problem, const Target& target) {
  const std::vector<Answer> answers = explain(solver_table(), {.problem = problem, .target = target});
  const auto index = std::ranges::find(answers, solver, [](const Answer& one) { return one.solver->name; });
  return answers.at(index - answers.begin()).offer.candidates.at(0);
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
    const staging::Tiling tiling(problem);
    EXPECT_GE(tiling.tile_count(), 8);
    EXPECT_LE(tiling.shape_count(), 3);
    EXPECT_LE(staging::ring_bytes(tiling, 3), 256 << 20);
    double sent = 0;
    for (std::int64_t tile = 0; tile < tiling.tile_count(); ++tile)
      sent += work_of(tiling.shape(tiling.tile(tile).shape)).bytes_read;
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
