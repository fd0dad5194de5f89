// What a trial must give: direct sums in long double.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "gemm/trial.hpp"

namespace tilefly::test {
namespace {

/// A sample of outputs is checked if all of them would take more multiplications than this.
constexpr std::int64_t most_terms = 30'000'000;
constexpr std::int64_t most_terms_of_small_sample = 3'000'000;

double unit_roundoff(DType type) {
  if (is_half(type)) return type == DType::f16 ? 0x1p-11 : 0x1p-8;
  return is_double(type) ? 0x1p-53 : 0x1p-24;
}

/// In a type that holds the square of any double.
long double square(Number value) {
  const long double re = value.real();
  const long double im = value.imag();
  return re * re + im * im;
}

struct Sum {
  long double re = 0;
  long double im = 0;
  double magnitude = 0;  ///< Of the terms, each taken as positive.

  void add(Number left, Number right, bool complex) {
    re += static_cast<long double>(left.real()) * right.real();
    if (complex) {
      re -= static_cast<long double>(left.imag()) * right.imag();
      im += static_cast<long double>(left.real()) * right.imag() +
            static_cast<long double>(left.imag()) * right.real();
    }
    magnitude += complex ? static_cast<double>(std::sqrt(square(left) * square(right)))
                         : std::abs(left.real() * right.real());
  }

  [[nodiscard]] Number value() const { return {static_cast<double>(re), static_cast<double>(im)}; }
};

Sum exact_output(const Trial& trial, const Outcome& outcome, std::int64_t index) {
  const bool complex = is_complex(trial.type);
  const std::int64_t row = index / trial.n;
  Sum product;
  for (std::int64_t depth = 0; depth < trial.k && trial.alpha != 0.0; ++depth) {
    product.add(outcome.a[row * trial.k + depth],
                outcome.b[(row / trial.m * trial.k + depth) * trial.n + index % trial.n], complex);
  }
  Sum output;
  output.add(trial.alpha, product.value(), complex);
  output.magnitude = std::abs(trial.alpha) * product.magnitude;
  if (trial.beta != 0.0) output.add(trial.beta, outcome.old_c[index], complex);
  return output;
}

double allowed_roundings(const std::string& solver, const Trial& trial) {
  const auto k = static_cast<double>(trial.k);
  if (solver.starts_with("split")) return 64 + k / 32;
  if (solver.starts_with("bf16x6")) return 24 + k / 16;
  // The factors and a complex multiplication add a few roundings to the usual k.
  return k + 6;
}

double allowed_error(double roundings, const Trial& trial, const Sum& exact) {
  if (roundings == 0) return 0;
  const auto k = static_cast<double>(trial.k);
  const DType arithmetic = is_half(trial.type) ? DType::f32 : trial.type;
  const double underflow = (k + 2) * (is_double(trial.type) ? 0x1p-1074 : 0x1p-149);
  double allowed = roundings * unit_roundoff(arithmetic) * exact.magnitude + underflow;
  if (is_half(trial.type) && !trial.wide_output)
    allowed += unit_roundoff(trial.type) * exact.magnitude + 0x1p-25;
  return allowed;
}

bool is_finite(Number value) { return std::isfinite(value.real()) && std::isfinite(value.imag()); }

/// Whether a complex result is Inf or NaN depends on the order of its multiplications.
bool is_same_kind(Number actual, Number expected, DType type) {
  if (is_complex(type)) return !is_finite(actual);
  return std::isnan(expected.real()) ? std::isnan(actual.real()) : actual == expected;
}

void expect_sample_within(double roundings, std::int64_t terms, const Trial& trial, const Outcome& outcome) {
  const auto count = std::ssize(outcome.c);
  std::int64_t step = 1 + count * trial.k / terms;
  while (std::gcd(step, trial.m * trial.n) != 1) ++step;
  for (std::int64_t index = count - 1; index >= 0; index -= step) {
    const Sum exact = exact_output(trial, outcome, index);
    const Number actual = outcome.c[index];
    const double allowed = allowed_error(roundings, trial, exact);
    const bool right = is_finite(exact.value()) ? std::abs(actual - exact.value()) <= allowed
                                                : is_same_kind(actual, exact.value(), trial.type);
    ASSERT_TRUE(right) << name_of(trial.type) << " row " << index / trial.n << ", column " << index % trial.n
                       << " is " << actual << ", off " << exact.value() << " by "
                       << std::abs(actual - exact.value()) << " where " << allowed << " is allowed";
  }
}

}  // namespace

void expect_accurate(const std::string& solver, const Trial& trial, const Outcome& outcome) {
  expect_sample_within(allowed_roundings(solver, trial), most_terms, trial, outcome);
}

void expect_within(double roundings, const Trial& trial, const Outcome& outcome) {
  expect_sample_within(roundings, most_terms_of_small_sample, trial, outcome);
}

void expect_exactly(const std::string& solver, const Trial& trial, const Entries& expected) {
  const Outcome outcome = run_trial(solver, trial);
  for (std::int64_t index = 0; index < std::ssize(outcome.c); ++index) {
    ASSERT_EQ(outcome.c[index], expected(index / trial.n, index % trial.n))
        << name_of(trial.type) << " row " << index / trial.n << ", column " << index % trial.n;
  }
}

}  // namespace tilefly::test
