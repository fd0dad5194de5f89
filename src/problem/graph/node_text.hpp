// Nodes in words, for messages and pictures.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "problem/graph/graph.hpp"

namespace tilefly::graph {

/// A user's text in double quotes, as one line of valid UTF-8. Quotes and backslashes get a backslash, and
/// bytes that are no printable character become \xNN.
std::string quoted_name(std::string_view name);

/// Such as `input 0`, or `input 0 "signal"`.
std::string input_text(std::size_t number, std::string_view name);

/// Such as "f32[4x8]", or "f32[]" for a scalar.
std::string type_text(DType type, const Shape& shape);

/// Such as "multiply", "sum", "rfft", or an input's text.
std::string operation_text(const Node& node);

/// Such as "axis=1 start=2 step=1", or nothing. With the operation, type, shape and operands, it is all that
/// a node computes by.
std::string parameter_text(const Node& node);

std::string_view combine_name(Combine combine);

}  // namespace tilefly::graph
