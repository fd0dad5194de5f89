// How one block transforms one line: its radices, and Rader's or Bluestein's algorithm for a large prime
// factor.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "kernels/fft/shape.cuh"
#include "solvers/fft/pass/pass_split.hpp"

namespace tilefly::pass {

/// Beyond this a prime's butterfly, which is quadratic, no longer fits the registers.
inline constexpr std::int64_t largest_direct_prime = 31;

/// Whether a length has no larger prime factor.
bool is_smooth(std::int64_t length);

struct Method {
  kernels::Core core = kernels::Core::complex;
  kernels::PrimeMethod prime_method = kernels::PrimeMethod::none;
  std::vector<int> radices{};

  bool operator==(const Method&) const = default;
};

/// Sets of methods for a task, each with one for every axis. They trade registers against stages. Empty if an
/// axis is too long for any block.
std::vector<std::vector<Method>> methods_for(const PassTask& task);

/// The lengths from `length` up that are cheapest to transform.
std::vector<std::int64_t> padded_lengths(std::int64_t length, DType precision);

/// Those to which Bluestein's convolution for the axis can be padded.
std::vector<std::int64_t> chirp_lengths(const PassAxis& axis, DType precision);

/// Arithmetic instructions in a complex butterfly, and in one with real values on one side.
double butterfly_instructions(int radix);
double real_butterfly_instructions(int radix);

/// Such as "16x16", "rader 12x8" or "chirp 16x18".
std::string describe(const Method& method);

}  // namespace tilefly::pass
