// The benchmark's baseline for a circular convolution gives what the reference does.
#include "cli/harness/circular_baseline.hpp"

#include <gtest/gtest.h>

#include "cli/harness/bench_arrays.hpp"
#include "cli/harness/case.hpp"

namespace tilefly::harness {
namespace {

Call circular(const std::string& text) { return Case(text + " mode=circular").at(Site::gpu).call(); }

void expect_right_results(const char* solver) {
  if (const auto reason = why_no_gpu()) GTEST_SKIP() << *reason;
  // The last has more factors than the multiply kernel takes at a time.
  for (const char* const text :
       {"convolve c64 7x64", "correlate c64 5x8x15 axes=1,2 filter=3x4 conjugate=filter",
        "convolve f64 2x3x32 filter=9", "convolve f32 3x32",
        "convolve c64 2x4x256x256 axes=1,2,3 filter=1x2x2"}) {
    const Call call = circular(text);
    const std::optional<CircularBaseline> baseline = CircularBaseline::plan(call, solver);
    if (!baseline && *solver != '\0') GTEST_SKIP() << solver << " is not available";
    ASSERT_TRUE(baseline) << text;
    BenchArrays arrays;
    arrays.lay_out(call, 0);
    arrays.fill(1);
    baseline->run(arrays.address(0), arrays.output());
    ErrorSum error;
    arrays.compare(expected_output(call, 1, {.work = 1e7}), 1, error);
    EXPECT_LT(error.relative(), error_bound(call)) << text;
  }
}

TEST(CircularBaseline, IsRightWithOurTransforms) { expect_right_results(""); }
TEST(CircularBaseline, IsRightWithCufft) { expect_right_results("cufft"); }

TEST(CircularBaseline, TakesOnlyWhatThreeStepsCanDo) {
  for (const char* const text :
       {"convolve c64 7x64 filter=7x64", "convolve c64 7x64 axes=0", "convolve c64 7x64 fixed=no",
        "convolve c64 7x64 signal_strides=65,1", "convolve f32 7x64 filter_type=c64"}) {
    EXPECT_FALSE(CircularBaseline::plan(circular(text), "")) << text;
  }
  EXPECT_FALSE(CircularBaseline::plan(parse_call("convolve c64 64 filter=3 mode=same"), ""));
}

}  // namespace
}  // namespace tilefly::harness
