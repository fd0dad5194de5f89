// The elementwise operations on integers and truth values. Each is defined for all operands.
#pragma once

#include "kernels/graph/values.cuh"

namespace tilefly::kernels::operations {

template <IntegerValue Integer>
TILEFLY_INLINE Integer add(Integer x, Integer y) {
  return static_cast<Integer>(static_cast<Wrapping<Integer>>(x) + static_cast<Wrapping<Integer>>(y));
}

template <IntegerValue Integer>
TILEFLY_INLINE Integer subtract(Integer x, Integer y) {
  return static_cast<Integer>(static_cast<Wrapping<Integer>>(x) - static_cast<Wrapping<Integer>>(y));
}

template <IntegerValue Integer>
TILEFLY_INLINE Integer multiply(Integer x, Integer y) {
  return static_cast<Integer>(static_cast<Wrapping<Integer>>(x) * static_cast<Wrapping<Integer>>(y));
}

template <IntegerValue Integer>
TILEFLY_INLINE Integer negative(Integer x) {
  return subtract(Integer{0}, x);
}

template <IntegerValue Integer>
TILEFLY_INLINE Integer absolute(Integer x) {
  return x < 0 ? negative(x) : x;
}

template <IntegerValue Integer>
TILEFLY_INLINE Integer norm(Integer x) {
  return multiply(x, x);
}

template <IntegerValue Integer>
TILEFLY_INLINE Integer sign(Integer x) {
  return x > 0 ? 1 : x < 0 ? -1 : 0;
}

// The lowest integer over -1 overflows, and so does its remainder on some machines.
template <IntegerValue Integer>
TILEFLY_INLINE Integer floor_divide(Integer x, Integer y) {
  if (y == 0 || y == -1) return multiply(x, y);
  return x / y - (x % y != 0 && (x < 0) != (y < 0) ? 1 : 0);
}

template <IntegerValue Integer>
TILEFLY_INLINE Integer remainder(Integer x, Integer y) {
  if (y == 0 || y == -1) return 0;
  const Integer rest = x % y;
  return rest != 0 && (rest < 0) != (y < 0) ? rest + y : rest;
}

template <IntegerValue Integer>
TILEFLY_INLINE Integer shift_left(Integer x, Integer count) {
  if (static_cast<Wrapping<Integer>>(count) >= 8 * sizeof(Integer)) return 0;
  return static_cast<Integer>(static_cast<Wrapping<Integer>>(x) << count);
}

template <IntegerValue Integer>
TILEFLY_INLINE Integer shift_right(Integer x, Integer count) {
  constexpr Integer most = 8 * sizeof(Integer) - 1;
  return x >> (count < 0 || count > most ? most : count);
}

template <class Value>
concept BitsValue = IntegerValue<Value> || TruthValue<Value>;

TILEFLY_INLINE bool invert(bool x) { return !x; }

template <IntegerValue Integer>
TILEFLY_INLINE Integer invert(Integer x) {
  return ~x;
}

template <BitsValue Bits>
TILEFLY_INLINE Bits bitwise_and(Bits x, Bits y) {
  return static_cast<Bits>(x & y);
}

template <BitsValue Bits>
TILEFLY_INLINE Bits bitwise_or(Bits x, Bits y) {
  return static_cast<Bits>(x | y);
}

template <BitsValue Bits>
TILEFLY_INLINE Bits bitwise_xor(Bits x, Bits y) {
  return static_cast<Bits>(x ^ y);
}

template <BitsValue Bits>
TILEFLY_INLINE Bits minimum(Bits x, Bits y) {
  return x < y ? x : y;
}

template <BitsValue Bits>
TILEFLY_INLINE Bits maximum(Bits x, Bits y) {
  return x < y ? y : x;
}

}  // namespace tilefly::kernels::operations
