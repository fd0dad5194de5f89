// The estimates' choices for an H100, on problems where its timings leave no doubt.
#include <gmock/gmock.h>

#include "api/generated/call.hpp"
#include "api/solver_table.hpp"
#include "gpu/precompiled_kernels.hpp"
#include "gpu/reference_gpus.hpp"

namespace tilefly::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class H100 : public testing::Test {
 protected:
  [[nodiscard]] PlanPointer plan_for(const char* text, bool is_one_call = false,
                                     const char* solver = "") const {
    Request request = api::GeneratedCall(text).request_on(device_);
    request.solver = solver;
    request.target.is_one_call = is_one_call;
    request.target.negligible_seconds = is_one_call ? 10e-6 : 0;
    return decide(solver_table(), request).plan;
  }

 private:
  gpu::PrecompiledKernels precompiled_;
  gpu::Device device_{gpu::Device::offline, gpu::reference_gpu(90), &precompiled_};
};

TEST_F(H100, LongColumnsStayAwayFromCufft) {
  for (const char* text :
       {"fft c128 700x23967 axes=0", "fft c64 8400x3994 axes=0", "fft c64 90x372827 axes=0",
        "fft c64 600x630x88 axes=0,1", "fft c128 1200x1080 axes=0,1", "fft c64 700x648 axes=0,1"})
    EXPECT_THAT(script_of(*plan_for(text)).back().solver,
                testing::AnyOf("pass", "cluster", "through-l2", "launches"))
        << text;
}

TEST_F(H100, ASmallGridTakesALaunchForEachPass) {
  for (const char* text :
       {"fft c64 384x300 axes=0,1", "fft c64 60x70x60 axes=0,1,2", "rfft f64 54x42x36 axes=0,1,2"})
    EXPECT_THAT(solver_names(*plan_for(text)), testing::AnyOf("by-axes+pass", "launches")) << text;
}

TEST_F(H100, ABatchGoesToCublasOnlyIfItFillsItsTiles) {
  EXPECT_NE(plan_for("gemm f32 104x89x29 trans=tn batch=4518")->solver, "cublas");
  EXPECT_EQ(plan_for("gemm c128 256x256x256 batch=85")->solver, "cublas");
}

TEST_F(H100, EachKindOfProductGetsItsTensorCores) {
  for (const char* text : {"gemm f64 4096x4096x4096", "gemm c128 2048x2048x2048", "gemm c64 8192x8192x8192"})
    EXPECT_EQ(plan_for(text)->solver, "residue") << text;
  for (const char* text :
       {"gemm f32 8192x8192x64", "gemm f32 128x128x128 batch=1365", "gemm c64 5000x64x2000"})
    EXPECT_EQ(plan_for(text)->solver, "bf16x6") << text;
  for (const char* text : {"gemm f32 100x200x150", "gemm c64 64x64x2000"})
    EXPECT_EQ(plan_for(text)->solver, "dmma") << text;
  for (const char* text : {"gemm f64 2048x2048x2048", "gemm f64 4096x4096x1024", "gemm c128 1024x1024x1024"})
    EXPECT_EQ(plan_for(text)->solver, "cublas") << text;
}

// On dense data residue is a little faster, but on banded data it takes over half as long again.
TEST_F(H100, AProductTooShortToRepayAWastedGuardTakesNoRisk) {
  EXPECT_EQ(plan_for("gemm c128 1536x1536x1536")->solver, "cublas");
}

TEST_F(H100, NoKernelIsCompiledWhereCufftIsAtTheFloor) {
  for (const char* text : {"rfft f32 32768x2048 axes=1", "fft c64 32768x1024 axes=1"})
    EXPECT_THAT(plan_for(text)->solver, testing::AnyOf("cufft", "built-in-pass")) << text;
}

TEST_F(H100, NoKernelIsCompiledToSaveAFractionOfAMicrosecond) {
  EXPECT_EQ(plan_for("fft c64 4x1024 axes=1")->solver, "built-in-pass");
  EXPECT_EQ(plan_for("rfft f64 52x700 axes=1")->solver, "pass");
}

TEST_F(H100, LargePrimeFactorsStayAwayFromCufft) {
  for (const char* text :
       {"irfft f64 9165x3661 axes=1", "fft c64 1008x33286 axes=1", "irfft f32 8650x7758 axes=1"})
    EXPECT_THAT(solver_names(*plan_for(text)), Not(HasSubstr("cufft"))) << text;
}

TEST_F(H100, TinyAndSkinnyProductsAreFitted) {
  for (const char* text :
       {"gemm f64 2x2x2 batch=4000000", "gemm c128 6x7x8 batch=90000", "gemm f32 24x24x3000000 trans=tn",
        "gemm f32 3000000x24x24", "gemm f64 6x6x5000000 trans=tn"})
    EXPECT_EQ(plan_for(text)->solver, "fitted") << text;
}

TEST_F(H100, ASmallOneCallProductAvoidsCublassTimeOnTheHost) {
  for (const char* text : {"gemm f32 64x64x64", "gemm f64 64x64x64", "gemm c128 40x40x40"})
    EXPECT_EQ(plan_for(text, true)->variant, "dots") << text;
  EXPECT_EQ(plan_for("gemm f64 64x64x64")->solver, "dmma");
}

TEST_F(H100, CublasGetsTheWorkspaceThatItsQuickKernelsNeed) {
  EXPECT_GE(plan_for("gemm f32 56x96x88 trans=nt", false, "cublas")->workspace_bytes, std::size_t{32} << 20);
}

}  // namespace
}  // namespace tilefly::test
