#include "graph/source/body.hpp"

#include <cmath>
#include <functional>
#include <numeric>

#include "base/format.hpp"

namespace tilefly::graph {

void IndexSum::add(const IndexSum& other, std::int64_t factor) {
  const auto times = static_cast<std::uint64_t>(factor);
  constant += other.constant * times;
  for (const auto& [variable, own] : other.factors) {
    factors[variable] += own * times;
    if (factors[variable] == 0) factors.erase(variable);
  }
}

IndexSum offset_at(const Coordinates& coordinates, std::span<const std::int64_t> strides,
                   std::int64_t start) {
  IndexSum offset{.constant = static_cast<std::uint64_t>(start)};
  for (std::size_t axis = 0; axis < coordinates.size(); ++axis) offset.add(coordinates[axis], strides[axis]);
  return offset;
}

std::string Body::define(const std::string& expression) {
  const auto [entry, is_new] = names_.try_emplace(expression, format("v{}", names_.size()));
  if (is_new) statements_ += format("    const auto {} = {};\n", entry->second, expression);
  return entry->second;
}

IndexSum Body::variable(const std::string& expression, std::int64_t length,
                        std::vector<std::int64_t> slopes) {
  if (length == 1) return {};
  const auto [entry, is_new] = numbers_.try_emplace(expression, variables_.size());
  if (is_new)
    variables_.push_back({.name = define(expression), .length = length, .slopes = std::move(slopes)});
  return {.factors = {{entry->second, 1}}};
}

IndexSum Body::index(const std::string& expression, std::int64_t length, const IndexSum& like) {
  return variable(expression, length, slopes_of(like));
}

IndexSum Body::digit(std::int64_t length) {
  std::vector<std::int64_t> slopes(++digits_);
  slopes.back() = 1;
  return variable(format("digit{}", digits_ - 1), length, std::move(slopes));
}

/// With q[k] = place / (the lengths after k), coordinate k is q[k] - length[k] q[k - 1].
Coordinates Body::split(const IndexSum& place, std::span<const std::int64_t> lengths) {
  const std::int64_t count = std::reduce(lengths.begin(), lengths.end(), std::int64_t{1}, std::multiplies{});
  Coordinates coordinates;
  IndexSum outer;
  std::int64_t divisor = count;
  for (const std::int64_t length : lengths) {
    divisor /= length;
    IndexSum quotient = place;
    if (divisor > 1) {
      std::vector<std::int64_t> slopes = slopes_of(place);
      for (std::int64_t& slope : slopes) slope /= divisor;
      quotient =
          variable(format("quotient<{}>({})", divisor, name_of(place, count)), count / divisor, slopes);
    }
    coordinates.emplace_back(length == 1 ? IndexSum{} : quotient).add(outer, length == 1 ? 0 : -length);
    if (length > 1) outer = quotient;
  }
  return coordinates;
}

/// A sum that cannot overflow is signed, which lets the compiler move its constant into the address.
std::string Body::name_of(const IndexSum& sum, std::int64_t reach) {
  const auto magnitude = [](std::uint64_t value) {
    return std::abs(static_cast<double>(static_cast<std::int64_t>(value)));
  };
  double most = magnitude(sum.constant);
  for (const auto& [number, factor] : sum.factors)
    most += magnitude(factor) * static_cast<double>(variables_[number].length - 1);
  const bool is_signed = most < 0x1p31;
  const std::string_view type = is_signed ? "int" : index_type(reach);
  std::string terms = format("{}({}LL)", type, static_cast<std::int64_t>(sum.constant));
  for (const auto& [number, factor] : sum.factors)
    terms +=
        format(" + {0}({1}LL) * {0}({2})", type, static_cast<std::int64_t>(factor), variables_[number].name);
  return define(format("{}({})", is_narrow(reach) ? "int" : "Int64", terms));
}

std::vector<std::int64_t> Body::slopes_of(const IndexSum& sum) const {
  std::vector<std::int64_t> slopes(digits_);
  for (const auto& [number, factor] : sum.factors) {
    const std::vector<std::int64_t>& own = variables_[number].slopes;
    for (std::size_t digit = 0; digit < own.size(); ++digit) {
      slopes[digit] = static_cast<std::int64_t>(static_cast<std::uint64_t>(slopes[digit]) +
                                                factor * static_cast<std::uint64_t>(own[digit]));
    }
  }
  return slopes;
}

std::string Body::parameters() const {
  std::string text;
  for (std::size_t digit = 0; digit < digits_; ++digit) text += format(", Index digit{}", digit);
  return text;
}

}  // namespace tilefly::graph
