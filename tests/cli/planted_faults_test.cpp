// The verifier must fail on each kind of fault, so each is planted here in a run that is otherwise right.
#include <gtest/gtest.h>

#include <cmath>
#include <cstdint>
#include <utility>

#include "cli/harness/case.hpp"
#include "cli/harness/trial.hpp"

namespace tilefly::harness {
namespace {

struct Arrays {
  float* in;
  float* out;
  std::byte* workspace;
};

constexpr std::size_t workspace_bytes = 512;

/// The fault that the verifier finds when `spoil` follows each run of the library's plan.
std::string fault_after(const char* text, void (*spoil)(const Arrays&), double work = 1e9) {
  const Call call = Case(text).at(Site::cpu).call();
  const OwnedPlan plan = make_plan(call);
  const Runner run = [&](const void* const* inputs, void* const* outputs, const tilefly_launch& launch) {
    check(tilefly_run(plan.get(), inputs, outputs, nullptr));
    spoil({.in = static_cast<float*>(const_cast<void*>(inputs[call.inputs.size() / 2])),
           .out = static_cast<float*>(outputs[0]),
           .workspace = static_cast<std::byte*>(launch.workspace)});
  };
  return Trial(call, {.work = work}).judge(call, workspace_bytes, run).fault;
}

testing::AssertionResult says(const std::string& fault, const char* words) {
  if (fault.find(words) != std::string::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "the fault is '" << fault << "'";
}

constexpr const char* padded_rows = "fft c64 50x60 in_strides=64,1 out_strides=64,1";

TEST(PlantedFault, NoneIsNotFound) {
  for (const char* const text : {padded_rows, "rfft f32 5x9 place=in", "gemm f32 9x8x7 beta=2"}) {
    EXPECT_EQ(fault_after(text, [](const Arrays&) {}), "");
  }
}

TEST(PlantedFault, AWrongValue) {
  for (const char* const text : {padded_rows, "dct2 f32 30x20 place=in", "gemm f32 40x30x300"}) {
    EXPECT_TRUE(says(fault_after(text, [](const Arrays& arrays) { arrays.out[41] += 0.01F; }), "the error"));
    EXPECT_TRUE(says(fault_after(text, [](const Arrays& arrays) { std::swap(arrays.out[2], arrays.out[4]); }),
                     "the error"));
  }
}

TEST(PlantedFault, InAConvolutionOrAShortTimeTransform) {
  for (const char* const text :
       {"convolve f32 3x200 filter=31 mode=same", "correlate c64 40x50 axes=0,1 mode=circular",
        "stft f32 999 frame=64 hop=16", "spectrogram c64 999 frame=50 hop=20",
        "istft f32 999 frame=64 hop=16 padding=32"}) {
    SCOPED_TRACE(text);
    EXPECT_EQ(fault_after(text, [](const Arrays&) {}), "");
    EXPECT_TRUE(says(fault_after(text, [](const Arrays& arrays) { arrays.out[41] += 0.01F; }), "the error"));
  }
}

TEST(PlantedFault, AReadBeyondTheSignal) {
  constexpr const char* text = "stft f32 100 frame=16 hop=8 padding=8";
  EXPECT_TRUE(
      says(fault_after(text, [](const Arrays& arrays) { arrays.out[0] += 0 * arrays.in[-1]; }), "NaN"));
  EXPECT_TRUE(
      says(fault_after(text, [](const Arrays& arrays) { arrays.out[0] += 0 * arrays.in[100]; }), "NaN"));
}

TEST(PlantedFault, OneWrongBitOfACopy) {
  const auto nudge = [](const Arrays& arrays) { arrays.out[7] = std::nextafter(arrays.out[7], 2.0F); };
  EXPECT_TRUE(says(fault_after("copy f32 100", nudge), "at offset 7"));
}

TEST(PlantedFault, AnOutputLeftUnwrittenOutsideTheSample) {
  const auto forget = [](const Arrays& arrays) { arrays.out[2 * 64 * 25 + 9] = arrays.out[-1]; };
  EXPECT_TRUE(says(fault_after(padded_rows, forget, 1),
                   "1 of 3000 outputs are NaN or infinite, the first at offset 1604"));
}

TEST(PlantedFault, AReadOfPadding) {
  EXPECT_TRUE(says(
      fault_after(padded_rows, [](const Arrays& arrays) { arrays.out[0] += 0 * arrays.in[120]; }), "NaN"));
}

TEST(PlantedFault, AWriteBesideTheOutput) {
  constexpr const char* astray = "no element of the output";
  EXPECT_TRUE(says(fault_after(padded_rows, [](const Arrays& arrays) { arrays.out[-1] = 0; }), astray));
  EXPECT_TRUE(
      says(fault_after(padded_rows, [](const Arrays& arrays) { arrays.out[2 * 64 * 50] = 0; }), astray));
  EXPECT_TRUE(
      says(fault_after(padded_rows, [](const Arrays& arrays) { arrays.out[120] = arrays.in[120]; }), astray));
  EXPECT_TRUE(
      says(fault_after("rfft f32 5x9 place=in", [](const Arrays& arrays) { arrays.out[50] = 0; }), astray));
}

TEST(PlantedFault, AWriteToAnInput) {
  EXPECT_TRUE(
      says(fault_after(padded_rows, [](const Arrays& arrays) { arrays.in[3] = 0; }), "input 0 was written"));
  EXPECT_TRUE(says(fault_after("gemm f32 9x8x7", [](const Arrays& arrays) { arrays.in[3] = 0; }),
                   "input 2 was written"));
}

TEST(PlantedFault, AWriteBeyondTheWorkspace) {
  const auto overrun = [](const Arrays& arrays) { arrays.workspace[workspace_bytes] = std::byte{0}; };
  EXPECT_TRUE(says(fault_after(padded_rows, overrun), "at byte 512"));
}

TEST(PlantedFault, OnlyWithMisalignedPointers) {
  const auto spoil = [](const Arrays& arrays) {
    if (reinterpret_cast<std::uintptr_t>(arrays.in) % 8 != 0) arrays.out[0] = 99;
  };
  EXPECT_TRUE(says(fault_after(padded_rows, spoil), "misaligned"));
}

}  // namespace
}  // namespace tilefly::harness
