// The filters of Rader's and Bluestein's convolutions, and a transform for taking their spectra while
// planning.
#pragma once

#include <complex>
#include <cstdint>
#include <vector>

#include "base/factors.hpp"
#include "base/roots.hpp"

namespace tilefly {

/// The function exp(-i pi j^2 / length) of j, with the square reduced in integers.
inline auto make_chirp(std::int64_t length) {
  return [length, roots = UnitRoots(2 * length)](std::int64_t j) {
    return roots(multiply_modulo(j, j, 2 * length));
  };
}

/// The chirp's conjugate, from index 1 - inputs to outputs - 1, wrapped round to `padded` values. The greater
/// of the two is the transform's length.
std::vector<std::complex<double>> bluestein_filter(std::int64_t inputs, std::int64_t outputs,
                                                   std::int64_t padded);

/// Value q is the root of unity with the exponent g^-q, where g is the prime's primitive_root.
std::vector<std::complex<double>> rader_filter(std::int64_t prime);

/// Forward, unscaled and in place, for any length.
void transform_table(std::vector<std::complex<double>>& values);

}  // namespace tilefly
