// The benchmark's baseline for a padded, cropped or narrow transform gives what the reference does.
#include "cli/harness/operand_baseline.hpp"

#include <gtest/gtest.h>

#include "base/error.hpp"

namespace tilefly::harness {
namespace {

void expect_right_results(const char* solver) {
  if (const auto reason = why_no_gpu()) GTEST_SKIP() << *reason;
  // The first has several blocks.
  for (const char* const text :
       {"fft c64 70x64 in_valid=20+13 in_storage=i8 in_strides=-40,1 out_valid=9+8 out_storage=bf16",
        "fft c128 3x64 out_valid=5 out_strides=1,3",
        "irfft f32 2x6 in_valid=3 in_storage=f16 input=scratch"}) {
    const Case problem = Case(text).with("norm", "none").at(Site::gpu);
    const Case plain = OperandBaseline::plain_case(problem).with("solver", solver);
    ASSERT_TRUE(plain.call().is_plain());
    OwnedPlan plan;
    try {
      plan = make_plan(plain.call());
    } catch (const Error& error) {
      if (*solver == '\0' || error.status() != Status::unsupported) throw;
      GTEST_SKIP() << solver << " is not available";
    }
    BenchArrays arrays;
    BenchArrays dense;
    arrays.lay_out(problem.call(), 0);
    dense.lay_out(plain.call(), tilefly_plan_workspace_bytes(plan.get()));
    arrays.fill(1);
    dense.fill(2);
    OperandBaseline(problem.call()).run(*plan, arrays, dense);
    ErrorSum error;
    arrays.compare(expected_output(problem.call(), 1, {.work = 1e7}), 1, error);
    EXPECT_LT(error.relative(), error_bound(problem.call())) << text;
  }
}

TEST(OperandBaseline, IsRightWithOurTransforms) { expect_right_results(""); }
TEST(OperandBaseline, IsRightWithCufft) { expect_right_results("cufft"); }

}  // namespace
}  // namespace tilefly::harness
