// Roots of unity for twiddle tables, accurate enough to be rounded to double.
#pragma once

#include <complex>
#include <cstdint>
#include <vector>

namespace tilefly {

/// exp(-2 pi i index / order), for any index. Multiples of a quarter turn are exact.
std::complex<long double> unit_root(std::int64_t index, std::int64_t order);

/// The same for many indices: the product of entries from two tables of about sqrt(order) roots each.
class UnitRoots {
 public:
  explicit UnitRoots(std::int64_t order);

  /// `index` is not negative.
  std::complex<long double> operator()(std::int64_t index) const;

 private:
  std::int64_t order_;
  int fine_bits_;
  std::vector<std::complex<long double>> fine_;
  std::vector<std::complex<long double>> coarse_;
};

}  // namespace tilefly
