// The elementwise operations of a graph. kernels/graph/operations.cuh has a function of each name, which the
// interpreter and the generated code both call.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace tilefly::graph {

/// Sets of types.
enum Kinds : std::uint8_t {
  truths = 1,
  integers = 2,
  reals = 4,
  complexes = 8,
  bits = truths | integers,
  ordered = integers | reals,
  comparable = truths | ordered,
  inexact = reals | complexes,
  numbers = integers | inexact,
  anything = truths | numbers,
};

/// The types of the operands and of the result, in terms of a type T.
enum class Form : std::uint8_t {
  unary,       ///< T -> T
  part,        ///< T -> T's real type
  test,        ///< T -> bool
  binary,      ///< T, T -> T
  comparison,  ///< T, T -> bool
  pair,        ///< T, T -> T's complex type
  by_real,     ///< T, T's real type -> T
  choice,      ///< bool, T, T -> T
};

// ROW(name, TILEFLY_OP_* or 0 if only the builder makes it, form, kinds of T, rough instructions for a real
// T)
// clang-format off
#define TILEFLY_OPERATIONS(ROW) \
  ROW(negative, 1, unary, numbers, 0) \
  ROW(conjugate, 2, unary, numbers, 0) \
  ROW(absolute, 3, part, numbers, 1) \
  ROW(norm, 4, part, numbers, 1) \
  ROW(real, 5, part, numbers, 0) \
  ROW(imaginary, 6, part, numbers, 0) \
  ROW(sqrt, 10, unary, inexact, 8) \
  ROW(exp, 11, unary, inexact, 10) \
  ROW(log, 12, unary, inexact, 20) \
  ROW(sin, 13, unary, inexact, 25) \
  ROW(cos, 14, unary, inexact, 25) \
  ROW(angle, 15, part, inexact, 40) \
  ROW(is_nan, 16, test, inexact, 1) \
  ROW(is_finite, 17, test, inexact, 1) \
  ROW(tan, 20, unary, reals, 30) \
  ROW(asin, 21, unary, reals, 25) \
  ROW(acos, 22, unary, reals, 25) \
  ROW(atan, 23, unary, reals, 25) \
  ROW(sinh, 24, unary, reals, 25) \
  ROW(cosh, 25, unary, reals, 20) \
  ROW(tanh, 26, unary, reals, 20) \
  ROW(log2, 27, unary, reals, 20) \
  ROW(log10, 28, unary, reals, 20) \
  ROW(expm1, 29, unary, reals, 25) \
  ROW(log1p, 30, unary, reals, 25) \
  ROW(erf, 31, unary, reals, 25) \
  ROW(floor, 32, unary, reals, 1) \
  ROW(ceil, 33, unary, reals, 1) \
  ROW(round, 34, unary, reals, 1) \
  ROW(sign, 40, unary, ordered, 3) \
  ROW(invert, 41, unary, bits, 1) \
  ROW(add, 50, binary, numbers, 1) \
  ROW(subtract, 51, binary, numbers, 1) \
  ROW(multiply, 52, binary, numbers, 1) \
  ROW(divide, 53, binary, inexact, 8) \
  ROW(power, 54, binary, inexact, 60) \
  ROW(multiply_by_real, 0, by_real, complexes, 1) \
  ROW(divide_by_real, 0, by_real, complexes, 8) \
  ROW(floor_divide, 60, binary, ordered, 40) \
  ROW(remainder, 61, binary, ordered, 40) \
  ROW(minimum, 62, binary, comparable, 1) \
  ROW(maximum, 63, binary, comparable, 1) \
  ROW(atan2, 70, binary, reals, 40) \
  ROW(hypot, 71, binary, reals, 20) \
  ROW(complex, 72, pair, reals, 0) \
  ROW(equal, 80, comparison, anything, 1) \
  ROW(not_equal, 81, comparison, anything, 1) \
  ROW(less, 82, comparison, comparable, 1) \
  ROW(less_equal, 83, comparison, comparable, 1) \
  ROW(bitwise_and, 90, binary, bits, 1) \
  ROW(bitwise_or, 91, binary, bits, 1) \
  ROW(bitwise_xor, 92, binary, bits, 1) \
  ROW(shift_left, 93, binary, integers, 2) \
  ROW(shift_right, 94, binary, integers, 2) \
  ROW(select, 100, choice, anything, 1)
// clang-format on

#define TILEFLY_ENUMERATOR(name, ...) name,
enum class Operation : std::uint8_t { TILEFLY_OPERATIONS(TILEFLY_ENUMERATOR) };
#undef TILEFLY_ENUMERATOR

struct Signature {
  Operation operation;
  std::string_view name;
  std::int32_t code;
  Form form;
  Kinds kinds;
  int instructions;
};

#define TILEFLY_SIGNATURE(name, code, form, kinds, instructions) \
  Signature{Operation::name, #name, code, Form::form, kinds, instructions},
inline constexpr std::array signatures{TILEFLY_OPERATIONS(TILEFLY_SIGNATURE)};
#undef TILEFLY_SIGNATURE

constexpr const Signature& signature_of(Operation operation) {
  return signatures.at(static_cast<std::size_t>(operation));
}

}  // namespace tilefly::graph
