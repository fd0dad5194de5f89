// Writes the statements that compute one element of a node, from memory and from the bindings.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include "graph/source/body.hpp"
#include "graph/source/functions.hpp"

namespace tilefly::graph {

/// An array that a function reads or writes.
struct Memory {
  Word word;
  std::int64_t offset = 0;
  Strides strides{};
  bool is_aligned = true;  ///< To its elements' size, which a user's complex array need not be.
};

Memory memory_at(const Fusion& fusion, const Placement& placement, DType type);

class Evaluator {
 public:
  /// The function takes the digits of an array of this shape. It computes what is placed in `destination`.
  Evaluator(const Fusion& fusion, Words& words, const Shape& shape, const Digits& digits,
            std::optional<std::size_t> destination = std::nullopt);

  /// These give the name of a value, and all work on the element that the digits name.
  std::string evaluate(NodeId id) { return evaluate(id, place_); }
  std::string bound_value(const Word& word);
  void assume(NodeId id, const std::string& expression) { values_[{id, place_}] = body_.define(expression); }

  /// The statement that does so.
  std::string write(const Memory& memory, const std::string& value);

  /// The function's struct. `head` is its result and name, and `last` its last statement.
  [[nodiscard]] std::string text(std::string_view name, DType type, std::string_view head, bool takes_value,
                                 const std::string& last) const;

  /// As FusedFunction has them.
  [[nodiscard]] double instructions() const { return instructions_; }
  [[nodiscard]] double bytes() const;

  /// See Functions::memory_strides. Empty if it read nothing.
  [[nodiscard]] const Strides& largest_strides() const { return largest_strides_; }

 private:
  std::string evaluate(NodeId id, Coordinates at);
  std::string compute(NodeId id, const Coordinates& at);
  std::string shifted(const Node& node, const Coordinates& at);
  std::string gathered(const Node& node, const Coordinates& at);
  Coordinates through_view(const Node& node, Coordinates at);
  std::string read(const Memory& memory, const Shape& shape, const Coordinates& at);
  std::string address(const Memory& memory, const Shape& shape, const Coordinates& at);
  [[nodiscard]] bool is_in_memory(NodeId id) const;

  const Fusion& fusion_;
  Words& words_;
  Shape shape_;
  std::optional<std::size_t> destination_;
  Body body_;
  Coordinates place_;
  std::map<std::pair<NodeId, Coordinates>, std::string> values_;
  std::set<std::string> alignment_tests_;
  double instructions_ = 0;
  std::map<std::size_t, std::int64_t> moved_bytes_;  ///< By word. What is read twice is found in a cache.
  std::int64_t largest_count_ = 1;
  Strides largest_strides_;
};

}  // namespace tilefly::graph
