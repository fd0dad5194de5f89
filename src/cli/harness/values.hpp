// Elements of any dtype as long double, and the places where a view keeps them.
#pragma once

#include <tilefly/tilefly.h>

#include <cstddef>
#include <cstdint>

#include "base/dtype.hpp"
#include "problem/call.hpp"

namespace tilefly::harness {

/// Unlike std::complex, its product spends no time on Inf and NaN.
struct Value {
  long double re = 0;
  long double im = 0;

  friend Value operator+(Value a, Value b) { return {.re = a.re + b.re, .im = a.im + b.im}; }
  friend Value operator*(Value a, long double b) { return {.re = a.re * b, .im = a.im * b}; }
  friend Value operator*(Value a, Value b) {
    return {.re = a.re * b.re - a.im * b.im, .im = a.re * b.im + a.im * b.re};
  }
};

inline Value conjugate(Value value) { return {.re = value.re, .im = -value.im}; }
inline long double squared_magnitude(Value value) { return value.re * value.re + value.im * value.im; }

inline bool is_fixed(const tilefly_array& array) { return (array.flags & TILEFLY_FIXED) != 0; }
inline std::int64_t element_bytes(const tilefly_array& array) {
  return static_cast<std::int64_t>(size_of(type_of(array)));
}

/// Half the distance from 1 to the next number.
double unit_roundoff(DType type);

/// What random values stay under: 1, or an integer type's largest.
double random_peak(DType type);

/// `type` is a real one.
double load_real(DType type, const std::byte* from);
Value load(DType type, const std::byte* from);

/// `type` is a real one. For a narrow one, `value` is within range and is rounded toward zero.
void store_real(DType type, double value, std::byte* to);

/// The stretch of memory that a view's elements lie in, counted in elements.
struct Extent {
  std::int64_t before = 0;  ///< How many lie before `data`.
  std::int64_t count = 0;
};

Extent extent_of(const tilefly_array& array);

/// With repeats.
std::int64_t element_count(const tilefly_array& array);

/// Of its elements, with neither repeats nor gaps if it has only one of the two.
double stored_bytes(const tilefly_array& array);

/// Calls `visit` with the distance of each element from `data`. The rank is at least 1.
template <class Visit>
void for_each_offset(const tilefly_array& array, const Visit& visit, int axis = 0, std::int64_t offset = 0) {
  const std::int64_t length = array.shape[axis];
  const std::int64_t stride = array.stride[axis];
  for (std::int64_t index = 0; index < length; ++index, offset += stride) {
    if (axis + 1 == array.rank) {
      visit(offset);
    } else {
      for_each_offset(array, visit, axis + 1, offset);
    }
  }
}

}  // namespace tilefly::harness
