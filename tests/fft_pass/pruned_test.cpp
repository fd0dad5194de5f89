// Padded and cropped transforms: that they are right in every order of their axes, and that they spend
// nothing on lines which are all zeros or are not kept.
#include <gmock/gmock.h>

#include <algorithm>
#include <atomic>

#include "api/generated/call.hpp"
#include "api/solver_table.hpp"
#include "cli/harness/verifier.hpp"
#include "fft_pass/wanted.hpp"
#include "gpu/reference_gpus.hpp"
#include "gpu/support.hpp"
#include "problem/layout.hpp"
#include "solvers/fft/axis_orders.hpp"
#include "solvers/fft/pass/search.hpp"

namespace tilefly::test {
namespace {

using harness::Case;
using harness::Site;
using testing::ElementsAre;
using Pruned = harness::Variants;
using LargePruned = harness::Variants;

std::vector<Case> cases_of(std::initializer_list<const char*> texts) { return {texts.begin(), texts.end()}; }

std::vector<Case> every_kind() {
  return cases_of({"fft c128 2x12x10x8 axes=1,2,3 in_valid=5,3+2,2+2",
                   "ifft c64 2x12x10x8 axes=1,2,3 out_valid=3+3,4,2+1 norm=ortho",
                   "fft c64 12x3x10 axes=0,2 in_valid=12,3 out_valid=2+2,10 centered=in,out",
                   "fft c64 6x5x4 axes=0,1,2 in_valid=6,5,1 in_strides=-7,0,1",
                   "fft c64 9x37 axes=0,1 in_valid=1,10+9 out_valid=4,1 in_function=ramp out_function=ramp",
                   "rfft f32 2x8x6x14 axes=1,2,3 in_valid=2+2,3,7 in_storage=i16",
                   "rfft f64 8x6x15 axes=0,1,2 out_valid=2+1,2+2,4 out_storage=bf16",
                   "irfft f64 2x8x6x14 axes=1,2,3 in_valid=2+2,2+1,3",
                   "irfft f32 9x10 axes=1,0 in_valid=3+3,2 out_valid=4,5+1",
                   "dct2 f64 10x12 axes=0,1 in_valid=4,5+1 out_valid=7,3 norm=ortho",
                   "dst1 f32 7x9 axes=0,1 in_valid=2+1,4",
                   "dct4 f32 8x9 axes=0,1 in_valid=5+2,4 out_valid=7,2+2"});
}

void expect_all_pass(const std::vector<Case>& cases, Site site, const std::string& solver,
                     std::size_t candidates) {
  const harness::Tally tally = verify(
      cases, {.sites = {site}, .solvers = {solver}, .candidates = candidates, .sampling = {.work = 1e6}});
  EXPECT_EQ(tally.failed, 0);
  EXPECT_GE(tally.passed, std::ssize(cases));
}

FftProblem problem_of(const std::string& text) {
  const gpu::Device device(gpu::Device::offline, gpu::reference_gpu(90), nullptr);
  return canonical(std::get<FftProblem>(api::GeneratedCall(text).request_on(device).problem));
}

TEST(CpuPruned, IsRightInEveryOrder) { expect_all_pass(every_kind(), Site::cpu, "cpu-pruned", 6); }

TEST(CpuPruned, IsRightInBlocks) {
  expect_all_pass(
      cases_of({"fft c64 101x512 in_valid=100+50 out_storage=f16 threads=3",
                "rfft f32 600x203 axes=0 in_storage=i8 out_valid=40 threads=2",
                "irfft f64 5x100x120 axes=1,2 in_valid=9+8,20 out_strides=-12000,120,1 threads=8"}),
      Site::cpu, "cpu-blocks", 1);
}

std::atomic<std::int64_t> transformed_lines;

/// The CPU's engine, whose runs count their lines.
Offer offer_counted(const FftProblem& problem, const Target& target, Planner& planner) {
  std::int64_t lines = 0;
  for (const Axis& axis : problem.axes)
    lines += element_count(problem.loops) * element_count(problem.axes) / axis.length;
  Offer offer =
      (*std::ranges::find(solver_table(), "cpu-fft", &Solver::name))->offer(problem, target, planner);
  for (Candidate& candidate : offer.candidates) {
    candidate.build = [lines] {
      return Plan{.run = [lines](const Run& /*run*/) { transformed_lines += lines; }};
    };
  }
  return offer;
}

/// In the plan that the estimates choose.
std::int64_t lines_on_cpu(const std::string& text) {
  const Solver counted = make_solver<FftProblem, offer_counted>("cpu-fft", Place::cpu);
  std::vector<const Solver*> solvers(solver_table().begin(), solver_table().end());
  *std::ranges::find(solvers, "cpu-fft", &Solver::name) = &counted;
  const FftProblem problem = problem_of(text);
  const PlanPointer plan = decide(solvers, {.problem = problem}).plan;
  const harness::Memory in(extent_of(layouts_of(problem).front()).bytes(), TILEFLY_MEMORY_HOST);
  const harness::Memory out(extent_of(layouts_of(problem).back()).bytes(), TILEFLY_MEMORY_HOST);
  const harness::Memory workspace(plan->workspace_bytes, TILEFLY_MEMORY_HOST);
  transformed_lines = 0;
  plan->run(tilefly::Run{.workspace = workspace.data()}.on({in.data(), out.data()}));
  return transformed_lines;
}

TEST(CpuPruned, TransformsOnlyTheLinesThatMatter) {
  constexpr int lines = 2 * (48 * 48 + 48 * 96 + 96 * 96);
  EXPECT_EQ(lines_on_cpu("fft c128 2x96x96x96 axes=1,2,3 in_valid=48,48,48"), lines);
  EXPECT_EQ(lines_on_cpu("ifft c128 2x96x96x96 axes=1,2,3 out_valid=24+24,24+24,24+24"), lines);
  EXPECT_EQ(lines_on_cpu("fft c64 512x512 axes=0,1 in_valid=512,16"), 16 + 512);
  EXPECT_EQ(lines_on_cpu("fft c64 512x512 axes=0,1 in_valid=16,512"), 16 + 512);
}

TEST(PrunedPasses, AxesThatCropGoFirstAndThoseThatPadLast) {
  EXPECT_THAT(axis_orders(problem_of("fft c64 8x8x8 axes=0,1,2")), ElementsAre(AxisOrder{2, 1, 0}));
  EXPECT_THAT(axis_orders(problem_of("fft c64 8x8x8 axes=0,1,2 in_valid=8,8,2 out_valid=8,2,8")),
              ElementsAre(AxisOrder{2, 1, 0}, AxisOrder{1, 0, 2}));
  EXPECT_THAT(axis_orders(problem_of("rfft f32 8x8x8 axes=0,1,2 in_valid=4,4,1")),
              ElementsAre(AxisOrder{2, 1, 0}, AxisOrder{2, 0, 1}));
  EXPECT_THAT(axis_orders(problem_of("irfft f32 8x8x8 axes=0,1,2 out_valid=4,4,1")),
              ElementsAre(AxisOrder{0, 1, 2}, AxisOrder{1, 0, 2}));
}

TEST(PrunedPasses, TilesHoldOnlyTheLinesThatMatter) {
  const FftProblem problem =
      in_order(problem_of("fft c64 64x32x32x32 axes=1,2,3 in_valid=4+4,16,8"), {0, 1, 2});
  const pass::PassSplit split = pass::joined_splits(problem, pass::Intermediate::workspace).front();
  EXPECT_EQ(split.middle_bytes, 32 * 16 * 8 * 8);
  const pass::Design design = pass::through_l2_designs(split, gpu::reference_gpu(90)).front();
  std::vector<std::int64_t> lines;
  std::vector<double> bytes;
  for (const auto& one : design.passes) {
    const pass::TiledPass tiled = lay_out(one->tiling, 0);
    for (int number = 0; number < tiled.shape.transform_count; ++number)
      lines.push_back(tiled.tiles * total_extent(tiled.shape.transforms[number].lines));
    for (const pass::Traffic& traffic : {one->work.in, one->work.out})
      bytes.push_back(traffic.bytes * static_cast<double>(tiled.tiles));
  }
  EXPECT_THAT(lines, ElementsAre(16 * 8, 32 * 8, 32 * 32));
  EXPECT_THAT(bytes, ElementsAre(8 * 16 * 8 * 8, split.middle_bytes, split.middle_bytes, 32 * 32 * 32 * 8));
}

TEST_F(Pruned, InOnePassJoinedAndApart) {
  verify({{"fft c64 3x12x10x8 axes=1,2,3 in_valid=5,3+2,2+2 out_valid=3+2,10,8", "pass", "order 0,1,2"},
          {"fft c64 3x48x40 axes=1,2 in_valid=12+12,20", "through-l2", "order 0,1: axes 1+1:"},
          {"irfft f32 3x48x40 axes=1,2 in_valid=9+8,11 out_valid=20,15+3", "through-l2", "in a ring"},
          {"rfft f32 2x8x6x14 axes=1,2,3 in_valid=2+2,3,7 in_storage=i16", "pruned", "0,2 then 1"}});
  if (has_clusters()) verify({{"fft c64 2x64x64 axes=1,2 in_valid=32,9+8 out_valid=11+10,20+20", "cluster"}});
}

TEST_F(Pruned, WithoutNvrtcTheStepsFallBackToBuiltInKernels) {
  const ScopedVariable cache("TILEFLY_CACHE_DIR", scratch_folder());
  const ScopedVariable path("LD_LIBRARY_PATH", path_without({"libnvrtc"}));
  EXPECT_IN_NEW_PROCESS([] {
    const Case placed =
        Case("fft c64 128x64 axes=0,1 in_valid=1,20+9 out_valid=128,1 solver=pruned").at(Site::gpu);
    const harness::OwnedPlan plan = harness::make_plan(placed.call());
    EXPECT_THAT(harness::solvers_of(*plan), testing::StartsWith("pruned+separate-operands+"));
    EXPECT_EQ(harness::Trial(placed.call(), {.work = 1e6}).judge(placed.call(), *plan).fault, "");
  });
}

TEST_F(LargePruned, EveryKindInOnePass) { expect_all_pass(every_kind(), Site::gpu, "pass", 1); }
TEST_F(LargePruned, EveryKindThroughL2) { expect_all_pass(every_kind(), Site::gpu, "through-l2", 1); }
TEST_F(LargePruned, EveryKindInTwoSteps) { expect_all_pass(every_kind(), Site::gpu, "pruned", 1); }

}  // namespace
}  // namespace tilefly::test
