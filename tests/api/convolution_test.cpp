// Convolutions through the C interface: their arguments, and fixed filters. The verifier checks the solvers.
#include <thread>

#include "api/signals.hpp"

namespace tilefly::test {
namespace {

using Values = std::vector<float>;
using Convolution = AtSite;
INSTANTIATE_TEST_SUITE_P(At, Convolution, all_sites(), testing::PrintToStringParamName());

tilefly_array vector_of(const Floats& floats, std::size_t count) {
  return tilefly_vector(floats.data(), TILEFLY_F32, static_cast<std::int64_t>(count));
}

/// The filter is 1, 10, 100, ..., so that each digit of a result is one sample.
TEST_P(Convolution, ModesAreSciPys) {
  struct Row {
    std::size_t samples;
    std::size_t taps;
    std::int32_t mode;
    Values convolved;
    Values correlated;
  };
  // The first and the last have equal shapes, so only the mode tells their kept plans apart.
  const std::vector<Row> rows{{5, 2, TILEFLY_MODE_SAME, {1, 12, 23, 34, 45}, {10, 21, 32, 43, 54}},
                              {3, 2, TILEFLY_MODE_FULL, {1, 12, 23, 30}, {10, 21, 32, 3}},
                              {4, 3, TILEFLY_MODE_SAME, {12, 123, 234, 340}, {210, 321, 432, 43}},
                              {2, 4, TILEFLY_MODE_SAME, {12, 120}, {2100, 210}},
                              {4, 2, TILEFLY_MODE_VALID, {12, 23, 34}, {21, 32, 43}},
                              {2, 4, TILEFLY_MODE_VALID, {12, 120, 1200}, {2100, 210, 21}},
                              {5, 2, TILEFLY_MODE_CIRCULAR, {51, 12, 23, 34, 45}, {21, 32, 43, 54, 15}}};
  const Floats signal = placed(counting(5));
  const Floats filter = placed({1, 10, 100, 1000});
  for (const Row& row : rows) {
    const Floats result = blank(row.convolved.size());
    const tilefly_array in = vector_of(signal, row.samples);
    const tilefly_array taps = vector_of(filter, row.taps);
    const tilefly_array out = vector_of(result, row.convolved.size());
    EXPECT_OK(tilefly_convolve(&in, &taps, &out, TILEFLY_LAST_AXIS, row.mode, &options));
    expect_near(result.values(), row.convolved, 0.01);
    EXPECT_OK(tilefly_correlate(&in, &taps, &out, TILEFLY_LAST_AXIS, row.mode, &options));
    expect_near(result.values(), row.correlated, 0.01);
  }
}

TEST_P(Convolution, ACorrelationConjugatesItsFilter) {
  const Floats signal = placed({1, 2});
  const Floats filter = placed({0, 1, 3, 0});
  const Floats result = blank(6);
  const tilefly_array in = vector_of(signal, 2);
  const tilefly_array out = view_of(result.data(), TILEFLY_C64, {3});
  for (const std::uint32_t flags : {0, +TILEFLY_CONJUGATE}) {
    const tilefly_array taps = with_flags(view_of(filter.data(), TILEFLY_C64, {2}), flags);
    const float sign = flags == 0 ? -1 : 1;
    EXPECT_OK(tilefly_correlate(&in, &taps, &out, TILEFLY_LAST_AXIS, TILEFLY_MODE_FULL, &options));
    expect_near(result.values(), {3, 0, 6, sign, 0, 2 * sign}, 1e-5);
  }
}

TEST_P(Convolution, AFixedFilterIsReadOnceFromAnywhereInAnyLayout) {
  const Floats signal = placed({1, 2, 3});
  for (const std::int32_t memory : {TILEFLY_MEMORY_HOST, TILEFLY_MEMORY_DEVICE}) {
    if (memory == TILEFLY_MEMORY_DEVICE && test_gpu() == TestGpu::none) continue;
    for (const auto make : {tilefly_plan_convolve, tilefly_plan_correlate}) {
      // The bank {1, 10} and {2, 20}, twice over: backwards, interleaved and with a gap.
      const Floats stored({10, 20, 99, 1, 2}, memory);
      const tilefly_array bank = view_of(stored.data() + 3, TILEFLY_F32, {2, 2, 2}, {0, 1, -3});
      const Floats result = blank(16);
      const OwnedPlan plan = convolution_plan(vector_of(signal, 3), with_flags(bank, TILEFLY_FIXED),
                                              view_of(result.data(), TILEFLY_F32, {2, 2, 4}), options, make);
      const float zero = 0;
      const tilefly_array zeros = view_of(&zero, TILEFLY_F32, {5}, {0});
      const tilefly_array all = vector_of(stored, 5);
      EXPECT_OK(tilefly_copy(&zeros, &all, nullptr));

      EXPECT_OK(run_fixed(plan, signal.data(), result.data()));
      Values expected;
      for (const float scale : {1.0F, 2.0F, 1.0F, 2.0F}) {
        for (const float value :
             make == tilefly_plan_convolve ? Values{1, 12, 23, 30} : Values{10, 21, 32, 3}) {
          expected.push_back(scale * value);
        }
      }
      expect_near(result.values(), expected, 1e-4);
    }
  }
}

TEST_P(Convolution, ThreadsShareAFixedFilter) {
  constexpr std::size_t samples = 700;
  constexpr std::size_t taps = 200;
  constexpr std::size_t length = samples + taps - 1;
  const Floats signal = placed(noise(samples, 1));
  const Floats filter = placed(noise(taps, 2));
  const Floats unfixed = blank(length);
  const tilefly_array in = vector_of(signal, samples);
  const tilefly_array kernel = vector_of(filter, taps);
  const tilefly_array out = vector_of(unfixed, length);
  EXPECT_OK(tilefly_convolve(&in, &kernel, &out, TILEFLY_LAST_AXIS, TILEFLY_MODE_FULL, &options));
  const OwnedPlan plan = convolution_plan(in, with_flags(kernel, TILEFLY_FIXED), out, options);
  const auto work = [&] {
    const Floats result = blank(length);
    EXPECT_OK(run_fixed(plan, signal.data(), result.data()));
    expect_near(result.values(), unfixed.values(), 1e-4);
  };
  const std::array threads{std::jthread(work), std::jthread(work), std::jthread(work)};
}

TEST(FixedFilter, IsCapturedOnItsFirstRun) {
  SKIP_WITHOUT_GPU();
  const Values filter{1, 10};
  const Floats signal({1, 2, 3}, TILEFLY_MEMORY_DEVICE);
  const Floats result(Values(4), TILEFLY_MEMORY_DEVICE);
  const OwnedPlan plan = convolution_plan(vector_of(signal, 3),
                                          with_flags(view_of(filter.data(), TILEFLY_F32, {2}), TILEFLY_FIXED),
                                          vector_of(result, 4), {});
  const ProgramStream stream;
  tilefly_launch launch{};
  launch.stream = stream.get();
  const auto graph =
      stream.capture([&] { EXPECT_OK(run_fixed(plan, signal.data(), result.data(), launch)); });
  EXPECT_EQ(result.values(), Values(4));
  graph();
  stream.synchronize();
  expect_near(result.values(), {1, 12, 23, 30}, 1e-4);
}

TEST(ConvolutionArguments, MistakesAreNamed) {
  using Shape = std::vector<std::int64_t>;
  Values memory(3000);
  const auto at = [&](std::size_t start, const Shape& shape, std::int32_t dtype = TILEFLY_F32) {
    return view_of(&memory[start], dtype, shape);
  };
  const auto convolve = [](const tilefly_array& signal, const tilefly_array& filter, const tilefly_array& out,
                           std::int32_t mode = TILEFLY_MODE_FULL, std::uint32_t axes = TILEFLY_LAST_AXIS) {
    return tilefly_convolve(&signal, &filter, &out, axes, mode, nullptr);
  };
  const auto shaped = [&](const Shape& signal, const Shape& filter, const Shape& out, auto... rest) {
    return convolve(at(0, signal), at(1000, filter), at(2000, out), rest...);
  };
  EXPECT_TRUE(refused(shaped({8}, {0}, {7}), "the filter is empty"));
  EXPECT_TRUE(refused(shaped({0}, {3}, {0}, TILEFLY_MODE_SAME), "the signal is empty"));
  EXPECT_TRUE(refused(shaped({8}, {2, 3}, {2, 8}), "in the mode full out must be 2x10, but is 2x8"));
  EXPECT_TRUE(refused(shaped({8}, {2, 3}, {10}), "out must have rank 2"));
  EXPECT_TRUE(refused(shaped({3, 8}, {2, 3}, {3, 10}), "must be equal or 1"));
  EXPECT_TRUE(refused(shaped({8}, {3}, {10}, 4), "mode is 4"));
  EXPECT_TRUE(refused(shaped({3}, {8}, {3}, TILEFLY_MODE_CIRCULAR), "may not be longer"));
  EXPECT_TRUE(refused(shaped({3, 8}, {4, 3}, {2, 6}, TILEFLY_MODE_VALID, TILEFLY_ALL_AXES), "must cover"));
  EXPECT_TRUE(
      refused(shaped({2, 2, 2, 2}, {2}, {2, 2, 2, 2}, TILEFLY_MODE_SAME, TILEFLY_ALL_AXES), "takes 1 to 3"));
  EXPECT_TRUE(refused(shaped({8}, {3}, {10}, TILEFLY_MODE_FULL, 0U), "names 0 axes"));
  EXPECT_TRUE(refused(shaped({0, INT64_MAX}, {3}, {0, 1}), "at most 2^56"));
  EXPECT_OK(shaped({0, 8}, {3}, {0, 10}));

  const tilefly_array signal = at(0, {8});
  const tilefly_array filter = at(1000, {3});
  const tilefly_array out = at(2000, {10});
  EXPECT_TRUE(refused(convolve(signal, at(1000, {3}, TILEFLY_F64), out), "precisions must be equal"));
  EXPECT_TRUE(refused(convolve(signal, at(1000, {3}, TILEFLY_C64), out), "it must be c64"));
  EXPECT_TRUE(refused(convolve(signal, filter, at(0, {10})), "out overlaps signal"));
  EXPECT_TRUE(refused(convolve(signal, filter, at(1002, {10})), "out overlaps filter"));
  EXPECT_TRUE(
      refused(convolve(with_flags(signal, TILEFLY_FIXED), filter, out), "only for a convolution's filter"));
  EXPECT_TRUE(refused(convolve(signal, with_flags(filter, TILEFLY_FIXED), out), "only for planning"));
  EXPECT_TRUE(refused(tilefly_correlate(&signal, nullptr, &out, 1, 0, nullptr), "filter is NULL"));
  EXPECT_TRUE(
      refused(run_fixed(convolution_plan(signal, filter, out, {}), signal.data, out.data), "filter is NULL"));

  tilefly_plan* plan = nullptr;
  const tilefly_array missing = with_flags(view_of(nullptr, TILEFLY_F32, {3}), TILEFLY_FIXED);
  EXPECT_TRUE(
      refused(tilefly_plan_convolve(&plan, &signal, &missing, &out, 1, 0, nullptr), "read while planning"));
  EXPECT_EQ(memory, Values(3000));
}

}  // namespace
}  // namespace tilefly::test
