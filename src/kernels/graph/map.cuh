// The elementwise kernel. A thread computes all its elements before it stores any, so that their loads are in
// flight together. A stencil's neighbours hit in L1, because a block's elements form a box.
#pragma once

#include "kernels/common/primitives.cuh"
#include "kernels/graph/map_shape.cuh"

namespace tilefly::kernels {

/// Calls a function that takes one digit, or all three.
template <bool IsFlat, class Index, class Call>
TILEFLY_DEVICE_INLINE auto with_digits(const Index (&digits)[map_digits], Call call) {
  if constexpr (IsFlat) {
    return call(digits[0]);
  } else {
    return call(digits[0], digits[1], digits[2]);
  }
}

template <class Load, class Store, MapShape Shape>
TILEFLY_DEVICE_INLINE void map(const MapArguments& arguments) {
  using Index = typename Load::Index;
  constexpr bool is_flat = Shape.lengths[1] * Shape.lengths[2] == 1;
  constexpr MapShape shape = Shape;
  constexpr int along = Shape.unrolled_digit;
  constexpr int step = Shape.interleaved ? Shape.threads[along] : 1;

  Index at[map_digits];
  Index length = 0;
  unsigned block = block_index();
  auto thread = static_cast<unsigned>(thread_index());
  TILEFLY_UNROLL
  for (int digit = map_digits - 1; digit >= 0; --digit) {
    const auto own_length = static_cast<Index>(digit == 0 ? arguments.first_length : shape.lengths[digit]);
    const auto box = static_cast<unsigned>(box_length(shape, digit));
    const auto boxes = static_cast<unsigned>((own_length + box - 1) / box);
    const auto threads = static_cast<unsigned>(shape.threads[digit]);
    at[digit] = Index{digit == 0 ? block : block % boxes} * box +
                thread % threads * (digit == along && !Shape.interleaved ? Shape.unrolled : 1);
    if (at[digit] >= own_length) return;
    if (digit == along) length = own_length;
    if (digit > 0) block /= boxes;
    thread /= threads;
  }

  const auto load = [&](auto... digits) { return Load::load(arguments.bindings, digits...); };
  const auto store = [&](typename Load::Value value) {
    with_digits<is_flat>(at, [&](auto... digits) { Store::store(arguments.bindings, value, digits...); });
  };
  const Index first = at[along];
  if (Shape.unrolled > 1 && first + (Shape.unrolled - 1) * step < length) {
    typename Load::Value values[Shape.unrolled];
    TILEFLY_UNROLL
    for (int slot = 0; slot < Shape.unrolled; ++slot) {
      at[along] = first + slot * step;
      values[slot] = with_digits<is_flat>(at, load);
    }
    TILEFLY_UNROLL
    for (int slot = 0; slot < Shape.unrolled; ++slot) {
      at[along] = first + slot * step;
      store(values[slot]);
    }
    return;
  }
  TILEFLY_KEEP_LOOP
  for (int slot = 0; slot < Shape.unrolled && at[along] < length; ++slot, at[along] += step)
    store(with_digits<is_flat>(at, load));
}

}  // namespace tilefly::kernels
