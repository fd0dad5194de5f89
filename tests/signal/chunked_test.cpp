// The solvers that work in chunks, each forced in all its variants, against the verifier's reference.
#include <gmock/gmock.h>

#include <array>
#include <string>

#include "api/arrays.hpp"
#include "base/format.hpp"
#include "cli/harness/case.hpp"
#include "cli/harness/trial.hpp"

namespace tilefly::test {
namespace {

using harness::Case;
using harness::Site;

/// The same methods on the CPU and on the GPU.
struct Method {
  const char* on_cpu;
  const char* on_gpu;
};

constexpr Method sums{"cpu-sums", "sums"};
constexpr Method segments{"cpu-segments", "segments"};
constexpr Method frames{"cpu-frames", "gathered-frames"};
constexpr Method overlap_add{"cpu-overlap-add", "overlap-add"};

constexpr std::array awkward_convolutions{
    "convolve f32 1 filter=1",
    "convolve f64 5 filter=200 mode=same fixed=no",
    "correlate c64 7 filter=90 mode=valid conjugate=signal",
    "correlate f32 3x101 filter=3x17 filter_type=c64 signal_strides=1,-3 out_strides=-1,3",
    "convolve c128 2x1x60 filter=1x3x9 filter_type=f64 mode=same signal_strides=60,0,0",
    "correlate f32 2x37 filter=37 mode=circular",
    "correlate f32 21x2x30 filter=4x5 axes=0,2 mode=circular fixed=no",
    "convolve f64 6x9x1 filter=3x10x2 axes=0,1,2",
};

class Chunked : public testing::TestWithParam<Site> {
 protected:
  void SetUp() override {
    if (GetParam() == Site::gpu) {
      SKIP_WITHOUT_GPU();
    }
  }

  static void verify(Method method, const std::string& text) {
    const std::string solver = GetParam() == Site::cpu ? method.on_cpu : method.on_gpu;
    const Case forced = Case(text).at(GetParam()).with("solver", solver);
    SCOPED_TRACE(forced.text());
    const harness::Trial trial(Case(text).call(), {.work = 5e6});
    int plans = 0;
    for (const OfferReport& offer : harness::offers_for(forced.call())) {
      if (offer.solver != solver) continue;
      for (const auto& candidate : offer.candidates) {
        const harness::OwnedPlan plan = harness::make_plan(forced.call(), candidate.variant);
        EXPECT_EQ(trial.judge(forced.call(), *plan).fault, "") << candidate.variant;
        ++plans;
      }
    }
    EXPECT_GT(plans, 0);
  }

  /// In many chunks: the CPU's are small, and the GPU's are made so.
  static void verify_long(Method method, const std::string& text, int on_cpu, int on_gpu) {
    if (GetParam() == Site::gpu) {
      verify(method, format(fmt::runtime(text), on_gpu) + " max_device_bytes=65536");
      return;
    }
    for (const char* threads : {" threads=1", " threads=3"})
      verify(method, format(fmt::runtime(text), on_cpu) + threads);
  }
};

TEST_P(Chunked, SumsTakeAnyLayout) {
  for (const char* problem : awkward_convolutions) verify(sums, problem);
}

TEST_P(Chunked, SegmentsTakeAnyLayout) {
  for (const char* problem : awkward_convolutions) verify(segments, problem);
}

TEST_P(Chunked, ConvolutionsGoInChunks) {
  for (const Method method : {sums, segments}) {
    verify_long(method, "convolve f32 {} filter=40", 500000, 20000);
    verify_long(method, "correlate c64 2x1x{} filter=1x5x12 mode=circular", 40001, 3001);
    verify_long(method, "convolve f32 {0}x{0} filter=5x4 axes=0,1 mode=same fixed=no", 700, 130);
  }
}

TEST_P(Chunked, FramesTakeAnyLayout) {
  for (const char* problem :
       {"stft f32 1 frame=1 hop=1 window=custom",
        "stft f64 2x90 frame=12 hop=17 length=15 padding=40 frames=12 spectrum=magnitude",
        "stft c64 3x70 frame=16 hop=3 conjugate=in signal_strides=1,-3 spectra_strides=-1,3,57",
        "spectrogram f32 2x5 frame=20 hop=4 padding=10 signal_strides=0,1"}) {
    verify(frames, problem);
  }
}

TEST_P(Chunked, TheInverseTakesAnyLayout) {
  for (const char* problem :
       {"istft f32 1 frame=1 hop=1 window=custom",
        "istft f64 2x40 frame=12 hop=5 length=15 padding=31 frames=20",
        "istft c64 3x70 frame=16 hop=3 padding=8 conjugate=in signal_strides=1,-3 spectra_strides=-1,3,57",
        "istft f32 22 frame=20 hop=1 window=custom", "istft f32 9 frame=12 hop=50 window=custom frames=1"}) {
    verify(overlap_add, problem);
  }
}

TEST_P(Chunked, FramesGoInChunks) {
  verify_long(frames, "spectrogram f32 3x{} frame=400 hop=160 length=512", 100000, 5000);
  verify_long(overlap_add, "istft f32 2x{} frame=400 hop=160 length=512 padding=200", 160000, 8000);
  // Several signals in a chunk, and a sample that waits through several chunks.
  verify_long(overlap_add, "istft c64 {}x96 frame=32 hop=8 padding=16", 701, 23);
  verify_long(overlap_add, "istft f64 {} frame=512 hop=3 window=custom", 3512, 662);
}

INSTANTIATE_TEST_SUITE_P(, Chunked, testing::Values(Site::cpu, Site::gpu),
                         [](const auto& site) { return std::string(name_of(site.param)); });

// A chunk of these has 16 to 64 items, so the counts pass every way of balancing a few chunks.
TEST(Chunks, AnyCountOfItemsStaysInTheWorkspace) {
  for (int count = 2; count <= 140; ++count) {
    for (const char* text :
         {"convolve c128 {}x256 mode=circular", "convolve c128 1x256 filter={}x256 mode=circular",
          "stft c128 {}x256 frame=256 hop=1", "istft c128 {}x256 frame=256 hop=1 window=custom"}) {
      const Case problem = Case(format(fmt::runtime(text), count)).at(Site::cpu).with("threads", "1");
      const harness::Trial trial(problem.call(), {.work = 1e4});
      ASSERT_EQ(trial.judge(problem.call(), *harness::make_plan(problem.call())).fault, "") << problem.text();
    }
  }
}

TEST(Chunks, ThreadsShareOneLargeSegment) {
  const Case problem("convolve f32 300000 filter=300000 fixed=no threads=3 backend=cpu memory=host");
  const harness::Trial trial(problem.call(), {.work = 5e6});
  EXPECT_EQ(trial.judge(problem.call(), *harness::make_plan(problem.call())).fault, "");
}

}  // namespace
}  // namespace tilefly::test
