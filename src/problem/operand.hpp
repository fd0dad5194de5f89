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

/// The dtype in memory, where the arithmetic has `type`.
constexpr DType stored_type(DType type, Storage storage) {
  switch (storage) {
    case Storage::f16: return is_complex(type) ? DType::cf16 : DType::f16;
    case Storage::bf16: return is_complex(type) ? DType::cbf16 : DType::bf16;
    case Storage::i8: return is_complex(type) ? DType::ci8 : DType::i8;
    case Storage::i16: return is_complex(type) ? DType::ci16 : DType::i16;
    default: return type;
  }
}

constexpr std::size_t size_of(DType type, Storage storage) { return size_of(stored_type(type, storage)); }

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
