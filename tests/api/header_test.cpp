// The C++ header.
#include <gtest/gtest.h>

#include <array>
#include <tilefly/tilefly.hpp>

namespace {

using tilefly::Kind;
using tilefly::Norm;
using tilefly::view;
using Complex = std::complex<double>;
using Complexes = std::vector<Complex>;
using Reals = std::vector<double>;

static_assert(std::is_convertible_v<tilefly::View<float>, tilefly::View<const float>>);
static_assert(!std::is_convertible_v<tilefly::View<const float>, tilefly::View<float>>);
static_assert(std::is_same_v<tilefly::Scalar<tilefly::Half>, float>);
static_assert(tilefly::Axes{0, -1}.mask() == (TILEFLY_AXIS(0) | TILEFLY_LAST_AXIS));

template <class Value>
void expect_near(const std::vector<Value>& values, const std::vector<Value>& expected) {
  for (std::size_t index = 0; index < expected.size(); ++index) {
    EXPECT_LT(std::abs(values.at(index) - expected[index]), 1e-5) << "at " << index;
  }
}

TEST(CppHeader, TransformsInAllFourRealDirections) {
  const Reals signal{1, 2, 3, 4};
  Complexes half(3);
  Reals back(4);
  tilefly::fft(view(signal), view(half));
  expect_near(half, {10, {-2, 2}, -2});
  tilefly::plan_ifft(view(half), view(back)).run(half.data(), back.data());
  expect_near(back, signal);
  tilefly::ifft(view(signal), view(half), {0}, Norm::none);
  expect_near(half, {10, {-2, -2}, -2});
  tilefly::plan_fft(view(half), view(back), tilefly::all_axes, Norm::forward).run(half.data(), back.data());
  expect_near(back, signal);
}

TEST(CppHeader, CentersAndConjugates) {
  const Complexes impulse{0, {0, 1}, 0};
  Complexes spectrum(3);
  tilefly::fft(view(impulse).centered().conjugated(), view(spectrum));
  expect_near(spectrum, Complexes(3, {0, -1}));
  tilefly::ifft(view(spectrum), view(spectrum).centered());
  expect_near(spectrum, {0, {0, -1}, 0});
}

TEST(CppHeader, PadsCropsAndWidens) {
  const std::vector<tilefly::NarrowComplex<std::int8_t>> samples{{1, 0}, {0, -2}};
  std::vector<std::complex<float>> bins(4);
  std::vector<std::complex<float>> back(2);
  tilefly::fft_sized(view(samples), view(bins), {4});
  expect_near(bins, {{1, -2}, -1, {1, 2}, 3});
  tilefly::plan_ifft_sized(view(bins), view(back), {4}).run(bins.data(), back.data());
  expect_near(back, {1, {0, -2}});
  tilefly::plan_fft_sized(view(samples), view(back).around_zero(), {4}).run(samples.data(), back.data());
  expect_near(back, {{1, -2}, 3});
  tilefly::ifft_sized(view(bins), view(back).centered(), {4});
  expect_near(back, {0, 1});
  EXPECT_THROW(tilefly::fft_sized(view(samples), view(bins), {0, 4}), tilefly::Error);
}

TEST(CppHeader, OrthogonalizesApartFromTheNorm) {
  const Reals ones{1, 1};
  Reals first(1);
  tilefly::r2r_sized(view(ones), view(first), {Kind::dct2}, {8}, tilefly::orthogonalize(Norm::none));
  expect_near(first, {4 / std::sqrt(2)});
  tilefly::plan_r2r_sized(view(ones), view(first), {Kind::dct2}, {8},
                          tilefly::orthogonalize(Norm::ortho, false))
      .run(ones.data(), first.data());
  expect_near(first, {1});
  tilefly::ir2r_sized(view(ones), view(first), {Kind::dct3}, {8});
  expect_near(first, {0.25});
  tilefly::plan_ir2r_sized(view(ones), view(first), {Kind::dct3}, {8}, Norm::none)
      .run(ones.data(), first.data());
  expect_near(first, {4});
}

TEST(CppHeader, ReflectsASignalsEnds) {
  const Reals signal{1, 2, 4};
  const Reals window{1, 0, 0};
  Reals sizes(6);
  tilefly::stft(view(signal).reflected(), view(window), view(sizes, {3, 2}), {3, 0, 2},
                tilefly::Spectrum::magnitude);
  expect_near(sizes, {4, 4, 2, 2, 1, 1});
}

TEST(CppHeader, ConvolvesInOneCallInAPlanAndInChunks) {
  const Reals signal{1, 2, 3};
  const Reals filter{1, 10};
  Reals out(4);
  tilefly::convolve(view(signal), view(filter), view(out));
  expect_near(out, {1, 12, 23, 30});
  tilefly::correlate(view(signal), view(filter), view(out, {2}), {0}, tilefly::Mode::valid);
  expect_near(out, {21, 32});
  tilefly::plan_convolve(view(signal), view(filter).fixed(), view(out, {3}), {0}, tilefly::Mode::circular)
      .run(signal.data(), out.data());
  expect_near(out, {31, 12, 23});
  tilefly::plan_correlate(view(signal), view(filter), view(out))
      .run(signal.data(), filter.data(), out.data());
  expect_near(out, {10, 21, 32, 3});

  tilefly::StreamingFilter streaming(view(signal), view(filter), view(out, {3}));
  streaming.apply(view(signal), view(out, {3}));
  streaming.reset();
  streaming.apply(view(signal), view(out, {3}));
  streaming.flush(tilefly::View(&out[3], {1}));
  expect_near(out, {1, 12, 23, 30});
}

TEST(CppHeader, TransformsFramesThereAndBack) {
  const Reals signal{1, 2, 3};
  const Reals window{1, 1};
  const tilefly::Framing framing{2, 0, 1};
  Reals power(4);
  tilefly::stft(view(signal), view(window), view(power, {2, 2}), framing, tilefly::Spectrum::power);
  expect_near(power, {1, 1, 25, 1});

  Complexes bins(4);
  const auto spectra = view(bins, {2, 2});
  tilefly::plan_stft(view(signal), view(window), spectra, framing).run(signal.data(), bins.data());
  expect_near(bins, {1, -1, 5, -1});
  Reals back(3);
  tilefly::istft(spectra, view(window), view(back), framing);
  expect_near(back, signal);
  tilefly::plan_istft(spectra, view(window), view(back), framing).run(bins.data(), power.data());
  expect_near(power, signal);
}

TEST(CppHeader, BatchesThroughTablesOfPointers) {
  const Reals left{1, 2, 3, 4};
  const Reals right{1, 10};
  Reals first(1);
  Reals second(1);
  const std::array lefts{&left[2], left.data()};
  const std::array outputs{first.data(), second.data()};
  tilefly::matmul(tilefly::View<const double>(nullptr, {1, 2}).through_table(lefts.data(), 2),
                  view(right, {2, 1}), view(first, {1, 1}).through_table(outputs.data(), 2));
  EXPECT_EQ(first[0], 43);
  EXPECT_EQ(second[0], 21);
}

TEST(CppHeader, RealToRealKinds) {
  const Reals signal{1, 2, 3, 4};
  Reals values(4);
  tilefly::r2r(view(signal), view(values), {Kind::dct2});
  expect_near(values, {20, -6.30864, 0, -0.44834});
  tilefly::ir2r(view(values), view(values), {Kind::dct2});
  expect_near(values, signal);
  const auto square = view(values, {2, 2});
  tilefly::plan_r2r(square, square, {Kind::dct1, Kind::none}).run(values.data(), values.data());
  expect_near(values, {4, 6, -2, -2});
  tilefly::plan_ir2r(square, square, {Kind::dct1, Kind::none}).run(values.data(), values.data());
  expect_near(values, signal);
}

TEST(CppHeader, Products) {
  const Reals values{1, 2, 3, 4};
  const auto a = view(values, {2, 2});
  Reals c(4);
  tilefly::matmul(a, a.transposed(), view(c, {2, 2}));
  EXPECT_EQ(c, (Reals{5, 11, 11, 25}));
  tilefly::gemm(2, a, view(values, {2}), -1, tilefly::View(c.data(), {2}, {3}));
  EXPECT_EQ(c, (Reals{5, 11, 11, -3}));

  const auto later = tilefly::View<double>(nullptr, {2, 2}).in(tilefly::Memory::host);
  tilefly::plan_gemm(later, later, later).run(values.data(), values.data(), c.data());
  EXPECT_EQ(c, (Reals{7, 10, 15, 22}));
  const auto one = view(values, {});
  tilefly::plan_gemm(one, later, later, one, later)
      .run(&values[1], values.data(), values.data(), one.data(), c.data());
  EXPECT_EQ(c, (Reals{21, 30, 45, 66}));
}

TEST(CppHeader, PassesValuesThrough) {
  EXPECT_STREQ(tilefly::version(), tilefly_version());
  EXPECT_EQ(tilefly::next_fast_size(1021), 1024);
}

TEST(CppHeader, WisdomSurvivesExportAndImport) {
  Complexes values(48);
  tilefly::Options options;
  options.effort = TILEFLY_EFFORT_MEASURE;
  tilefly::fft(view(values), view(values), tilefly::last_axis, Norm::backward, options);
  const std::string wisdom = tilefly::export_wisdom();
  EXPECT_NE(wisdom.find("fft c128 48"), std::string::npos) << wisdom;
  tilefly::forget_wisdom();
  EXPECT_EQ(tilefly::export_wisdom(), "");
  tilefly::import_wisdom(wisdom);
  EXPECT_EQ(tilefly::export_wisdom(), wisdom);
}

TEST(CppHeader, ThrowsWithTheStatusAndTheMessage) {
  tilefly::Buffer<Complex> buffer(4, tilefly::Memory::host);
  try {
    tilefly::fft(view(buffer), view(buffer, {3}));
    ADD_FAILURE() << "nothing was thrown";
  } catch (const tilefly::Error& error) {
    EXPECT_EQ(error.status(), TILEFLY_INVALID);
    EXPECT_STREQ(error.what(), tilefly_last_error());
  }
  Reals reals(4);
  EXPECT_THROW(view(buffer, {2, 3}), tilefly::Error);
  EXPECT_THROW(tilefly::View(buffer.data(), {2, 2}, {1}), tilefly::Error);
  EXPECT_THROW(tilefly::r2r(view(reals), view(reals), {Kind::dct2, Kind::dct2}), tilefly::Error);
  EXPECT_THROW(tilefly::Axes{8}, tilefly::Error);
  EXPECT_THROW(tilefly::next_fast_size(-1), tilefly::Error);
  EXPECT_THROW(tilefly::import_wisdom(std::to_string(tilefly::export_wisdom().size())), tilefly::Error);
  EXPECT_THROW(tilefly::Buffer<double>(SIZE_MAX / 4, tilefly::Memory::host), tilefly::Error);
}

}  // namespace
