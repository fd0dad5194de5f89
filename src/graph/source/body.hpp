// The statements of one generated function, and its arithmetic on indices.
//
// Indices stay affine expressions for as long as they can. So when a flat index is split into coordinates,
// and those are multiplied by a dense array's strides, the divisions cancel before any text is written.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tilefly::graph {

/// constant + the sum of factor * variable, modulo 2^64.
struct IndexSum {
  std::uint64_t constant = 0;
  std::map<std::size_t, std::uint64_t> factors{};  ///< By the variable's number.

  void add(const IndexSum& other, std::int64_t factor);
  auto operator<=>(const IndexSum&) const = default;
};

using Coordinates = std::vector<IndexSum>;

/// start + the sum of coordinate * stride.
IndexSum offset_at(const Coordinates& coordinates, std::span<const std::int64_t> strides,
                   std::int64_t start = 0);

class Body {
 public:
  /// Gives the expression a name, or finds the one that it has.
  std::string define(const std::string& expression);

  /// An expression from 0 to under `length`, as an index. `like` is one that it moves along with.
  IndexSum index(const std::string& expression, std::int64_t length, const IndexSum& like = {});

  /// The function's next parameter, which is from 0 to under `length`.
  IndexSum digit(std::int64_t length);

  /// The coordinates, slowest first, of a flat index into a row-major array.
  Coordinates split(const IndexSum& place, std::span<const std::int64_t> lengths);

  /// The name of a signed integer with the sum's value, whose magnitude is known to be at most `reach`.
  std::string name_of(const IndexSum& sum, std::int64_t reach);

  /// Roughly what a step of each digit adds to the sum.
  [[nodiscard]] std::vector<std::int64_t> slopes_of(const IndexSum& sum) const;

  /// Such as ", Index digit0, Index digit1".
  [[nodiscard]] std::string parameters() const;
  [[nodiscard]] const std::string& statements() const { return statements_; }

 private:
  struct Variable {
    std::string name;
    std::int64_t length;
    std::vector<std::int64_t> slopes;
  };

  IndexSum variable(const std::string& expression, std::int64_t length, std::vector<std::int64_t> slopes);

  std::string statements_;
  std::map<std::string, std::string> names_;  ///< By expression.
  std::map<std::string, std::size_t> numbers_;
  std::vector<Variable> variables_;
  std::size_t digits_ = 0;
};

/// Whether 32 bits hold every index up to this, with or without a sign.
constexpr bool is_narrow(std::int64_t reach) { return reach < std::int64_t{1} << 31; }

/// The type in which a kernel counts to twice this many elements.
constexpr std::string_view index_type(std::int64_t elements) {
  return is_narrow(elements) ? "unsigned" : "Uint64";
}

}  // namespace tilefly::graph
