// Segments of an array that reach past its ends. What lies outside reads as zero, wraps round or is mirrored,
// and is not stored, so padding exists only in registers.
#pragma once

#include "kernels/fft/locate.cuh"

namespace tilefly::kernels {

/// Where a tile or a line is, as the sum of its digits times their SegmentStrides.
struct SegmentPosition {
  Int64 filter = 0;
  Int64 along[max_bounded_axes]{};  ///< The index in the array, before Limits::shift.
  int inside[max_bounded_axes]{};   ///< The index in the segment.
};

/// `segment`, moved on by `number`.
template <auto Digits, int Index = 0>
TILEFLY_DEVICE_INLINE SegmentPosition position_of(unsigned number, SegmentPosition segment = {}) {
  if constexpr (!has_segment_strides(Digits, Index)) {
    return segment;
  } else {
    constexpr SegmentStride segment_stride = Digits.at[Index].segment_stride;
    constexpr auto extent = static_cast<unsigned>(Digits.at[Index].extent);
    const unsigned rest = Index + 1 == Digits.count ? 0 : quotient_in<Digits, extent>(number);
    const unsigned digit = number - rest * extent;
    segment.filter += digit * segment_stride.filter;
    segment.along[segment_stride.axis] += digit * (segment_stride.start + segment_stride.inside);
    segment.inside[segment_stride.axis] += static_cast<int>(digit) * segment_stride.inside;
    return position_of<Digits, Index + 1>(rest, segment);
  }
}

/// Indices within a tile are far under this range's end, so they can be compared with the result in 32 bits.
TILEFLY_DEVICE_INLINE int clamped_index(Int64 index) {
  constexpr Int64 most = 1 << 30;
  return static_cast<int>(index < 0 ? 0 : (index < most ? index : most));
}

/// An index along one axis of an array, and whether there is an element for it.
struct Wrapped {
  bool exists;
  Int64 wrap_offset;  ///< To add to its offset, in elements.
};

TILEFLY_DEVICE_INLINE Wrapped wrap_round(Int64 index, const Limits& limits) {
  Int64 turn = index < 0 ? limits.period : 0;
  if (index >= limits.period) turn = -limits.period;
  return {static_cast<Uint64>(index + turn) < static_cast<Uint64>(limits.length), turn * limits.stride};
}

/// Which elements of one line exist.
template <Access End>
class LineBounds {
 public:
  TILEFLY_DEVICE_INLINE LineBounds(const ArrayLimits& box, const SegmentPosition& tile,
                                   const SegmentPosition& line)
      : limits_(box.along[own]), start_(limits_.shift + tile.along[own] + line.along[own]) {
    add<0>(box, tile, line);
  }

  /// For the index base + offset. A butterfly's values share the offset, and their bases are constants, so
  /// each costs two comparisons and no register.
  [[nodiscard]] TILEFLY_DEVICE_INLINE Wrapped find(int base, int offset) const {
    base *= End.segment_stride.inside;
    offset *= End.segment_stride.inside;
    if constexpr (own_edge.wraps) {
      const Wrapped wrapped = wrap_round(start_ + offset + base, limits_);
      return {others_exist_ && wrapped.exists, wrap_offset_ + wrapped.wrap_offset};
    } else if constexpr (own_edge.reflects) {
      const int before = low_ - offset - base;
      const int after = base - (last_ - offset);
      const int distance = before > 0 ? before : (after > 0 ? -after : 0);
      return {others_exist_ && (own_edge.end == 0 || base < high_ - offset),
              wrap_offset_ + distance * (2 * End.stride)};
    } else if constexpr (own_edge.checked) {
      const int end = others_exist_ ? high_ - offset : 0;
      return {base >= low_ - offset && base < end, wrap_offset_};
    } else {
      return {others_exist_ && (own_edge.end == 0 || base + offset < own_edge.end), wrap_offset_};
    }
  }

 private:
  static constexpr int own = End.segment_stride.axis;
  static constexpr Edge own_edge = End.edges[own];

  template <int Axis>
  TILEFLY_DEVICE_INLINE void add(const ArrayLimits& box, const SegmentPosition& tile,
                                 const SegmentPosition& line) {
    constexpr Edge edge = End.edges[Axis];
    const Int64 corner = box.along[Axis].shift + tile.along[Axis];
    if constexpr (edge.wraps && Axis != own) {
      const Wrapped wrapped = wrap_round(corner + line.along[Axis], box.along[Axis]);
      others_exist_ = others_exist_ && wrapped.exists;
      wrap_offset_ += wrapped.wrap_offset;
    } else if constexpr (edge.reflects) {
      static_assert(Axis == own);
      const auto along = static_cast<int>(line.along[Axis]);
      const Int64 last = box.along[Axis].length - 1 - corner;
      low_ = clamped_index(-corner) - along;
      last_ = (last < 0 ? static_cast<int>(last) : clamped_index(last)) - along;
      high_ = edge.end - tile.inside[Axis] - line.inside[Axis];
    } else if constexpr (edge.checked && !edge.wraps) {
      const auto along = static_cast<int>(line.along[Axis]);
      const int inside = tile.inside[Axis] + line.inside[Axis];
      const int low = edge.first > 0 ? edge.first - inside : clamped_index(-corner) - along;
      int high = clamped_index(box.along[Axis].length - corner) - along;
      if (edge.end > 0 && edge.end - inside < high) high = edge.end - inside;
      if constexpr (Axis == own) {
        low_ = low;
        high_ = high;
      } else {
        others_exist_ = others_exist_ && low <= 0 && high > 0;
      }
    }
    if constexpr (Axis + 1 < max_bounded_axes) add<Axis + 1>(box, tile, line);
  }

  Limits limits_;
  Int64 start_;
  Int64 wrap_offset_ = 0;
  int low_ = 0;
  int high_ = 0;
  int last_ = 0;  ///< Where the array's last element is, if the line reflects.
  bool others_exist_ = true;
};

/// Stands in where every element exists, which spares the compiler the class above.
struct NoBounds {
  TILEFLY_DEVICE_INLINE NoBounds(const ArrayLimits& /*box*/, const SegmentPosition& /*tile*/,
                                 const SegmentPosition& /*line*/) {}
  TILEFLY_DEVICE_INLINE static Wrapped find(int /*base*/, int /*offset*/) { return {true, 0}; }
};

template <Access End>
using BoundsOf = Conditional<is_bounded(End), LineBounds<End>, NoBounds>;

}  // namespace tilefly::kernels
