// The fixture for the CPU engine's tests: each runs for every instruction set and precision.
#pragma once

#include <gtest/gtest.h>

#include <complex>
#include <functional>
#include <numbers>
#include <random>
#include <tuple>

#include "cpu/instruction_sets.hpp"
#include "problem/fft_problem.hpp"
#include "solvers/fft/cpu/kernels.hpp"
#include "solvers/fft/cpu/node.hpp"

namespace tilefly::cpu_fft {

using Runner = std::function<void(const std::byte* in, std::byte* out, Resources resources)>;

class Engine : public testing::TestWithParam<std::tuple<std::size_t, DType>> {
 protected:
  void SetUp() override;

  static const cpu::InstructionSet& set() { return cpu::instruction_sets()[std::get<0>(GetParam())]; }
  static DType precision() { return std::get<1>(GetParam()); }
  static const Kernels& kernels() {
    return is_double(precision()) ? kernels_for(set()).f64 : kernels_for(set()).f32;
  }
  static double roundoff() { return is_double(precision()) ? 0x1p-53 : 0x1p-24; }

  /// Row-major arrays. The axes in `transformed` are given in rising order.
  static FftProblem dense(FftKind kind, const std::vector<std::int64_t>& shape,
                          const std::vector<std::size_t>& transformed);

  std::int64_t draw(std::int64_t least, std::int64_t most);

  /// Holds the engine's plan for `problem` against direct sums. No byte but the output's may change, and more
  /// threads must give the same bits.
  void expect_right(const FftProblem& problem);

  /// The same for any node, whose tables are made.
  void expect_right(const FftProblem& problem, const Node& node, const Runner& run);

 private:
  std::mt19937_64 random_{20};
};

class LargeEngine : public Engine {};

/// The transform of a line whose last value is 1, and all others 0.
inline std::complex<long double> impulse_spectrum(std::int64_t index, std::int64_t length) {
  return std::polar(1.0L, 2 * std::numbers::pi_v<long double> * static_cast<long double>(index) /
                              static_cast<long double>(length));
}

}  // namespace tilefly::cpu_fft
