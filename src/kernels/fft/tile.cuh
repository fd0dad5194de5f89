// What one block works on, and its accesses to memory.
#pragma once

#include "kernels/fft/bounds.cuh"
#include "kernels/fft/streaming.cuh"

namespace tilefly::kernels {

template <class Real>
struct Tile {
  const char* source;
  char* sink;
  const char* tables;
  const char* tables_again;
  Int64 position;
  int ragged_limit;  ///< Lines from this index along the ragged loop lie outside the array.
  Real input_sign;
  Complex<Real> scale;

  const Complex<Real>* filter;
  const ArrayLimits* source_box;
  const ArrayLimits* sink_box;
  Spot spot;

  /// If not null, the sink is still in use until this counter reaches gate_value.
  const unsigned* gate;
  unsigned gate_value;

  template <class Entry = Complex<Real>>
  [[nodiscard]] TILEFLY_DEVICE_INLINE const Entry* table(Int64 offset) const {
    return reinterpret_cast<const Entry*>(tables + offset);
  }
};

template <class Real, Access End>
using ElementOf = Conditional<holds_complex(End), Complex<Real>, Real>;

template <class Element>
inline constexpr bool is_pair = sizeof(Element) != alignof(Element);

/// Calls `work` with Constant<1> if elements at `address` can be moved whole, else with Constant<0>. Only a
/// user's complex array can be aligned to half its elements' size, and then all of it is.
template <class Element, Space Where, class Work>
TILEFLY_DEVICE_INLINE void by_alignment(const char* address, Work work) {
  if constexpr (in_device_memory(Where) && is_pair<Element>) {
    if (reinterpret_cast<Uint64>(address) % sizeof(Element) != 0) {
      work(Constant<0>{});
      return;
    }
  }
  work(Constant<1>{});
}

template <Space Where, bool Aligned, class Element>
TILEFLY_DEVICE_INLINE Element load_element(const Element* address) {
  if constexpr (is_pair<Element> && !Aligned) {
    return {load_element<Where, true>(&address->re), load_element<Where, true>(&address->im)};
  } else if constexpr (Where == Space::streamed) {
    return load_streaming(address);
  } else if constexpr (Where == Space::joined) {
    return load_coherent(address);
  } else if constexpr (is_pair<Element>) {
    return load_aligned(address);
  } else {
    return *address;
  }
}

template <Space Where, bool Aligned, class Element>
TILEFLY_DEVICE_INLINE void store_element(Element* address, Element value) {
  if constexpr (Where == Space::streamed && Aligned) {
    store_streaming(address, value);
  } else if constexpr (is_pair<Element> && Aligned) {
    store_aligned(address, value);
  } else {
    *address = value;
  }
}

}  // namespace tilefly::kernels
