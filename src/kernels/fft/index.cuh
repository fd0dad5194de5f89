// An index along a line, in a form that lets the compiler settle most of its arithmetic.
#pragma once

#include "kernels/common/language.cuh"

namespace tilefly::kernels {

/// The index base + offset, where 0 <= offset < span. Once a butterfly's loops are unrolled only the offset
/// is unknown, and its values share that. So most comparisons are constant, and addresses differ by
/// constants.
template <class Integer>
struct Index {
  Integer base;
  Integer offset;
  Integer span;

  [[nodiscard]] TILEFLY_DEVICE_INLINE Integer value() const { return base + offset; }

  [[nodiscard]] TILEFLY_DEVICE_INLINE bool at_most(Integer limit) const {
    return base + span - 1 <= limit || (base <= limit && offset <= limit - base);
  }

  [[nodiscard]] TILEFLY_DEVICE_INLINE bool is(Integer other) const {
    return base <= other && other < base + span && offset == other - base;
  }

  [[nodiscard]] TILEFLY_DEVICE_INLINE Index plus(Integer shift) const { return {base + shift, offset, span}; }

  [[nodiscard]] TILEFLY_DEVICE_INLINE Index doubled() const { return {2 * base, 2 * offset, 2 * span - 1}; }

  [[nodiscard]] TILEFLY_DEVICE_INLINE Index taken_from(Integer total) const {
    return {total - base - span + 1, span - 1 - offset, span};
  }

  /// `low` if this index is at most `limit`, else `high`, which must not be negative then.
  [[nodiscard]] TILEFLY_DEVICE_INLINE Index choose(Integer limit, Index low, Index high) const {
    if (base + span - 1 <= limit) return low;
    if (base > limit) return high;
    const Integer low_end = low.base + low.span;
    const Integer high_end = high.base + high.span;
    return {0, offset <= limit - base ? low.value() : high.value(), low_end > high_end ? low_end : high_end};
  }

  /// Its place in a line that starts at `start`, which is a pointer or an offset.
  template <class Place>
  [[nodiscard]] TILEFLY_DEVICE_INLINE Place in(Place start, Integer stride = 1) const {
    return start + offset * stride + Int64{base} * stride;
  }
};

}  // namespace tilefly::kernels
