// The sums that define a Fourier transform, in long double, for chosen outputs only. They share no code and
// no table with the library's algorithms.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "cli/harness/values.hpp"

namespace tilefly::harness {

/// exp(-2 pi i index / order), for an index from 0 to order - 1.
class Circle {
 public:
  explicit Circle(std::int64_t order);
  Value operator()(std::int64_t index) const {
    return coarse_[index >> fine_bits_] * fine_[index & ((std::int64_t{1} << fine_bits_) - 1)];
  }

 private:
  int fine_bits_ = 0;
  std::vector<Value> fine_;
  std::vector<Value> coarse_;
};

/// X[k] = sum of x[j] exp(-2 pi i jk/n). Outputs that agree modulo a factor of n have inner sums in common,
/// and each of those is taken once. So a few outputs cost a few passes over x, and all of them n log n for a
/// smooth n.
class FourierSums {
 public:
  /// `outputs` are from 0 to length - 1.
  FourierSums(std::int64_t length, const std::vector<std::int64_t>& outputs);
  /// All the outputs, in their order.
  explicit FourierSums(std::int64_t length);

  /// Writes the outputs in the order in which they were given.
  void operator()(const Value* x, Value* results);

  /// The factors of `length`, in the order in which they are used.
  static std::vector<std::int64_t> factors(std::int64_t length);

  /// About how many complex products it takes to get `outputs` outputs that share nothing by design.
  static double work(std::int64_t length, std::int64_t outputs);

 private:
  struct Wanted {
    std::int64_t index;
    std::size_t slot;
  };
  struct Level {
    std::int64_t factor;
    std::int64_t done;  ///< The product of the factors before it.
    std::vector<Value> roots;
    std::vector<Value> folded;
  };

  void fold(Level& level, const Value* x, std::int64_t residue) const;
  void descend(std::size_t depth, const Value* x, std::span<const Wanted> wanted, Value* results);

  Circle circle_;
  std::vector<Level> levels_;
  std::vector<Wanted> wanted_;  ///< Sorted so that outputs with common sums are neighbours.
};

}  // namespace tilefly::harness
