// What the C interface refuses, and what it must accept.
#include <array>
#include <cstddef>
#include <thread>

#include "api/arrays.hpp"
#include "base/format.hpp"
#include "gpu/caller.hpp"
#include "gpu/support.hpp"

namespace tilefly::test {
namespace {

/// Every test's calls fail or are empty, so the output must come through untouched.
class Refusals : public testing::Test {
 protected:
  void TearDown() override { EXPECT_EQ(output, counting(output.size())); }

  tilefly_array from(std::int32_t dtype, const std::vector<std::int64_t>& shape) {
    return view_of(input.data(), dtype, shape);
  }
  tilefly_array to(std::int32_t dtype, const std::vector<std::int64_t>& shape) {
    return view_of(output.data(), dtype, shape);
  }

  template <class Value>
  tilefly_status with_option(Value tilefly_options::* field, Value value) {
    tilefly_options options{};
    options.*field = value;
    return fft(in, out, 1, options);
  }

  template <class Value>
  tilefly_status with_output(Value tilefly_array::* field, Value value) {
    tilefly_array changed = out;
    changed.*field = value;
    return fft(in, changed);
  }

  static tilefly_status matmul(const tilefly_array& a, const tilefly_array& b, const tilefly_array& c) {
    return tilefly_matmul(&a, &b, &c, nullptr);
  }

  std::vector<float> input = std::vector<float>(512, 0.5F);
  std::vector<float> output = counting(512);
  tilefly_array in = from(TILEFLY_C64, {4, 6});
  tilefly_array out = to(TILEFLY_C64, {4, 6});
};

TEST_F(Refusals, BrokenViews) {
  EXPECT_TRUE(refused(tilefly_fft(nullptr, &out, 1, 0, nullptr), "tilefly_fft: in is NULL"));
  EXPECT_TRUE(refused(with_output(&tilefly_array::rank, 9), "out.rank is 9"));
  EXPECT_TRUE(refused(with_output(&tilefly_array::dtype, 0), "out.dtype is 0"));
  EXPECT_TRUE(refused(with_output(&tilefly_array::memory, 3), "out.memory is 3"));
  EXPECT_TRUE(refused(with_output(&tilefly_array::flags, 0x80000000U), "unknown bits 0x80000000"));
  EXPECT_TRUE(refused(with_output(&tilefly_array::flags, 8U), "TILEFLY_POINTER_TABLE"));
  EXPECT_TRUE(refused(with_output(&tilefly_array::flags, 1U), "TILEFLY_CONJUGATE"));
  EXPECT_TRUE(refused(with_output(&tilefly_array::flags, 2U), "TILEFLY_IN_PLACE"));
  EXPECT_TRUE(refused(with_output<void*>(&tilefly_array::data, nullptr), "out.data is NULL"));
  EXPECT_TRUE(
      refused(with_output<void*>(&tilefly_array::data, static_cast<char*>(out.data) + 2), "aligned to 4"));
  EXPECT_TRUE(refused(fft(in, to(TILEFLY_C64, {4, -6})), "shape[1] is -6"));
  EXPECT_TRUE(refused(fft(tilefly_dense(input.data(), TILEFLY_C64, 2, nullptr), out), "in.rank"));
}

TEST_F(Refusals, IntegersAndTruthValuesOutsideExpressionsAndCopies) {
  const tilefly_array real = from(TILEFLY_F32, {4});
  const tilefly_array result = to(TILEFLY_F32, {4});
  const std::int32_t kind = TILEFLY_KIND_DCT2;
  for (const std::int32_t dtype : {TILEFLY_I32, TILEFLY_I64, TILEFLY_BOOL}) {
    const tilefly_array exact = from(dtype, {4});
    const tilefly_array exact_result = to(dtype, {4});
    const auto expect_refused = [](tilefly_status status) {
      EXPECT_TRUE(refused(status, "which only expressions and copies take"));
    };
    expect_refused(fft(exact, exact_result));
    expect_refused(tilefly_r2r(&real, &exact_result, &kind, 0, nullptr));
    expect_refused(matmul(exact, exact, to(dtype, {})));
    expect_refused(tilefly_convolve(&real, &exact, &result, 1, TILEFLY_MODE_SAME, nullptr));
    expect_refused(tilefly_stft(&real, &exact, &out, 1, 0, 0, 0, nullptr));
    expect_refused(tilefly_istft(&in, &real, &exact_result, 1, 0, 0, nullptr));
    tilefly_filter* state = nullptr;
    expect_refused(tilefly_filter_create(&state, &real, &exact, &result, nullptr));
  }
}

TEST_F(Refusals, SizesThatOverflow) {
  EXPECT_TRUE(refused(fft(in, to(TILEFLY_C64, {INT64_MAX, INT64_MAX, 2})), "overflow"));
  for (const std::int64_t stride : {INT64_MIN, INT64_MAX, std::int64_t{1} << 60}) {
    EXPECT_TRUE(refused(fft(view_of(input.data(), TILEFLY_C64, {4, 6}, {stride, 1}), out), "overflow"));
  }
}

TEST_F(Refusals, TransformsThatDoNotFit) {
  EXPECT_TRUE(refused(fft(in, to(TILEFLY_C64, {6, 4})), "in is 4x6 but out is 6x4"));
  EXPECT_TRUE(refused(fft(in, to(TILEFLY_C64, {24})), "ranks"));
  EXPECT_TRUE(refused(fft(in, to(TILEFLY_C128, {4, 6})), "precisions"));
  EXPECT_TRUE(refused(fft(in, out, TILEFLY_AXIS(2)), "rank 2"));
  EXPECT_TRUE(refused(tilefly_ifft(&in, &out, 1, 4, nullptr), "tilefly_ifft: norm is 4"));
  EXPECT_TRUE(refused(fft(from(TILEFLY_F32, {4, 6}), out), "n/2 + 1"));
  EXPECT_TRUE(refused(fft(from(TILEFLY_F32, {4, 12}), out), "half spectrum of 7"));
  EXPECT_TRUE(refused(fft(from(TILEFLY_F32, {6, 6}), out), "transformed one"));
  EXPECT_TRUE(refused(fft(from(TILEFLY_F32, {0}), to(TILEFLY_C64, {1})), "at least one"));
  EXPECT_TRUE(refused(fft(from(TILEFLY_F32, {4}), to(TILEFLY_F32, {4})), "tilefly_r2r"));
  EXPECT_TRUE(refused(fft(from(TILEFLY_F16, {4}), to(TILEFLY_F16, {4})),
                      "in is f16 and out is f16; make one of them complex"));
}

TEST_F(Refusals, RealToRealTransformsThatDoNotFit) {
  tilefly_array real = from(TILEFLY_F32, {3, 1});
  const tilefly_array result = to(TILEFLY_F32, {3, 1});
  const auto r2r = [&](std::array<std::int32_t, 2> kinds) {
    return tilefly_r2r(&real, &result, kinds.data(), 0, nullptr);
  };
  EXPECT_TRUE(refused(r2r({0, TILEFLY_KIND_DCT1}), "at least 2"));
  EXPECT_TRUE(refused(r2r({12, 0}), "kinds[0] is 12"));
  EXPECT_TRUE(refused(tilefly_ir2r(&real, &result, nullptr, 0, nullptr), "kinds is NULL"));
  EXPECT_TRUE(refused(tilefly_r2r(&in, &out, std::array{2, 2}.data(), 0, nullptr), "must be real"));
  real.flags = TILEFLY_CENTERED;
  EXPECT_TRUE(refused(r2r({TILEFLY_KIND_DCT2, 0}), "TILEFLY_CENTERED"));
}

TEST_F(Refusals, ProductsThatDoNotFit) {
  EXPECT_TRUE(
      refused(matmul(in, in, out), "tilefly_matmul: a is 4x6 but b is 4x6; a's columns must equal b's rows"));
  EXPECT_TRUE(refused(matmul(in, from(TILEFLY_C64, {6, 5}), out), "is 4x5"));
  EXPECT_TRUE(refused(matmul(in, from(TILEFLY_C64, {6}), to(TILEFLY_C64, {4, 1})), "a vector of 4"));
  EXPECT_TRUE(refused(matmul(in, from(TILEFLY_F32, {6, 6}), out), "b is f32"));
  EXPECT_TRUE(refused(matmul(in, from(TILEFLY_C64, {}), out), "at least one axis"));
  EXPECT_TRUE(refused(matmul(from(TILEFLY_C64, {2, 1, 1}), from(TILEFLY_C64, {3, 1, 1}), out), "batch"));
  const tilefly_array square = from(TILEFLY_C64, {6, 6});
  EXPECT_TRUE(refused(tilefly_gemm(&in, &in, &square, nullptr, &out, nullptr), "alpha is 4x6"));
  const tilefly_array real = from(TILEFLY_F32, {});
  EXPECT_TRUE(refused(tilefly_gemm(nullptr, &in, &square, &real, &out, nullptr), "beta is f32"));
  EXPECT_TRUE(refused(matmul(out, square, out), "c overlaps a"));
}

TEST_F(Refusals, Overlap) {
  EXPECT_TRUE(refused(fft(view_of(&output[46], TILEFLY_C64, {4, 6}), out), "out overlaps in"));
  EXPECT_TRUE(refused(tilefly_copy(&out, &out, nullptr), "to overlaps from"));
  for (const std::int64_t stride : {0, 5, -5}) {
    EXPECT_TRUE(
        refused(fft(in, view_of(&output[64], TILEFLY_C64, {4, 6}, {stride, 1})), "out overlaps itself"));
  }
  // The same again where the plan is already cached.
  EXPECT_OK(fft(in, view_of(&input[48], TILEFLY_C64, {4, 6})));
  EXPECT_TRUE(refused(fft(view_of(&output[46], TILEFLY_C64, {4, 6}), out), "out overlaps in"));
}

TEST_F(Refusals, Options) {
  EXPECT_TRUE(refused(with_option(&tilefly_options::backend, 4), "options.backend is 4"));
  EXPECT_TRUE(refused(with_option(&tilefly_options::effort, 3), "options.effort is 3"));
  EXPECT_TRUE(refused(with_option(&tilefly_options::accuracy, -1), "options.accuracy is -1"));
  EXPECT_TRUE(refused(with_option(&tilefly_options::threads, -1), "options.threads"));
  EXPECT_TRUE(refused(with_option(&tilefly_options::device, -1), "options.device"));
  EXPECT_TRUE(refused(with_option(&tilefly_options::reserved, 1U), "reserved", TILEFLY_UNSUPPORTED));
  EXPECT_TRUE(refused(with_option(&tilefly_options::solver, +"nonesuch"), "no solver \"nonesuch\""));
  EXPECT_TRUE(refused(with_option(&tilefly_options::solver, +"staging"), "on the CPU", TILEFLY_UNSUPPORTED));
  EXPECT_TRUE(
      refused(with_option(&tilefly_options::solver, +"cpu-buffered"), "not in place", TILEFLY_UNSUPPORTED));
  for (const std::size_t size : {std::size_t{4}, offsetof(tilefly_options, solver) + 4, SIZE_MAX}) {
    EXPECT_TRUE(refused(with_option(&tilefly_options::size, size), "options.size"));
  }
}

TEST_F(Refusals, PlanningCalls) {
  auto* plan = reinterpret_cast<tilefly_plan*>(this);
  tilefly_options options{};
  options.stream = this;
  EXPECT_TRUE(refused(tilefly_plan_fft(&plan, &in, &out, 1, 0, &options), "stream"));
  EXPECT_EQ(plan, nullptr);
  EXPECT_TRUE(refused(tilefly_plan_fft(nullptr, &in, &out, 1, 0, nullptr), "plan is NULL"));
  in.data = nullptr;
  EXPECT_TRUE(refused(tilefly_plan_fft(&plan, &in, &out, 1, 0, nullptr), "in.memory must say"));
  EXPECT_TRUE(refused(run(nullptr, input.data(), output.data()), "plan is NULL"));
}

TEST_F(Refusals, MixedMemory) {
  SKIP_WITHOUT_GPU();
  const Floats device(input, TILEFLY_MEMORY_DEVICE);
  EXPECT_TRUE(
      refused(with_output<std::int32_t>(&tilefly_array::memory, TILEFLY_MEMORY_DEVICE),
              gpu::can_use_host_memory() ? "in is on the host but out is on a GPU" : "is host memory"));
  in.data = device.data();
  EXPECT_TRUE(refused(fft(in, out), "in is on a GPU but out is on the host"));
  tilefly_options options{};
  options.device = TILEFLY_DEVICE(1);
  EXPECT_TRUE(refused(fft(in, in, 1, options), "different devices"));
  in.memory = TILEFLY_MEMORY_HOST;
  EXPECT_TRUE(refused(fft(in, out), "is on GPU 0"));
}

TEST_F(Refusals, ArraysOnTwoGpus) {
  SKIP_WITHOUT_GPU();
  const ScopedVariable devices("TILEFLY_STANDIN_DEVICES", "90,80");
  if (!on_standin() && gpu::device_count() < 2) GTEST_SKIP() << "there is only one GPU";
  EXPECT_IN_NEW_PROCESS([&] {
    const Floats on_the_first(input, TILEFLY_MEMORY_DEVICE);
    const ProgramStream makes_the_second_current(1);
    const Floats on_the_second(output, TILEFLY_MEMORY_DEVICE);
    in.data = on_the_first.data();
    out.data = on_the_second.data();
    EXPECT_TRUE(refused(fft(in, out), "out is on GPU 1, but in has GPU 0"));
    EXPECT_EQ(on_the_second.values(), output);
  });
}

TEST_F(Refusals, NoneForAnEmptyOutput) {
  const tilefly_array nothing = view_of(nullptr, TILEFLY_C64, {0, 6});
  EXPECT_OK(fft(nothing, to(TILEFLY_C64, {0, 6}), 1, on_gpu()));
  EXPECT_OK(matmul(nothing, from(TILEFLY_C64, {6, 6}), nothing));
  EXPECT_OK(run(plan_of(nothing, nothing, 1), nullptr, nullptr));
  EXPECT_TRUE(refused(fft(in, nothing), "shapes"));
}

TEST(Options, OfOlderAndNewerReleases) {
  std::vector<float> values{1, 0, 2, 0};
  const tilefly_array array = view_of(values.data(), TILEFLY_C64, {2});
  struct {
    tilefly_options known{};
    std::uint64_t later = 0;
  } options;
  options.known.size = sizeof options;
  EXPECT_OK(fft(array, array, 1, options.known));
  options.later = 1;
  EXPECT_TRUE(refused(fft(array, array, 1, options.known), "update the library", TILEFLY_UNSUPPORTED));
  options.known.size = offsetof(tilefly_options, effort);
  options.known.effort = 99;
  EXPECT_OK(fft(array, array, 1, options.known));
  EXPECT_EQ(values, (std::vector<float>{2, 0, 4, 0}));
}

TEST(Views, ThatInterleaveOrAreBlocksOfOneMatrixAreAccepted) {
  std::vector<float> values = counting(8);
  const auto copy = [](const tilefly_array& from, const tilefly_array& to) {
    return tilefly_copy(&from, &to, nullptr);
  };
  EXPECT_OK(copy(view_of(values.data(), TILEFLY_F32, {4}, {2}), view_of(&values[7], TILEFLY_F32, {4}, {-2})));
  EXPECT_EQ(values, (std::vector<float>{1, 7, 3, 5, 5, 3, 7, 1}));
  EXPECT_OK(copy(view_of(&values[2], TILEFLY_F32, {2, 1, 2}, {4, INT64_MIN, 1}),
                 view_of(values.data(), TILEFLY_F32, {2, 1, 2}, {4, INT64_MAX, 1})));
  EXPECT_EQ(values, (std::vector<float>{3, 5, 3, 5, 7, 1, 7, 1}));
}

TEST(Transforms, WithoutAxesConvertBetweenRealAndComplex) {
  std::vector<float> real{1, 2};
  std::vector<float> complex(4, 9);
  const tilefly_array reals = view_of(real.data(), TILEFLY_F32, {2});
  const tilefly_array complexes = view_of(complex.data(), TILEFLY_C64, {2});
  EXPECT_OK(fft(reals, complexes, 0));
  EXPECT_EQ(complex, (std::vector<float>{1, 0, 2, 0}));
  complex.assign({3, 4, 5, 6});
  EXPECT_OK(fft(complexes, reals, 0));
  EXPECT_EQ(real, (std::vector<float>{3, 5}));
}

TEST(LastError, BelongsToItsThread) {
  EXPECT_EQ(tilefly_import_wisdom(nullptr), TILEFLY_INVALID);
  std::jthread([] {
    EXPECT_STREQ(tilefly_last_error(), "");
    EXPECT_TRUE(refused(tilefly_export_wisdom(nullptr), "tilefly_export_wisdom"));
  }).join();
  EXPECT_TRUE(refused(TILEFLY_INVALID, "tilefly_import_wisdom"));
}

TEST(Version, IsTheHeaders) {
  constexpr int number = TILEFLY_VERSION_NUMBER;
  EXPECT_EQ(tilefly_version(), format("{}.{}.{}", number / 10000, number / 100 % 100, number % 100));
}

TEST(NextFastSize, IsTheNextWithNoFactorAboveSeven) {
  std::int64_t next = 0;
  for (std::int64_t length = 3000; length > 0; --length) {
    std::int64_t rest = length;
    for (const int prime : {2, 3, 5, 7}) {
      while (rest % prime == 0) rest /= prime;
    }
    if (rest == 1) next = length;
    ASSERT_EQ(tilefly_next_fast_size(length), next);
  }
  constexpr std::int64_t largest = std::int64_t{1} << 61;
  EXPECT_EQ(tilefly_next_fast_size(0), 1);
  EXPECT_EQ(tilefly_next_fast_size(largest), largest);
  EXPECT_EQ(tilefly_next_fast_size(largest + 1), -1);
  EXPECT_EQ(tilefly_next_fast_size(-1), -1);
}

TEST(Malloc, RefusesWhatItCannotGive) {
  void* data = &data;
  EXPECT_TRUE(refused(tilefly_malloc(&data, 8, TILEFLY_MEMORY_DETECT, nullptr), "memory is 0"));
  EXPECT_EQ(data, nullptr);
  EXPECT_TRUE(
      refused(tilefly_malloc(&data, SIZE_MAX / 2, TILEFLY_MEMORY_HOST, nullptr), "bytes", TILEFLY_NO_MEMORY));
}

}  // namespace
}  // namespace tilefly::test
