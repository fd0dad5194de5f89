// Padded, cropped and narrow transforms: what they refuse, and what the one-call forms must tell apart.
// tests/cli/sized_test.py holds their results against NumPy's.
#include <array>

#include "api/arrays.hpp"

namespace tilefly::test {
namespace {

using Sizes = std::vector<std::int64_t>;

tilefly_array with(tilefly_array array, std::uint32_t flags) {
  array.flags = flags;
  return array;
}

tilefly_status sized_fft(const tilefly_array& in, const tilefly_array& out, const Sizes& lengths) {
  return tilefly_fft_sized(&in, &out, lengths.data(), TILEFLY_NORM_NONE, nullptr);
}

/// Every test's calls fail or are empty, so the output must come through untouched.
class SizedRefusals : public testing::Test {
 protected:
  void TearDown() override { EXPECT_EQ(output, counting(output.size())); }

  tilefly_array from(std::int32_t dtype, const Sizes& shape) { return view_of(input.data(), dtype, shape); }
  tilefly_array to(std::int32_t dtype, const Sizes& shape) { return view_of(output.data(), dtype, shape); }

  std::vector<float> input = std::vector<float>(256, 0.5F);
  std::vector<float> output = counting(256);
  tilefly_array in = from(TILEFLY_C64, {3, 4});
  tilefly_array out = to(TILEFLY_C64, {3, 8});
};

TEST_F(SizedRefusals, ShapesThatDoNotFitTheLengths) {
  EXPECT_TRUE(refused(fft(in, out), "their shapes must be equal"));
  EXPECT_TRUE(
      refused(tilefly_ifft_sized(&in, &out, nullptr, 0, nullptr), "tilefly_ifft_sized: lengths is NULL"));
  EXPECT_TRUE(refused(tilefly_fft_sized(&in, nullptr, nullptr, 0, nullptr), "out is NULL"));
  EXPECT_TRUE(refused(sized_fft(in, out, {0, -8}), "lengths[1] is -8"));
  EXPECT_TRUE(refused(sized_fft(in, out, {3, 0}), "in is 3x4 but out is 3x8; lengths[1] is 0"));
  EXPECT_TRUE(refused(sized_fft(in, to(TILEFLY_C64, {8}), {8}), "ranks"));
  EXPECT_TRUE(refused(sized_fft(in, out, {0, 7}), "out.shape[1] is 8, but the transform gives only 7"));
  EXPECT_TRUE(
      refused(sized_fft(from(TILEFLY_F32, {3, 4}), out, {0, 8}), "only 5 values there; a half spectrum"));
  EXPECT_TRUE(refused(sized_fft(from(TILEFLY_C64, {3, 0}), out, {0, 8}), "at least one input value"));
  EXPECT_TRUE(refused(sized_fft(in, out, {INT64_MAX, INT64_MAX}), "overflow"));
  EXPECT_OK(sized_fft(in, to(TILEFLY_C64, {3, 0}), {0, 8}));
}

TEST_F(SizedRefusals, FlagsThatDoNotFit) {
  EXPECT_TRUE(
      refused(fft(with(in, TILEFLY_AROUND_ZERO), to(TILEFLY_C64, {3, 4})), "only for tilefly_fft_sized"));
  EXPECT_TRUE(refused(sized_fft(in, with(out, TILEFLY_AROUND_ZERO | TILEFLY_CENTERED), {0, 8}), "clear one"));
  for (const std::uint32_t flag : {TILEFLY_AROUND_ZERO, TILEFLY_CENTERED})
    EXPECT_TRUE(
        refused(sized_fft(with(in, flag), to(TILEFLY_C64, {3, 2}), {0, 2}), "cropped only at its end"));
  EXPECT_TRUE(
      refused(sized_fft(with(in, TILEFLY_REFLECT), out, {0, 8}), "only for the signal of tilefly_stft"));
  const tilefly_array window = from(TILEFLY_F32, {4});
  const tilefly_array signal = with(to(TILEFLY_C64, {12}), TILEFLY_REFLECT);
  EXPECT_TRUE(
      refused(tilefly_istft(&in, &window, &signal, 4, 0, 0, nullptr), "only for the signal of tilefly_stft"));
}

TEST_F(SizedRefusals, KindsAndNormsThatDoNotFit) {
  const tilefly_array real = from(TILEFLY_F32, {3, 4});
  const tilefly_array result = to(TILEFLY_F32, {3, 1});
  const auto r2r = [&](std::array<std::int32_t, 2> kinds, const Sizes& lengths, std::int32_t norm = 0) {
    return tilefly_r2r_sized(&real, &result, kinds.data(), lengths.data(), norm, nullptr);
  };
  EXPECT_TRUE(refused(r2r({0, TILEFLY_KIND_DCT2}, {3, 8}), "lengths[0] is 3 and kinds[0] is 0"));
  EXPECT_TRUE(refused(r2r({0, TILEFLY_KIND_DCT2}, {0, 0}), "lengths[1] is 0 and kinds[1] is 2"));
  EXPECT_TRUE(refused(r2r({0, TILEFLY_KIND_DCT1}, {0, 1}), "at least 2"));
  for (const std::int32_t norm :
       {TILEFLY_ORTHOGONALIZE | TILEFLY_NO_ORTHOGONALIZE, TILEFLY_ORTHOGONALIZE | 4, -1})
    EXPECT_TRUE(refused(r2r({0, TILEFLY_KIND_DCT2}, {0, 8}, norm), "alone or with one of"));
  EXPECT_TRUE(refused(tilefly_fft_sized(&in, &out, Sizes{0, 8}.data(), TILEFLY_ORTHOGONALIZE, nullptr),
                      "norm is 16"));
}

TEST_F(SizedRefusals, SharedMemory) {
  EXPECT_TRUE(
      refused(sized_fft(to(TILEFLY_C64, {3, 4}), out, {0, 8}), "cannot be in place", TILEFLY_UNSUPPORTED));
  const tilefly_array halves = to(TILEFLY_CF16, {8});
  EXPECT_TRUE(refused(fft(halves, halves), "cannot be in place", TILEFLY_UNSUPPORTED));
  EXPECT_TRUE(refused(sized_fft(view_of(&output[47], TILEFLY_CI8, {3, 4}), out, {0, 8}), "out overlaps in"));
}

TEST_F(SizedRefusals, NarrowTypesWhereTheyHaveNoMeaning) {
  EXPECT_TRUE(refused(fft(in, to(TILEFLY_CI16, {3, 4})), "only the input may hold integers"));
  EXPECT_TRUE(refused(fft(from(TILEFLY_CI8, {3, 4}), to(TILEFLY_C128, {3, 4})), "in is ci8 and out is c128"));
  EXPECT_TRUE(refused(fft(from(TILEFLY_I16, {3, 4}), to(TILEFLY_CF16, {3, 4})), "n/2 + 1"));
  EXPECT_TRUE(refused(fft(view_of(reinterpret_cast<char*>(input.data()) + 1, TILEFLY_CI16, {3, 8}), out),
                      "ci16 values must be aligned to 2"));
  const tilefly_array samples = from(TILEFLY_I16, {4});
  const tilefly_array real = from(TILEFLY_F32, {4});
  const tilefly_array result = to(TILEFLY_F32, {4});
  const tilefly_array spectra = to(TILEFLY_C64, {1, 3});
  const auto expect_refused = [](tilefly_status status) {
    EXPECT_TRUE(refused(status, "is i16, which only Fourier", TILEFLY_UNSUPPORTED));
  };
  expect_refused(tilefly_matmul(&samples, &samples, &result, nullptr));
  expect_refused(tilefly_convolve(&samples, &real, &result, 1, TILEFLY_MODE_SAME, nullptr));
  expect_refused(tilefly_stft(&samples, &real, &spectra, 1, 0, 0, 0, nullptr));
  const tilefly_array conjugated = with(from(TILEFLY_CF16, {4}), TILEFLY_CONJUGATE);
  const tilefly_array halves = to(TILEFLY_CF16, {4});
  EXPECT_TRUE(refused(tilefly_copy(&conjugated, &halves, nullptr), "cannot conjugate", TILEFLY_UNSUPPORTED));
}

TEST(Sized, EqualViewsWithOtherLengthsOrFlagsGetOtherPlans) {
  const std::vector<float> impulse{0, 0, 1, 0};
  std::vector<float> bins(4);
  const tilefly_array in = view_of(impulse.data(), TILEFLY_C64, {2});
  const tilefly_array out = view_of(bins.data(), TILEFLY_C64, {2});
  EXPECT_OK(sized_fft(in, out, {2}));
  expect_near(bins, {1, 0, -1, 0}, 1e-6);
  EXPECT_OK(sized_fft(in, out, {4}));
  expect_near(bins, {1, 0, 0, -1}, 1e-6);
  EXPECT_OK(sized_fft(with(in, TILEFLY_AROUND_ZERO), out, {4}));
  expect_near(bins, {1, 0, 0, 1}, 1e-6);
}

TEST(Sized, AStrideIsIgnoredAtALengthOfOne) {
  const std::vector<float> value{2, 3};
  std::vector<float> bins(6);
  EXPECT_OK(sized_fft(view_of(value.data(), TILEFLY_C64, {1, 1}, {INT64_MIN, INT64_MAX}),
                      view_of(bins.data(), TILEFLY_C64, {1, 3}, {INT64_MIN, 1}), {5, 3}));
  expect_near(bins, {2, 3, 2, 3, 2, 3}, 1e-6);
}

TEST(Sized, ALongerInputMayBeInPlace) {
  std::vector<float> values = counting(6);
  EXPECT_OK(
      sized_fft(view_of(values.data(), TILEFLY_C64, {3}), view_of(values.data(), TILEFLY_C64, {2}), {2}));
  expect_near(values, {4, 6, -2, -2, 5, 6}, 1e-6);
}

TEST(Narrow, ResultsThatAreTooLargeBecomeInfinite) {
  const std::array<std::int16_t, 4> samples{-32768, -32768, -32768, -32768};
  std::array<std::uint16_t, 6> bins{};
  EXPECT_OK(fft(view_of(samples.data(), TILEFLY_I16, {4}), view_of(bins.data(), TILEFLY_CF16, {3})));
  EXPECT_EQ(bins[0], 0xFC00);
  EXPECT_EQ(bins[2] & 0x7FFF, 0);
}

}  // namespace
}  // namespace tilefly::test
