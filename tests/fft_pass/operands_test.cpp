// Narrow storage, valid boxes and fused functions: each solver against the verifier's reference, and what the
// planner does with them.
#include <gmock/gmock.h>

#include <algorithm>
#include <array>

#include "api/generated/call.hpp"
#include "api/solver_table.hpp"
#include "cli/harness/verifier.hpp"
#include "fft_pass/wanted.hpp"
#include "gpu/libraries.hpp"
#include "gpu/precompiled_kernels.hpp"
#include "gpu/reference_gpus.hpp"
#include "gpu/support.hpp"
#include "problem/fused_function.hpp"

namespace tilefly::test {
namespace {

using harness::Case;
using harness::Site;
using testing::HasSubstr;
using testing::Not;
using Operands = harness::Variants;
using LargeOperands = harness::Variants;

/// Each feature at each end, with each kind of problem.
std::vector<Case> every_feature() {
  std::vector<Case> cases;
  for (const char* text :
       {"fft c64 3x20 in_storage=f16 out_storage=bf16", "rfft f32 3x21 in_storage=i16 out_storage=i16",
        "ifft c128 5x12 in_storage=i8 out_storage=i8 norm=ortho in_strides=-30,2",
        "dct2 f64 9x4 axes=0 in_storage=bf16 out_storage=f16",
        "fft c64 2x12x10 axes=1,2 in_valid=5,3+2 out_valid=4+4,10",
        "irfft f32 8x3x14 axes=2,0 in_valid=3+2,2 out_valid=9,1",
        "fft c64 16x6 axes=0,1 centered=in in_valid=7,1 out_strides=1,17 out_function=ramp",
        "rfft f64 4x1x18 axes=1,2 in_valid=1,11 in_function=ramp in_strides=0,1,-1 out_valid=1,4",
        "rfft f64 4x1x18 axes=1,2 in_function=ramp in_strides=0,1,-1 out_valid=1,4 out_storage=f16",
        "fft c64 7 axes=none in_function=ramp out_storage=f16",
        "gemm f32 9x8x7 batch=3 b_strides=0,1,7 a_storage=i8 b_storage=f16 c_function=ramp beta=0.5",
        "gemm c128 6x5x8 trans=ct a_valid=4,3+2 b_function=ramp c_valid=2+1,5 c_storage=bf16 beta=0,1",
        "gemm f64 4x3x0 a_storage=f16 c_storage=f16 beta=2", "gemm f32 5x5x5 c_function=ramp",
        "convolve f32 3x50 filter=7 signal_storage=i16 out_function=ramp",
        "correlate c64 1x40 filter=2x5 fixed=no mode=same signal_function=ramp out_storage=f16",
        "roundtrip c64 3x20", "roundtrip f64 6x3x9 axes=0,2 in_valid=4,2+2 out_function=ramp scale=2",
        "roundtrip c128 37 conjugate=in in_storage=f16"}) {
    cases.emplace_back(text);
  }
  return cases;
}

/// The stand-in takes a second to compile each kernel.
std::vector<Case> quick_cases() {
  return {Case("fft c64 3x64 in_storage=i16 in_valid=20+9 out_storage=bf16 out_valid=50"),
          Case("roundtrip c64 64 out_function=ramp"),
          Case("gemm f32 9x8x7 a_storage=i8 b_valid=3,8 c_storage=bf16 beta=2")};
}

void expect_all_pass(const std::vector<Case>& cases, Site site, std::vector<std::string> solvers = {}) {
  const harness::Tally tally =
      verify(cases, {.sites = {site}, .solvers = std::move(solvers), .sampling = {.work = 1e6}});
  EXPECT_EQ(tally.failed, 0);
  EXPECT_EQ(tally.passed, std::ssize(cases));
}

TEST(CpuOperands, TakeEveryFeature) {
  expect_all_pass(every_feature(), Site::cpu, {"cpu-separate-operands", "cpu-two-transforms"});
}

TEST(CpuOperands, AFunctionWithoutAHostFormIsDeclined) {
  FftProblem problem{.axes = {{.length = 8, .in_stride = 1, .out_stride = 1}}};
  problem.operands.front().function = share({.source = "struct Load;"});
  const std::vector<Answer> answers = explain(solver_table(), {.problem = problem});
  ASSERT_EQ(answers.size(), 1U);
  EXPECT_THAT(answers[0].offer.reason, HasSubstr("has only device code"));
}

/// Its plans leave c's buffer as they find it.
Offer offer_nothing_done(const GemmProblem& /*problem*/, const Target& /*target*/, Planner& /*planner*/) {
  return offer_one({.variant = "", .build = [] { return Plan{.run = [](const Run& /*run*/) {}}; }});
}

TEST(CpuOperands, TheOldOutputIsReadOnlyIfBetaIsNotZero) {
  const Solver idle = make_solver<GemmProblem, offer_nothing_done>("idle", Place::cpu);
  const std::array solvers{*std::ranges::find(solver_table(), "cpu-separate-operands", &Solver::name), &idle};
  GemmProblem problem;
  problem.operands.back().storage = Storage::i16;
  const PlanPointer plan = decide(solvers, {.problem = problem}).plan;
  for (const float beta : {0.0F, 2.0F}) {
    alignas(workspace_alignment) std::array<std::byte, workspace_alignment> workspace{};
    std::int16_t c = 7;
    plan->run(tilefly::Run{.workspace = workspace.data()}.on({nullptr, &beta, &beta, &beta, &c}));
    EXPECT_EQ(c, beta == 0 ? 0 : 7);
  }
}

TEST_F(Operands, SeparateStepsOnTheGpuAndStaged) {
  expect_all_pass(quick_cases(), Site::gpu, {"separate-operands", "two-transforms"});
  expect_all_pass(quick_cases(), Site::staged, {"staged-separate-operands", "staged-two-transforms"});
}

TEST_F(Operands, StagingTakesPaddedAndNarrowTransformsAsTheyAre) {
  expect_all_pass({quick_cases().front()}, Site::staged, {"staging"});
}

TEST_F(LargeOperands, SeparateStepsTakeEveryFeature) {
  expect_all_pass(every_feature(), Site::gpu, {"separate-operands", "two-transforms"});
  expect_all_pass(every_feature(), Site::staged, {"staged-separate-operands", "staged-two-transforms"});
  // `staging` takes only some of them.
  const harness::Tally staged = harness::verify(
      every_feature(), {.sites = {Site::staged}, .solvers = {"staging"}, .sampling = {.work = 1e6}});
  EXPECT_EQ(staged.failed, 0);
  EXPECT_GT(staged.passed, 0);
}

TEST_F(Operands, TheFftKernelTakesEveryFeature) {
  verify({{"irfft f64 8x3x14 axes=2,0 in_valid=3+2,2 in_storage=i16 out_valid=9,1"},
          {"fft c64 3x4096 in_function=ramp out_function=ramp", "through-l2", "in a ring"},
          {"rfft f32 2x4096 in_storage=bf16 out_valid=700", "launches"},
          {"fft c64 6x10 axes=0,1 in_valid=3,5 out_function=ramp", "by-axes"},
          {"roundtrip f32 6x10 axes=0,1 in_function=ramp out_valid=2+2,10", "round-trip", "slowest axis"}});
  if (has_clusters()) verify({{"fft c64 2x4096 in_storage=i8 out_function=ramp", "cluster"}});
}

TEST_F(LargeOperands, TheFftKernelsOtherPaths) {
  verify({{"fft c64 3x20 in_storage=f16 out_storage=i8"},
          {"dct3 f32 5x37 in_valid=20 in_function=ramp out_function=ramp out_strides=-40,1"},
          {"fft c64 2x4096 in_valid=1000+24", "through-l2"},
          {"irfft f32 6x10 axes=0,1 in_function=ramp out_storage=f16", "by-axes"},
          {"roundtrip c64 3x20 conjugate=in in_valid=9 out_storage=f16", "round-trip"},
          {"roundtrip c64 6x37 axes=0,1 conjugate=in scale=3", "round-trip", "slowest axis"}});
}

TEST_F(Operands, WithoutNvrtcStorageAndBoxesFallBackToBuiltInKernels) {
  const ScopedVariable cache("TILEFLY_CACHE_DIR", scratch_folder());
  const ScopedVariable path("LD_LIBRARY_PATH", path_without({"libnvrtc"}));
  EXPECT_IN_NEW_PROCESS([] {
    const Case placed = Case("fft c64 3x64 in_storage=i16 in_valid=40 out_storage=bf16").at(Site::gpu);
    const harness::OwnedPlan plan = harness::make_plan(placed.call());
    EXPECT_THAT(harness::solvers_of(*plan), testing::StartsWith("separate-operands+"));
    EXPECT_EQ(harness::Trial(placed.call(), {.work = 1e6}).judge(placed.call(), *plan).fault, "");
  });
}

using NarrowPairs = OnGpu;

TEST_F(NarrowPairs, NeedOnlyTheirPartsAligned) {
  constexpr std::size_t parts = 32;
  const Request asked = api::GeneratedCall("fft c64 16 in_storage=i8 out_storage=i16").request_on(device());
  const PlanPointer plan =
      decide(solver_table(), {.problem = asked.problem, .target = asked.target, .solver = "pass"}).plan;
  const harness::Memory in(parts + 1, TILEFLY_MEMORY_DEVICE);
  const harness::Memory out((parts + 1) * sizeof(std::int16_t), TILEFLY_MEMORY_DEVICE);
  const std::array<std::int8_t, parts> impulse{3, -5};
  std::vector<std::int16_t> wanted;
  while (wanted.size() < parts) wanted.insert(wanted.end(), {3, -5});
  for (const auto& [in_shift, out_shift] : {std::pair{0, 0}, std::pair{1, 0}, std::pair{0, 2}}) {
    gpu::fill_bytes(out.data(), 0, out.size(), nullptr);
    harness::transfer(in.data() + in_shift, impulse.data(), parts, TILEFLY_MEMORY_DEVICE);
    plan->run(tilefly::Run{}.on({in.data() + in_shift, out.data() + out_shift}));
    EXPECT_EQ(download<std::int16_t>(out.data() + out_shift, parts), wanted);
  }
}

class OperandPlans : public testing::Test {
 protected:
  void SetUp() override {
    if (!gpu::toolkit_version()) GTEST_SKIP() << "built without CUDA";
  }

  Request request(const std::string& text) {
    const api::GeneratedCall generated(text);
    Request asked = generated.request_on(device_);
    asked.solver = generated.call().solver;
    return asked;
  }

  static double seconds(const Request& asked) {
    return FreePlanner(solver_table(), Effort::estimate)
        .choose(asked.problem, asked.target, asked.solver)
        .value()
        .seconds;
  }

  /// Of the plan's kernels. The names of those that are not built in start with tilefly_.
  std::string sources(const Request& asked) {
    precompiled_.orders.clear();
    decide(solver_table(), asked);
    std::string all;
    for (const auto& [key, order] : precompiled_.orders) all += order.text;
    return all;
  }

  gpu::PrecompiledKernels precompiled_;
  gpu::Device device_{gpu::Device::offline, gpu::reference_gpu(90), &precompiled_};
};

TEST_F(OperandPlans, AFunctionCostsItsInstructionsAndItsFurtherBytes) {
  Request asked = request("fft c64 10000x1000 solver=pass");
  const double plain = seconds(asked);
  const auto with = [&](FusedFunction function) {
    std::get<FftProblem>(asked.problem).operands.front().function = share(std::move(function));
    return seconds(asked);
  };
  EXPECT_EQ(with({.bytes = 8e7}), plain);
  EXPECT_GT(with({.bytes = 16e7}), 1.2 * plain);
  EXPECT_GT(with({.instructions = 100, .bytes = 8e7}), 1.2 * plain);
}

TEST_F(OperandPlans, NarrowStorageIsFusedAndCostsItsOwnBytes) {
  const Request narrow = request("fft c64 100000x256 in_storage=i8 out_storage=f16");
  EXPECT_EQ(solver_names(*decide(solver_table(), narrow).plan), "pass");
  EXPECT_LT(seconds(narrow), 0.6 * seconds(request("fft c64 100000x256")));
}

TEST_F(OperandPlans, FunctionsKeepTheEvictFirstHint) {
  EXPECT_THAT(sources(request("fft c64 1000x65536 in_function=ramp solver=through-l2")),
              HasSubstr("Space::streamed_function"));
  EXPECT_THAT(sources(request("fft c64 2x65536 in_function=ramp solver=through-l2")),
              Not(HasSubstr("Space::streamed")));
}

TEST_F(OperandPlans, CandidatesSayWhetherTheyCompile) {
  for (const char* text :
       {"fft c64 5x64 in_storage=f16", "fft c64 5x64 out_function=ramp", "fft c64 3x4096",
        "rfft f32 30x36 axes=0,1 place=in", "dct2 f32 64", "fft c64 37", "roundtrip c64 8x8 axes=0,1",
        "convolve f32 900 filter=9", "convolve f32 9 filter=90 fixed=no", "stft f32 900 frame=30 hop=9",
        "istft f32 900 frame=30 hop=9 padding=15"}) {
    Request asked = request(text);
    for (const auto& [solver, offer] : explain(solver_table(), asked)) {
      if (offer.candidates.empty()) continue;
      asked.solver = solver->name;
      asked.variant = offer.candidates.front().variant;
      EXPECT_EQ(sources(asked).find("TILEFLY_KERNEL(tilefly_") != std::string::npos,
                offer.candidates.front().compiles)
          << text << " by " << solver->name;
    }
  }
}

}  // namespace
}  // namespace tilefly::test
