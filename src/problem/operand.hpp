// What happens between an array and the arithmetic: conversion, padding or cropping, or a fused function.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "base/dtype.hpp"

namespace tilefly {

/// The type in memory of each real number, or of each part of a complex one. Stores round to nearest even,
/// and to an integer they saturate.
enum class Storage : std::uint8_t { native, f16, bf16, i8, i16 };

constexpr std::size_t size_of(DType type, Storage storage) {
  if (storage == Storage::native) return size_of(type);
  return std::size_t{storage == Storage::i8 ? 1U : 2U} * (is_complex(type) ? 2U : 1U);
}

/// The places along an axis that an array holds: the first `head`, followed directly by the last `tail`. A
/// spectrum that is cropped round frequency 0 has both.
struct ValidRange {
  std::int64_t head = 0;
  std::int64_t tail = 0;

  [[nodiscard]] std::int64_t length() const { return head + tail; }
  bool operator==(const ValidRange&) const = default;
};

/// A product has the most. Any problem's run may have this many, with nulls between its inputs and its
/// output.
inline constexpr std::size_t most_problem_arrays = 5;

struct FusedFunction;

struct Operand {
  Storage storage = Storage::native;  ///< The arithmetic keeps the problem's type.
  /// Empty, or a range for each transformed axis, or for a matrix's rows and columns. Outside this box an
  /// input is zero, and an output is dropped.
  std::vector<ValidRange> valid{};
  /// Takes the place of each load or store within the box. The storage is then native.
  std::shared_ptr<const FusedFunction> function{};

  [[nodiscard]] bool is_plain() const { return storage == Storage::native && valid.empty() && !function; }
  bool operator==(const Operand&) const = default;
};

/// A set of the things that make an operand other than plain.
using OperandFeatures = unsigned;
inline constexpr OperandFeatures narrow_storage = 1U;
inline constexpr OperandFeatures valid_boxes = 2U;
inline constexpr OperandFeatures fused_functions = 4U;
inline constexpr OperandFeatures all_operand_features = narrow_storage | valid_boxes | fused_functions;

inline OperandFeatures features_of(const Operand& operand) {
  return (operand.storage != Storage::native ? narrow_storage : 0U) |
         (operand.valid.empty() ? 0U : valid_boxes) | (operand.function ? fused_functions : 0U);
}

}  // namespace tilefly
