#include "base/roots.hpp"

#include <bit>
#include <cmath>
#include <numbers>

namespace tilefly {
namespace {

using Root = std::complex<long double>;

/// An index as whole quarter turns and what is left, in quarters of one step.
struct Quarters {
  int whole;
  std::int64_t rest;
};

Quarters split_quarters(std::int64_t index, std::int64_t order) {
  std::int64_t rest = (index % order + order) % order * 4;
  int whole = 0;
  for (; rest >= order; rest -= order) ++whole;
  return {.whole = whole, .rest = rest};
}

Root turn(Root root, int quarters) {
  for (; quarters > 0; --quarters) root = {root.imag(), -root.real()};
  return root;
}

Root first_quadrant(std::int64_t rest, std::int64_t order) {
  const long double angle =
      std::numbers::pi_v<long double> / 2 * static_cast<long double>(rest) / static_cast<long double>(order);
  return {std::cos(angle), -std::sin(angle)};
}

}  // namespace

Root unit_root(std::int64_t index, std::int64_t order) {
  const Quarters quarters = split_quarters(index, order);
  return turn(first_quadrant(quarters.rest, order), quarters.whole);
}

UnitRoots::UnitRoots(std::int64_t order)
    : order_(order), fine_bits_(static_cast<int>(std::bit_width(static_cast<std::uint64_t>(order))) / 2) {
  const std::int64_t step = std::int64_t{1} << fine_bits_;
  for (std::int64_t rest = 0; rest < step; ++rest) fine_.push_back(first_quadrant(rest, order));
  for (std::int64_t rest = 0; rest < order; rest += step) coarse_.push_back(first_quadrant(rest, order));
}

Root UnitRoots::operator()(std::int64_t index) const {
  const Quarters quarters = split_quarters(index, order_);
  const auto rest = static_cast<std::size_t>(quarters.rest);
  const Root coarse = coarse_[rest >> fine_bits_];
  const Root fine = fine_[rest & (fine_.size() - 1)];
  // Written out, because the library's complex product spends most of its time on Inf and NaN.
  return turn({coarse.real() * fine.real() - coarse.imag() * fine.imag(),
               coarse.real() * fine.imag() + coarse.imag() * fine.real()},
              quarters.whole);
}

}  // namespace tilefly
