// The reference is itself held against plain sums, and its samples against its whole output.
#include "cli/harness/reference.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "cli/harness/data.hpp"
#include "cli/harness/fourier_sums.hpp"
#include "cli/harness/generated_cases.hpp"

namespace tilefly::harness {
namespace {

constexpr double long_double_accuracy = 1e-17;

TEST(Reference, ProductsEqualPlainSumsWithinAndPastTheRandomPeriod) {
  for (const char* const text : {"gemm c128 1x1x300 trans=cc", "gemm c64 1x1x129 conjugate=b a_strides=1,-3",
                                 "gemm f64 1x1x16800000"}) {
    const Call call = parse_call(text);
    const RandomArray a(call, 1, 0);
    const RandomArray b(call, 2, 0);
    Value sum;
    for (std::int64_t term = 0; term < a.view().shape[1]; ++term) {
      sum = sum + a.read(term * a.view().stride[1]) * b.read(term * b.view().stride[0]);
    }
    ErrorSum error;
    error.add(expected_output(call, 0, {}).samples.at(0).value, sum);
    EXPECT_LT(error.relative(), 1e-14) << text;
  }
}

TEST(Reference, FactoredSumsEqualPlainOnes) {
  std::mt19937_64 random(1);
  const RandomReals reals{.type = DType::f64};
  for (const std::int64_t n : {1, 2, 3, 8, 12, 49, 97, 194, 360, 1024, 4199}) {
    std::vector<Value> x(n);
    for (std::int64_t j = 0; j < n; ++j) x[j] = {.re = reals[2 * j], .im = reals[2 * j + 1]};
    Indices outputs = choose_indices(n, 12, random);
    std::ranges::shuffle(outputs, random);
    std::vector<Value> got(outputs.size());
    FourierSums(n, outputs)(x.data(), got.data());

    ErrorSum error;
    for (std::size_t slot = 0; slot < outputs.size(); ++slot) {
      Value sum;
      for (std::int64_t j = 0; j < n; ++j) {
        const long double angle = -2 * std::numbers::pi_v<long double> *
                                  static_cast<long double>(j * outputs[slot] % n) /
                                  static_cast<long double>(n);
        sum = sum + x[j] * Value{.re = std::cos(angle), .im = std::sin(angle)};
      }
      error.add(got[slot], sum);
    }
    EXPECT_LT(error.relative(), long_double_accuracy) << n;
  }
}

void expect_a_fair_sample(const Case& problem) {
  SCOPED_TRACE(problem.text());
  const Expected whole = expected_output(problem.call(), 0, {.work = 1e15});
  const Expected some = expected_output(problem.call(), 0, {.work = 1});
  ASSERT_EQ(std::ssize(whole.samples), element_count(problem.call().output));
  EXPECT_GE(std::ssize(some.samples), std::min(least_sample, std::ssize(whole.samples)));
  EXPECT_EQ(std::ranges::adjacent_find(some.samples, {}, &Sample::offset), some.samples.end());
  ErrorSum error;
  for (const Sample& sample : some.samples) {
    const auto same = std::ranges::lower_bound(whole.samples, sample.offset, {}, &Sample::offset);
    ASSERT_TRUE(same != whole.samples.end() && same->offset == sample.offset);
    error.add(sample.value, same->value);
  }
  EXPECT_LT(error.relative(), long_double_accuracy);
}

TEST(Reference, ASampleIsPartOfTheWholeAndLargeEnough) {
  for (const Case& problem : random_cases(100, 3, 5000, {})) expect_a_fair_sample(problem);
  for (const char* const text :
       {"fft c64 16384", "rfft f32 3x4800", "dct4 f64 3000", "irfft f32 20x21x22 axes=0,1,2"}) {
    expect_a_fair_sample(Case(text));
  }
}

/// The whole of each of these is from Fourier sums, and a small sample from direct ones.
TEST(Reference, BothSumsOfAConvolutionAgree) {
  for (const char* const mode : {"full", "same", "valid", "circular"}) {
    for (const char* const text :
         {"convolve c128 2x9000 filter=300", "correlate c64 90x101 axes=0,1 filter=20x23",
          "correlate f32 24x2x25x27 axes=0,2,3 filter=8x2x9x7"}) {
      expect_a_fair_sample(Case(text).with("mode", mode));
    }
  }
}

TEST(Reference, ASampleOfSignalsIsPartOfTheWhole) {
  const CaseChoices choices{.operations = {"convolve", "correlate", "stft", "istft", "spectrogram"}};
  for (const Case& problem : random_cases(100, 4, 20000, choices)) expect_a_fair_sample(problem);
}

TEST(Reference, ASampleHasTheFirstAndTheLastOutput) {
  for (const char* const text :
       {"fft c64 9x8192", "rfft f32 5x60x70 axes=1,2", "fft c64 99999x2", "gemm f32 90x80x7 batch=9",
        "convolve f32 9x300x400 axes=1,2 filter=5x4", "stft f32 9x99999 frame=100 hop=30",
        "istft c64 9x99999 frame=100 hop=30 padding=50"}) {
    const Call call = Case(text).call();
    const Expected expected = expected_output(call, 0, {.work = 1});
    EXPECT_LT(std::ssize(expected.samples), 3 * least_sample) << text;
    EXPECT_EQ(expected.samples.front().offset, 0) << text;
    EXPECT_EQ(expected.samples.back().offset, element_count(call.output) - 1) << text;
  }
}

TEST(Reference, ReadsTheDataThatIsStored) {
  for (const DType type : {DType::f16, DType::bf16, DType::f32, DType::f64}) {
    const RandomReals reals{.type = type, .positive = type == DType::f32, .start = random_period - 500};
    std::vector<std::byte> stored(1000 * size_of(type));
    reals.fill(stored.data(), 1000);
    double sum = 0;
    double squares = 0;
    for (std::int64_t index = 0; index < 1000; ++index) {
      ASSERT_EQ(load_real(type, &stored[index * size_of(type)]), reals[index]);
      sum += reals[index];
      squares += reals[index] * reals[index];
    }
    EXPECT_NEAR(sum / 1000, reals.positive ? 0.5 : 0, 0.06);
    EXPECT_NEAR(squares / 1000, 1.0 / 3, 0.04);
  }
}

}  // namespace
}  // namespace tilefly::harness
