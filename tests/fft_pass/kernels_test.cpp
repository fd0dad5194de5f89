// Each step, core and join of the FFT kernel, against the verifier's reference.
#include <deque>

#include "cli/harness/bench_arrays.hpp"
#include "fft_pass/wanted.hpp"

namespace tilefly::test {
namespace {

using namespace harness;

class Kernels : public Variants {
 protected:
  /// Queues the plan on several streams before any has finished, each with its own output and workspace.
  static void expect_same_on_many_streams(const Wanted& wanted) {
    SCOPED_TRACE(wanted.problem);
    constexpr int streams = 4;
    const OwnedPlan plan = wanted.plan();
    BenchArrays arrays;
    arrays.lay_out(wanted.placed().call(), 0);
    arrays.fill(0);
    arrays.run(*plan);
    const auto fetch = [bytes = arrays.bytes(1).size()](const void* from) {
      std::string copy(bytes, '\0');
      transfer(copy.data(), from, bytes, TILEFLY_MEMORY_DEVICE);
      return copy;
    };
    const std::string alone = fetch(arrays.output());

    const std::deque<ProgramStream> queues(streams);
    std::vector<Memory> outputs(streams);
    for (Memory& output : outputs) output = Memory(alone.size(), TILEFLY_MEMORY_DEVICE);
    for (int run = 0; run < (on_standin() ? 1 : 25) * streams; ++run) {
      const void* const from = arrays.address(0);
      void* const to = outputs[run % streams].data();
      tilefly_launch launch{};
      launch.stream = queues[run % streams].get();
      check(tilefly_run(plan.get(), &from, &to, &launch));
    }
    for (const Memory& output : outputs) EXPECT_TRUE(fetch(output.data()) == alone);
  }
};

TEST_F(Kernels, BuiltInLengths) {
  std::vector<Wanted> list;
  for (int length = 64; length <= 8192; length *= 2) {
    list.push_back({format("fft c64 3x{}", length), "built-in-pass"});
    if (length < 8192) list.push_back({format("ifft c128 19x{} place=in", length), "built-in-pass"});
  }
  verify(list);
}

TEST_F(Kernels, MixedRadicesAndStrides) {
  verify({{"fft c64 37x1001"},
          {"ifft c128 90x21 axes=0 in_strides=-21,1"},
          {"fft c64 3x6x10x7 axes=1,2,3 centered=in,out"},
          {"fft c64 9000x15", "pass", "+copy"}});
}

TEST_F(Kernels, LargePrimes) {
  verify({{"fft c64 5x97", "pass", "rader"},
          {"ifft c128 5x94", "pass", "chirp"},
          {"rfft f32 3x83"},
          {"dct2 f32 3x47"}});
}

// Their convolutions are padded to one and a half times their length, which 107 fills exactly.
TEST_F(Kernels, ChirpsOfHalfASpectrum) {
  verify({{"rfft f32 3x107", "pass", "chirp 8x5x4"},
          {"irfft f64 3x107", "pass", "chirp 8x5x4"},
          {"dct3 f32 3x107", "pass", "chirp 8x5x4"},
          {"dst1 f32 3x106", "pass", "chirp"},
          {"irfft f32 2x2134", "launches", "chirp 56*60"},
          {"rfft f64 2x2063", "through-l2", "chirp 56*56"}});
}

// Rader's algorithm takes 37, 41 and 61, but not 83, since 82 has a large factor itself.
TEST_F(Kernels, ALargePrimeAsOneFactorInABlock) {
  verify({{"fft c64 5x370", "pass", "rader 6x6,"},
          {"ifft c128 5x249 centered=in,out", "pass", ",3 by"},
          {"fft c64 122x20 axes=0", "pass", ",2 by"},
          {"fft c64 3x1517", "pass", ",rader"},
          {"rfft f32 900x366", "pass", "+copy"},
          {"rfft f64 7x415 place=in", "pass", "5,chirp"},
          {"rfft f32 2x3071", "pass", ",chirp"},
          {"irfft f32 900x183", "pass", "copy+rader"},
          {"irfft f64 3x2988", "pass", ","},
          {"dct2 f32 3x111", "pass", "3,rader"},
          {"dst3 f64 3x148", "pass", ",4 by"},
          {"dct4 f32 3x222", "pass", ",3 by"},
          {"dct1 f32 3x75", "pass", "4,"}});
}

TEST_F(Kernels, ALargePrimeAsOneFactorAcrossPasses) {
  verify({{"fft c64 3x2220", "through-l2", "60*37"},
          {"ifft c128 3x2490 place=in", "through-l2", "83*30"},
          {"rfft f32 3x2440", "through-l2", "40*61"},
          {"rfft f64 3x2440", "through-l2", "61*40"},
          {"irfft f32 3x3071", "through-l2", "37*83"},
          {"dct2 f32 2x2460", "launches", "60*41"},
          {"irfft f64 2x2106", "launches", "*"},
          {"fft c64 2x4106", "launches", "2*2053"}});
  if (has_clusters())
    verify({{"rfft f32 3x2440", "cluster", "40*61"}, {"fft c64 3x3071", "cluster", "83*37"}});
}

// The last slice is whole, partial, or one column wide, which leaves some of its tiles empty.
TEST_F(Kernels, ABatchInsideTheAxesGoesInSlices) {
  verify({{"fft c64 12x10x128 axes=0,1", "through-l2", "slices"},
          {"fft c64 12x10x139 axes=0,1 place=in", "through-l2", "slices"},
          {"ifft c128 2x12x20x257 axes=1,2", "through-l2", "slices"},
          {"rfft f32 9x14x131 axes=0,1", "through-l2", "slices"},
          {"irfft f64 9x14x69 axes=0,1", "through-l2", "slices"},
          {"fft c128 1050x67 axes=0", "through-l2", "slices"},
          {"fft c64 6x69x10x3 axes=0,2", "through-l2", "slices"}});
  if (!has_clusters()) return;
  verify({{"fft c64 1200x35 axes=0 place=in", "cluster", "slices"},
          {"rfft f64 1050x32 axes=0", "cluster", "slices"},
          {"irfft f32 24x22x65 axes=0,1", "cluster", "slices"},
          {"dct2 f32 2x30x36x3 axes=1,2", "cluster"}});
}

TEST_F(Kernels, TwoPassesShareTheFactorsOfAGridsAxis) {
  verify({{"fft c128 260x256 axes=0,1", "launches", "with"},
          {"rfft f64 2x270x500 axes=1,2 place=in", "through-l2", "with"},
          {"irfft f64 264x512 axes=0,1", "through-l2", "with"},
          {"ifft c128 10x42x160 axes=0,1,2", "through-l2", "with"},
          {"irfft f64 8x36x500 axes=0,1,2", "launches", "with"}});
}

// The second time, each finds its own tables on disk, beside others of the same length.
TEST_F(Kernels, LongTablesAreCached) {
  for (int time = 0; time < 2; ++time) {
    verify({{"dct3 f64 2100"},
            {"dct3 f64 2100 norm=ortho"},
            {"dct4 f64 4200"},
            {"fft c128 2053", "pass", "chirp"},
            {"fft c128 2063", "pass", "chirp"}});
  }
}

// The real butterflies differ by the radix modulo 4.
TEST_F(Kernels, RealButterflies) {
  verify({{"rfft f32 5x8x9x10 axes=3"},
          {"rfft f64 7x105"},
          {"irfft f32 7x105"},
          {"irfft f32 7x6"},
          {"irfft f64 7x12"},
          {"rfft f32 3x10x64 axes=1,2 place=in"},
          {"irfft f32 3x10x64 axes=1,2 place=in"}});
}

TEST_F(Kernels, CosineSineAndHartleySteps) {
  std::vector<Wanted> list;
  for (const char* const kinds : {"dct1,dst1", "dct2,dst3", "dst2,dct3", "dct4,dst4", "hartley,r2hc"}) {
    for (const char* const shape : {"3x9x12", "3x14x5"}) {
      list.push_back({format("r2r f32 {} axes=1,2 kinds={}", shape, kinds)});
    }
  }
  list.push_back({"ir2r f64 2x6x7 axes=1,2 kinds=r2hc,r2hc"});
  list.push_back({"r2r f64 4x5x6 axes=0,1,2 kinds=dct1,dct2,dst3 norm=ortho"});
  verify(list);
}

TEST_F(Kernels, JoinedInACluster) {
  if (!has_clusters()) GTEST_SKIP() << "this GPU has no clusters";
  verify({{"fft c64 3x2100", "cluster"},
          {"rfft f32 2x4096", "cluster"},
          {"irfft f64 2x50x62 axes=1,2", "cluster"},
          {"dct2 f32 2x16x16x20 axes=1,2,3", "cluster"}});
  expect_same_on_many_streams({on_standin() ? "fft c64 3x2100" : "fft c64 300x32768", "cluster"});
}

TEST_F(Kernels, JoinedThroughL2) {
  verify({{"fft c64 5x2100", "through-l2"},
          {"irfft f32 5x2160", "through-l2", "ring"},
          {"fft c128 3x2053", "through-l2", "chirp"},
          {"rfft f32 3x40x50 axes=1,2 place=in", "through-l2"},
          {"irfft f32 2x12x260 axes=1,2", "through-l2", "ring"},
          {"dct4 f32 2x4200", "through-l2"}});
}

// The batch goes round the ring more than once, and is large enough to be given cache hints.
TEST_F(Kernels, ABatchLargerThanL2) { verify({{"irfft f64 1600x2160", "through-l2", "ring"}}); }

TEST_F(Kernels, ThreePasses) {
  // 17^5, which is no product of two factors that fit a block.
  verify({{"fft c64 1419857", "launches"}, {"rfft f32 1419857", "launches"}});
}

TEST_F(Kernels, WaitingBlocksShareTheGpuWithOtherStreams) {
  expect_same_on_many_streams({"irfft f32 5x2160", "through-l2", "ring"});
  if (on_standin()) return;
  expect_same_on_many_streams({"fft c64 100x65536", "through-l2"});
  expect_same_on_many_streams({"irfft f32 200x360x360 axes=1,2", "through-l2", "ring"});
  expect_same_on_many_streams({"fft c64 500x20011", "through-l2", "chirp"});
}

TEST_F(Kernels, RealTransformsInPlaceNeedNoSecondArray) {
  verify({{"irfft f32 6x10x12 axes=0,1,2 place=in max_device_bytes=1", "by-axes"},
          {"irfft f64 2x9x7 axes=1,2 place=in centered=in,out max_device_bytes=1", "by-axes"}});
}

TEST_F(Kernels, SeparateLaunches) {
  verify({{"ifft c64 2x2310", "launches"},
          {"rfft f32 2x2051", "launches", "chirp"},
          {"irfft f32 2x12x260 axes=1,2", "by-axes"}});
}

}  // namespace
}  // namespace tilefly::test
