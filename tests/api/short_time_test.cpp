// Short-time transforms through the C interface: their arguments, and their windows.
#include <cmath>

#include "api/operations/window.hpp"
#include "api/signals.hpp"

namespace tilefly::test {
namespace {

using Values = std::vector<float>;
using ShortTime = AtSite;
INSTANTIATE_TEST_SUITE_P(At, ShortTime, all_sites(), testing::PrintToStringParamName());

TEST_P(ShortTime, KeptPlansAreToldApartByEveryArgument) {
  const Floats signal = placed(counting(6));
  const Floats result = blank(4);
  Values window{1, 1};
  const auto spectra = [&](std::int64_t hop, std::int64_t length, std::int64_t padding,
                           std::int32_t spectrum) {
    const tilefly_array in = view_of(signal.data(), TILEFLY_F32, {6});
    const tilefly_array weights = view_of(window.data(), TILEFLY_F32, {2});
    const tilefly_array out = view_of(result.data(), TILEFLY_F32, {2, 2});
    EXPECT_OK(tilefly_stft(&in, &weights, &out, hop, length, padding, spectrum, &options));
    return result.values();
  };
  expect_near(spectra(2, 0, 0, TILEFLY_SPECTRUM_POWER), {9, 1, 49, 1}, 1e-4);
  expect_near(spectra(3, 0, 0, TILEFLY_SPECTRUM_POWER), {9, 1, 81, 1}, 1e-4);
  expect_near(spectra(2, 3, 0, TILEFLY_SPECTRUM_POWER), {9, 3, 49, 13}, 1e-4);
  expect_near(spectra(2, 0, 1, TILEFLY_SPECTRUM_POWER), {1, 1, 25, 1}, 1e-4);
  expect_near(spectra(2, 0, 0, TILEFLY_SPECTRUM_MAGNITUDE), {3, 1, 7, 1}, 1e-4);
  window[1] = 0;
  expect_near(spectra(2, 0, 0, TILEFLY_SPECTRUM_POWER), {1, 1, 9, 9}, 1e-4);
}

TEST_P(ShortTime, PlansKeepTheirWindowAndUndoEachOther) {
  const Values values = noise(60, 3);
  const Floats signal = placed(values);
  const Floats bins = blank(std::size_t{2} * 11 * 7 * 2);
  const Floats back = blank(60);
  std::vector<double> window{0, 9, 0.2, 9, 0.7, 9, 1, 9, 0.7, 9, 0.2, 9, 0.1};
  const tilefly_array weights = view_of(&window.back(), TILEFLY_F64, {7}, {-2});
  const tilefly_array rows = view_of(signal.data(), TILEFLY_F32, {2, 30});
  const tilefly_array spectra = view_of(bins.data(), TILEFLY_C64, {2, 11, 7});
  tilefly_plan* plan = nullptr;
  EXPECT_OK(
      tilefly_plan_stft(&plan, &rows, &weights, &spectra, 3, 12, 3, TILEFLY_SPECTRUM_COMPLEX, &options));
  const OwnedPlan forward(plan, tilefly_plan_destroy);
  EXPECT_OK(tilefly_plan_istft(&plan, &spectra, &weights, &rows, 3, 12, 3, &options));
  const OwnedPlan inverse(plan, tilefly_plan_destroy);
  std::ranges::fill(window, 0);
  EXPECT_OK(run(forward, signal.data(), bins.data()));
  EXPECT_OK(run(inverse, bins.data(), back.data()));
  expect_near(back.values(), values, 1e-5);
}

std::optional<std::int64_t> first_by_search(const StftProblem& problem) {
  for (std::int64_t sample = 0; sample < problem.samples; ++sample) {
    double weight = 0;
    for (std::int64_t frame = 0; frame < problem.frames; ++frame) {
      const std::int64_t index = sample + problem.padding - frame * problem.hop;
      if (index >= 0 && index < problem.window.length()) weight += problem.window.values()[index];
    }
    if (weight == 0) return sample;
  }
  return std::nullopt;
}

TEST(Windows, TheFirstSampleWithoutWeightIsFound) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed, cert-*)
  const auto up_to = [&](std::int64_t most) { return static_cast<std::int64_t>(1 + random() % most); };
  int invertible = 0;
  for (int trial = 0; trial < 20000; ++trial) {
    std::vector<double> window(up_to(10));
    for (double& value : window) value = up_to(3) > 1 ? 1 : 0;
    const StftProblem problem{.window = Window(window),
                              .hop = up_to(6),
                              .padding = up_to(12) - 1,
                              .samples = up_to(20),
                              .frames = up_to(8)};
    ASSERT_EQ(api::first_sample_without_weight(problem), first_by_search(problem)) << to_text(problem);
    invertible += first_by_search(problem) ? 0 : 1;
  }
  EXPECT_GT(invertible, 1000);
}

/// Arguments that are right, for each check to spoil one.
struct ShortTimeArguments : testing::Test {
  [[nodiscard]] tilefly_status forward() const {
    return tilefly_stft(&signal, &window, &spectra, hop, length, padding, spectrum, nullptr);
  }
  [[nodiscard]] tilefly_status inverse() const {
    return tilefly_istft(&spectra, &window, &signal, hop, length, padding, nullptr);
  }

  template <class Field>
  tilefly_status forward_with(Field& field, std::type_identity_t<Field> value) {
    std::swap(field, value);
    const tilefly_status status = forward();
    field = value;
    return status;
  }

  Values memory = Values(1000);
  std::vector<double> weights{0, 0.5, 1, 0.5};
  tilefly_array signal = view_of(memory.data(), TILEFLY_F32, {8});
  tilefly_array window = view_of(weights.data(), TILEFLY_F64, {4});
  tilefly_array spectra = view_of(&memory[500], TILEFLY_C64, {4, 3});
  std::int64_t hop = 2;
  std::int64_t length = 0;
  std::int64_t padding = 2;
  std::int32_t spectrum = TILEFLY_SPECTRUM_COMPLEX;
};

TEST_F(ShortTimeArguments, MistakesAreNamed) {
  EXPECT_OK(forward());
  EXPECT_TRUE(refused(forward_with(hop, 0), "hop is 0; it must be at least 1"));
  EXPECT_TRUE(refused(forward_with(hop, INT64_MAX), "sizes overflow"));
  EXPECT_TRUE(refused(forward_with(padding, -1), "padding is -1"));
  EXPECT_TRUE(refused(forward_with(padding, INT64_MAX), "sizes overflow"));
  EXPECT_TRUE(refused(forward_with(length, 3), "length is 3, but the window has 4"));
  EXPECT_TRUE(refused(forward_with(length, 8), "it must be 4x5"));
  EXPECT_TRUE(refused(forward_with(spectrum, 3), "spectrum is 3"));
  EXPECT_TRUE(refused(forward_with(spectrum, TILEFLY_SPECTRUM_POWER), "it must be f32"));
  EXPECT_TRUE(refused(forward_with(spectra.rank, 1), "must have frames and bins"));
  EXPECT_TRUE(refused(forward_with(spectra.data, signal.data), "spectra overlaps signal"));
  EXPECT_TRUE(refused(forward_with(signal.shape[0], 0), "needs at least one sample"));
  EXPECT_OK(forward_with(spectra.shape[0], 0));

  EXPECT_TRUE(refused(tilefly_stft(&signal, nullptr, &spectra, 1, 0, 0, 0, nullptr), "window is NULL"));
  EXPECT_TRUE(refused(forward_with(window.data, nullptr), "window.data is NULL"));
  EXPECT_TRUE(refused(forward_with(window.dtype, TILEFLY_C64), "must be f32 or f64"));
  EXPECT_TRUE(refused(forward_with(window.memory, TILEFLY_MEMORY_DEVICE), "keep it on the host"));
  for (const std::int64_t count : {0, (1 << 24) + 1}) {
    EXPECT_TRUE(refused(forward_with(window.shape[0], count), "a vector of 1 to 16777216 values"));
  }
  for (const double value : {std::nan(""), -HUGE_VAL, 1e39}) {
    EXPECT_TRUE(refused(forward_with(weights[2], value), "window[2] is"));
  }
}

TEST_F(ShortTimeArguments, AWindowThatCannotBeInvertedHasItsWayOut) {
  EXPECT_OK(inverse());
  signal.shape[0] = 9;
  EXPECT_TRUE(refused(inverse(), "give sample 8 no weight; pass more frames"));
  hop = 4;
  EXPECT_TRUE(refused(inverse(), "give sample 2 no weight; use a smaller hop"));
  padding = 0;
  weights[0] = 1e-17;  // What rounding leaves of a 0.
  EXPECT_TRUE(refused(inverse(), "give sample 0 no weight; use more padding"));
}

TEST_F(ShortTimeArguments, TheLongestSignalIsCheckedAtOnce) {
  spectra.shape[0] = std::int64_t{1} << 48;
  signal.shape[0] = 2 * spectra.shape[0] + 1;
  EXPECT_TRUE(refused(inverse(), "sample 562949953421312 no weight"));
}

}  // namespace
}  // namespace tilefly::test
