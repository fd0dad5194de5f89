#include "problem/axis.hpp"

#include "base/checked.hpp"

namespace tilefly {
namespace {

bool has_origin(const Axis& axis) { return axis.in_origin != 0 || axis.out_origin != 0; }

bool continues(const Axis& outer, const Axis& inner) {
  return !has_origin(outer) && !has_origin(inner) && outer.in_stride == inner.in_stride * inner.length &&
         outer.out_stride == inner.out_stride * inner.length;
}

}  // namespace

std::int64_t element_count(std::span<const Axis> axes) { return checked_product(axes, &Axis::length); }

Offsets offsets_at(std::span<const Axis> loops, std::int64_t index) {
  Offsets offsets;
  for (std::size_t axis = loops.size(); axis-- > 0; index /= loops[axis].length) {
    offsets.in += index % loops[axis].length * loops[axis].in_stride;
    offsets.out += index % loops[axis].length * loops[axis].out_stride;
  }
  return offsets;
}

Axes canonical_loops(Axes loops) { return merged_loops(std::move(loops), &Axis::out_stride, continues); }

}  // namespace tilefly
