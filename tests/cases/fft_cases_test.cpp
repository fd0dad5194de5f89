// Transforms that users of other FFT libraries found wrong.
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <optional>
#include <thread>

#include "base/error.hpp"
#include "base/settings.hpp"
#include "base/threads.hpp"
#include "cases/every_solver.hpp"
#include "cli/harness/bench_arrays.hpp"
#include "cli/harness/jobs.hpp"
#include "standin/test_gpu.hpp"

namespace tilefly::test {
namespace {

using namespace harness;

constexpr double single = 2e-6;
constexpr double twice_as_precise = 1e-14;

/// `count` reals, of which only the first is not 0.
Reals spike(std::size_t count, double first) {
  Reals values(count, 0);
  values.at(0) = first;
  return values;
}

Reals random_reals(std::int64_t count, std::int64_t start = 0) {
  const RandomReals random{.start = start};
  Reals values(count);
  for (std::int64_t index = 0; index < count; ++index) values[index] = random[index];
  return values;
}

/// Rows of `length` reals, each followed by NaN up to the length of its half spectrum.
Reals padded(Reals values, std::size_t length) {
  const std::size_t pitch = length / 2 * 2 + 2;
  for (std::size_t index = 0; index < values.size(); ++index) {
    if (index % pitch >= length) values[index] = NAN;
  }
  return values;
}

class FftCases : public EverySolver {
 protected:
  static bool is_slow() { return GetParam() == Solvers::gpu && on_standin(); }

  void expect_impulse_response(std::int64_t n) {
    Reals impulse(2 * n, 0);
    impulse[2] = 1;
    Reals roots;
    for (std::int64_t k = 0; k < n; ++k) {
      const double angle = -2 * std::numbers::pi * static_cast<double>(k) / static_cast<double>(n);
      roots.insert(roots.end(), {std::cos(angle), std::sin(angle)});
    }
    expect(format("fft c64 {}", n), impulse, roots, 2 * single);
  }

  /// Each forward plan goes back by the planner's inverse, and the verifier sees to each inverse plan.
  void expect_round_trip_in_place(const std::string& shape, std::int64_t rows, std::int64_t length) {
    const std::string keys = format("f32 {} place=in norm=none", shape);
    const Reals input = padded(random_reals(rows * (length / 2 * 2 + 2)), length);
    for_each_plan("rfft " + keys, [&](const Call& call, const tilefly_plan& plan) {
      const Call inverse = placed("irfft " + keys).call();
      const Reals back = run(inverse, *make_plan(inverse), run(call, plan, input));
      Reals got;
      Reals wanted;
      for (std::size_t index = 0; index < back.size(); ++index) {
        if (std::isnan(input[index])) continue;
        got.push_back(back[index]);
        wanted.push_back(input[index] * static_cast<double>(rows * length));
      }
      EXPECT_LT(worst_difference(got, wanted), 2 * single);
    });
    verify("irfft " + keys);
  }

  void verify_subsets_of_axes(const std::string& shape) {
    for (const char* const axes : {"none", "0", "1", "2", "3", "0,1", "0,2", "0,3", "1,2", "1,3", "2,3",
                                   "0,1,2", "0,1,3", "0,2,3", "1,2,3", "0,1,2,3"}) {
      verify(format("fft c64 {} axes={}", shape, axes));
    }
  }
};
TILEFLY_ON_EVERY_SOLVER(FftCases);

TEST_P(FftCases, ComplexToRealIgnoresTheImaginaryPartOfTheFirstValue) {
  for (const std::size_t n : {8192U, 16384U}) {
    Reals spectrum = spike(n + 2, 1);
    spectrum[1] = 100;
    expect(format("irfft f32 {} norm=none", n), spectrum, Reals(n, 1), single);
  }
}

TEST_P(FftCases, SpectraThatAreNotHermitianAreReadAsNumPyReadsThem) {
  // numpy.fft.irfft2([[1+2j, 3+4j], [5+6j, 7+8j], [9+1j, 2+3j]], (3, 2), norm="forward")
  const double root = 5 * std::numbers::sqrt3;
  expect("irfft f64 3x2 axes=0,1 norm=none", {1, 2, 3, 4, 5, 6, 7, 8, 9, 1, 2, 3},
         {27, 3, -7.5 - root, -4.5, -7.5 + root, -4.5}, twice_as_precise);
  for (const char* const shape : {"15", "6x8 axes=0,1", "4x5x6 axes=0,1,2"})
    verify(format("irfft f32 {}", shape));
}

TEST_P(FftCases, RealInputAlignedOnlyToItsOwnType) {
  expect("rfft f64 35x35x35 axes=0,1,2", Reals(42875, 1), spike(2 * 35 * 35 * 18, 42875), twice_as_precise,
         8);
}

TEST_P(FftCases, InterleavedRealSignals) {
  expect("rfft f32 2x4 in_strides=1,2", {1, 0, 2, 1, 3, 0, 4, -1}, {10, 0, -2, 2, -2, 0, 0, 0, 0, -2, 0, 0},
         single);
}

TEST_P(FftCases, PaddingOfRealRowsInPlaceIsNotRead) {
  expect("rfft f32 4x4x4 axes=0,1,2 place=in", padded(Reals(96, 1), 4), spike(96, 64), single);
}

TEST_P(FftCases, RealInPlaceThereAndBack) {
  expect_round_trip_in_place("19x17x13 axes=0,1,2", 19 * 17, 13);
  if (!is_slow()) expect_round_trip_in_place("512x510 axes=0,1", 512, 510);
}

TEST_P(FftCases, ImpulsesAtLoneLengths) {
  for (const std::int64_t n : {2, 3146, 7623}) expect_impulse_response(n);
}

TEST_P(FftCases, AnySubsetOfAxes) {
  if (is_slow()) GTEST_SKIP() << "on the stand-in, `make check-large` does this";
  verify_subsets_of_axes("10x10x64x64");
}

TEST_P(FftCases, AxesOfLengthOne) {
  for (const char* const problem :
       {"fft c64 1x4x1 axes=0,1,2", "ifft c64 3x1", "rfft f32 3x1", "irfft f32 4x1 axes=0,1"}) {
    verify(problem);
  }
}

TEST_P(FftCases, RankZeroCopies) {
  Call call = placed("fft c64 1 axes=none").call();
  call.inputs[0].rank = call.output.rank = 0;
  EXPECT_EQ(run(call, *make_plan(call), {3, -4}), Reals({3, -4}));
}

TEST_P(FftCases, CosineTransformsOfFourValues) {
  expect("dct2 f64 4", {1, 2, 3, 4}, {20, -6.30864, 0, -0.44834}, 1e-6);
  expect("dct3 f64 4", {1, 2, 3, 4}, {11.99963, -9.10294, 2.61766, -1.51434}, 1e-6);
}

TEST_P(FftCases, TheShortestDct1) {
  expect("dct1 f32 2", {5, 3}, {8, 2}, single);
  EXPECT_THROW(make_plan(placed("dct1 f32 1").call()), Error);
  EXPECT_NE(std::string(tilefly_last_error()).find("at least 2"), std::string::npos) << tilefly_last_error();
}

TEST_P(FftCases, OnePlanOnManyThreadsAndStreams) {
  constexpr int threads = 4;
  const int repeats = is_slow() ? 2 : 20;
  for_each_plan("fft c64 2x3146", [&](const Call& call, const tilefly_plan& plan) {
    std::vector<std::jthread> workers(threads);
    std::vector<Reals> serial(threads);
    const auto input = [](int thread) { return random_reals(2 * 2 * 3146, thread); };
    for (int thread = 0; thread < threads; ++thread) serial[thread] = run(call, plan, input(thread));
    for (int thread = 0; thread < threads; ++thread) {
      workers[thread] = std::jthread([&, thread] {
        std::optional<ProgramStream> stream;
        if (GetParam() != Solvers::cpu) stream.emplace();
        for (int repeat = 0; repeat < repeats; ++repeat) {
          EXPECT_TRUE(run(call, plan, input(thread), 0, stream ? stream->get() : nullptr) == serial[thread]);
        }
      });
    }
    workers.clear();
  });
}

class LargeFftCases : public FftCases {
 protected:
  /// Skips the test unless the memory in use has room for the arrays and for any solver's workspace.
  static void require_room(double bytes) {
    if (is_slow()) GTEST_SKIP() << "the stand-in is too slow for this";
    const auto needed = static_cast<std::size_t>(bytes);
    void* data = nullptr;
    const bool has_room =
        GetParam() == Solvers::cpu
            ? static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE)) >= needed
            : tilefly_malloc(&data, needed, TILEFLY_MEMORY_DEVICE, nullptr) == TILEFLY_OK;
    tilefly_free(data);
    if (!has_room) GTEST_SKIP() << "this needs " << bytes / 1e9 << " GB of memory";
  }
};
TILEFLY_ON_EVERY_SOLVER(LargeFftCases);

TEST_P(LargeFftCases, ImpulsesAtEveryLength) {
  // Each length is a kernel to compile, so ours get every short one and a spread of the rest.
  const std::int64_t every_length_to = GetParam() != Solvers::gpu ? 10000 : is_slow() ? 40 : 512;
  const std::int64_t spacing = is_slow() ? 997 : 97;
  run_jobs(default_threads(), 10001, [&](std::size_t index) {
    const auto n = static_cast<std::int64_t>(index);
    if (n >= 2 && (n <= every_length_to || n % spacing == 1)) expect_impulse_response(n);
  });
}

TEST_P(LargeFftCases, WhatTheStandInIsSlowAt) {
  if (!is_slow()) GTEST_SKIP() << "`make check` does this";
  expect_round_trip_in_place("512x510 axes=0,1", 512, 510);
  verify_subsets_of_axes("10x10x64x64");
}

TEST_P(LargeFftCases, TheLastOfManyRows) {
  require_room(8e9);
  if (IsSkipped()) return;
  constexpr std::int64_t rows = 178958;
  constexpr std::int64_t length = 1152;
  Expected sums;
  for (std::int64_t row = 0; row < rows; ++row) {
    sums.samples.push_back(
        {.offset = row * (length / 2 + 1), .value = {.re = static_cast<long double>(length * row)}});
  }
  BenchArrays arrays;
  for_each_plan(format("rfft f64 {}x{}", rows, length), [&](const Call& call, const tilefly_plan& plan) {
    arrays.lay_out(call, 0);
    arrays.fill(0);
    Reals values(length);
    for (std::int64_t row = 0; row < rows; ++row) {
      std::ranges::fill(values, static_cast<double>(row));
      transfer(static_cast<double*>(arrays.address(0)) + row * length, values.data(), length * sizeof(double),
               memory());
    }
    arrays.run(plan);
    ErrorSum error;
    arrays.compare(sums, 1, error);
    EXPECT_LT(error.relative(), twice_as_precise);
  });
}

TEST_P(LargeFftCases, RoundTripOfOverTwoBillionElements) {
  require_room(56e9);
  if (IsSkipped()) return;
  const std::string keys = "c64 1292x1292x1292 place=in axes=";
  const Expected input = expected_output(Case("fft " + keys + "none").call(), 0, {.work = 2e4});
  BenchArrays arrays;
  for_each_plan("fft " + keys + "0,1,2", [&](const Call& call, const tilefly_plan& plan) {
    arrays.lay_out(call, 0);
    arrays.fill(0);
    arrays.run(plan);
    ErrorSum change;
    arrays.compare(input, 1, change);
    EXPECT_GT(change.relative(), 1);
    arrays.run(*make_plan(placed("ifft " + keys + "0,1,2").call()));
    ErrorSum error;
    arrays.compare(input, 1, error);
    EXPECT_LT(error.relative(), single);
  });
}

}  // namespace
}  // namespace tilefly::test
