#include "base/roots.hpp"

#include <bit>
#include <cmath>
#include <numbers>
#include <utility>

namespace tilefly {
namespace {

using Root = std::complex<long double>;

Root first_quadrant(std::int64_t rest, std::int64_t order) {
  const long double angle =
      std::numbers::pi_v<long double> / 2 * static_cast<long double>(rest) / static_cast<long double>(order);
  return {std::cos(angle), -std::sin(angle)};
}

}  // namespace

UnitRoots::UnitRoots(std::int64_t order)
    : order_(order), fine_bits_(static_cast<int>(std::bit_width(static_cast<std::uint64_t>(order))) / 2) {
  const std::int64_t step = std::int64_t{1} << fine_bits_;
  for (std::int64_t rest = 0; rest < step; ++rest) fine_.push_back(first_quadrant(rest, order));
  for (std::int64_t rest = 0; rest < order; rest += step) coarse_.push_back(first_quadrant(rest, order));
}

Root UnitRoots::operator()(std::int64_t index) const {
  // The index as whole quarter turns and what is left, in quarters of one step.
  auto rest = static_cast<std::size_t>(index % order_ * 4);
  int turns = 0;
  for (; std::cmp_greater_equal(rest, order_); rest -= static_cast<std::size_t>(order_)) ++turns;
  const Root coarse = coarse_[rest >> fine_bits_];
  const Root fine = fine_[rest & (fine_.size() - 1)];
  // Written out, because the library's complex product spends most of its time on Inf and NaN.
  Root root{coarse.real() * fine.real() - coarse.imag() * fine.imag(),
            coarse.real() * fine.imag() + coarse.imag() * fine.real()};
  for (; turns > 0; --turns) root = {root.imag(), -root.real()};
  return root;
}

}  // namespace tilefly
