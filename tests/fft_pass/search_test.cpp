// What the search offers, checked without compiling any of it.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "api/operations/operations.hpp"
#include "api/solver_table.hpp"
#include "base/checked.hpp"
#include "cli/harness/generated_cases.hpp"
#include "gpu/reference_gpus.hpp"
#include "kernels/fft/stage_shape.cuh"
#include "planner/planner.hpp"
#include "problem/text_call.hpp"
#include "solvers/fft/pass/instance.hpp"
#include "solvers/fft/pass/launch.hpp"
#include "solvers/fft/pass/search.hpp"
#include "solvers/gpu_cost.hpp"

namespace tilefly::pass {
namespace {

using kernels::Join;

FftProblem problem_of(const std::string& text) {
  const Call call = parse_call(text);
  return canonical(std::get<FftProblem>(api::problem_of(call).value()));
}

std::vector<Design> all_designs(const FftProblem& problem, const gpu::DeviceProperties& device) {
  std::vector<Design> all;
  const auto add = [&](const std::vector<Design>& more) { all.insert(all.end(), more.begin(), more.end()); };
  for (const PassSplit& split : one_pass_splits(problem)) add(single_designs(split.passes.front(), device));
  if (problem.axes.empty()) return all;
  for (const PassSplit& split : separate_splits(problem)) {
    for (const PassTask& task : split.passes) add(single_designs(task, device));
  }
  for (const Intermediate middle : {Intermediate::output, Intermediate::workspace}) {
    for (const PassSplit& split : joined_splits(problem, middle)) add(through_l2_designs(split, device));
  }
  if (!device.has_clusters) return all;
  for (const PassSplit& split : joined_splits(problem, Intermediate::workspace, Join::cluster))
    add(cluster_designs(split, gpu::Device(0, device)));
  return all;
}

void expect_runnable(const Design& design, const gpu::DeviceProperties& device) {
  SCOPED_TRACE(describe(design));
  EXPECT_TRUE(design.threads >= 32 && design.threads <= 1024 && design.threads % 32 == 0);
  EXPECT_LE(design.threads * design.resident_blocks, device.threads_per_multiprocessor);
  EXPECT_TRUE(std::isfinite(design.seconds) && design.seconds > 0);
  EXPECT_LE(workspace_bytes(design), std::size_t{32} << 20);
  for (const auto& pass : design.passes) {
    EXPECT_LE(pass->work.shared_bytes, shared_bytes_each(design.resident_blocks, device));
  }
  if (design.join == Join::cluster) {
    const StageWork& stage = design.passes.front()->work.stages.back();
    const int rounds = divide_up(stage.butterflies, design.threads);
    EXPECT_EQ(kernels::held_rounds(stage.overwrites, rounds, stage.value_bytes), rounds);
  }
  if (design.join == Join::through_l2) {
    // A block may wait only for blocks with lower tickets.
    const auto [chunks, lag, slots] = design.schedule;
    EXPECT_GE(lag, chunks);
    if (ring_pitch(design) > 0 && slots < item_count(design)) {
      EXPECT_GE(slots * chunks, (std::ssize(design.passes) - 1) * lag + chunks);
    }
  }
}

/// What an H100 would be given, by one solver if that is named.
Choice choice_for(const std::string& text, std::string_view solver = {}) {
  static const gpu::Device device(gpu::Device::offline, gpu::reference_gpu(90));
  return FreePlanner(solver_table(), Effort::estimate)
      .choose(problem_of(text), {.place = Place::gpu, .device = &device}, solver)
      .value();
}

TEST(Search, EveryDesignCanRun) {
  std::vector<std::string> problems{"rfft f32 8192x16384", "hfft f64 225x2x1 axes=2",
                                    "fft c64 9x1x1 axes=1,2"};
  const harness::CaseChoices transforms{.operations = {"fft", "rfft", "irfft", "r2r"}};
  for (const std::int64_t most_elements : {1000, 100'000'000}) {
    for (const harness::Case& one : harness::random_cases(150, 5, most_elements, transforms)) {
      problems.push_back(one.text());
    }
  }
  std::size_t count = 0;
  for (const std::string& text : problems) {
    SCOPED_TRACE(text);
    for (const gpu::DeviceProperties* device : {&gpu::reference_gpu(90), &gpu::reference_gpu(75)}) {
      const std::vector<Design> designs = all_designs(problem_of(text), *device);
      for (const Design& design : designs) expect_runnable(design, *device);
      count += designs.size();
    }
  }
  EXPECT_GT(count, problems.size());
}

TEST(Search, PaddingStaysWithinTheBlocksShare) {
  for (const char* const text :
       {"fft c64 999x20000", "rfft f32 999x48000", "fft c128 999x24x24x24 axes=1,2,3"}) {
    for (const Design& design : all_designs(problem_of(text), gpu::reference_gpu(90))) {
      EXPECT_LE(constants_of(design, gpu::reference_gpu(90)).block.shared_bytes,
                shared_bytes_each(design.resident_blocks, gpu::reference_gpu(90)))
          << text << ": " << describe(design);
    }
  }
}

/// So they go to cuFFT only where it is at the floor too, and spares a compilation.
TEST(Search, ShortLengthsHaveAKernelOfOursNearTheFloor) {
  for (const char* const kind : {"fft c64", "fft c128", "rfft f32", "rfft f64"}) {
    for (const int length : {8, 60, 128, 360, 512, 625, 1000, 1024, 1536, 2000, 3072, 4096}) {
      const std::string text = format("{} {}x{}", kind, (1 << 26) / length, length);
      const double floor = trip_seconds(gpu::Device(0, gpu::reference_gpu(90)), problem_of(text));
      EXPECT_LT(choice_for(text, "pass").seconds, 1.15 * floor) << text;
      EXPECT_LT(choice_for(text).seconds, 1.15 * floor) << text;
    }
  }
}

TEST(Search, ShortPowersOfTwoNeedNeitherCufftNorTheCompiler) {
  for (const char* const kind : {"fft c64", "fft c128"}) {
    for (const int length : {128, 512, 1024, 4096}) {
      const std::string text = format("{} {}x{}", kind, (1 << 26) / length, length);
      EXPECT_EQ(choice_for(text).solver, "built-in-pass") << text;
    }
  }
}

TEST(Search, OneKernelServesEveryBatchSize) {
  const auto shape_for = [](const char* text) {
    const Design design = single_designs(whole_task(problem_of(text)).value(), gpu::reference_gpu(90)).at(0);
    return kernel_instance(constants_of(design, gpu::reference_gpu(90)).shape, DType::f32,
                           design.resident_blocks)
        .text;
  };
  EXPECT_EQ(shape_for("fft c64 200000x360"), shape_for("fft c64 200001x360"));
}

}  // namespace
}  // namespace tilefly::pass
