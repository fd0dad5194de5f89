// Integer arithmetic on sizes.
#pragma once

#include <concepts>
#include <cstdint>
#include <functional>

#include "base/error.hpp"

namespace tilefly {

template <std::integral Integer>
Integer checked_multiply(Integer left, Integer right) {
  Integer result{};
  if (__builtin_mul_overflow(left, right, &result)) {
    fail(Status::invalid, "sizes overflow: {} times {} does not fit in 64 bits", left, right);
  }
  return result;
}

template <std::integral Integer>
Integer checked_add(Integer left, Integer right) {
  Integer result{};
  if (__builtin_add_overflow(left, right, &result)) {
    fail(Status::invalid, "sizes overflow: {} plus {} does not fit in 64 bits", left, right);
  }
  return result;
}

/// Of the values, or of the factor that `factor_of` takes from each.
template <class Values, class Factor = std::identity>
std::int64_t checked_product(const Values& values, const Factor& factor_of = {}) {
  std::int64_t product = 1;
  for (const auto& value : values)
    product = checked_multiply<std::int64_t>(product, std::invoke(factor_of, value));
  return product;
}

template <std::integral Integer>
constexpr Integer divide_up(Integer value, std::type_identity_t<Integer> divisor) {
  return value / divisor + (value % divisor != 0 ? 1 : 0);
}

template <std::integral Integer>
constexpr Integer round_up(Integer value, std::type_identity_t<Integer> multiple) {
  return divide_up(value, multiple) * multiple;
}

}  // namespace tilefly
