// Roots of unity for twiddle tables, accurate enough to be rounded to double.
#pragma once

#include <complex>
#include <cstdint>
#include <vector>

namespace tilefly {

/// exp(-2 pi i index / order), where multiples of a quarter turn are exact. It is the product of entries from
/// two tables of about sqrt(order) roots each.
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
