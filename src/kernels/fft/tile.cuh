// What one block works on, and its accesses to memory.
#pragma once

#include "kernels/common/barriers.cuh"
#include "kernels/fft/bounds.cuh"
#include "kernels/fft/streaming.cuh"

namespace tilefly::kernels {

/// Generated text defines this for a kernel that has fused functions: Load, Middle or Store.
template <class Real>
struct Fused;

template <class Element, Space Where>
using Address = Conditional<is_function(Where), Int64, Element*>;

template <class Real>
struct Tile {
  const FftArguments<Real>* arguments;
  const char* source;
  char* sink;
  const char* tables;
  const char* inverse_tables;
  Int64 position;    ///< Of its first line, along a long axis that several passes share.
  int ragged_limit;  ///< Lines from this index along the ragged loop lie outside the array.
  Real input_sign;
  Complex<Real> scale;

  const Complex<Real>* filter;
  const ArrayLimits* source_box;
  const ArrayLimits* sink_box;
  SegmentPosition segment;

  /// If not null, another item's last pass is reading the sink until this counter reaches gate_value.
  const unsigned* gate;
  unsigned gate_value;

  template <class Entry = Complex<Real>>
  [[nodiscard]] TILEFLY_DEVICE_INLINE const Entry* table(Int64 offset) const {
    return reinterpret_cast<const Entry*>(tables + offset);
  }

  [[nodiscard]] TILEFLY_DEVICE_INLINE const Bindings& bindings() const {
    return static_cast<const FusedArguments<Real>*>(arguments)->bindings;
  }

  template <class Element, Space Where>
  [[nodiscard]] TILEFLY_DEVICE_INLINE Address<const Element, Where> source_start() const {
    if constexpr (is_function(Where)) {
      return (source - arguments->in) >> shift_of(sizeof(Element));
    } else {
      return reinterpret_cast<const Element*>(in_device_memory(Where) ? source : shared_memory());
    }
  }

  template <class Element, Space Where>
  [[nodiscard]] TILEFLY_DEVICE_INLINE Address<Element, Where> sink_start() const {
    if constexpr (is_function(Where)) {
      return (sink - arguments->out) >> shift_of(sizeof(Element));
    } else {
      return reinterpret_cast<Element*>(Where == Space::shared ? shared_memory() : sink);
    }
  }

 private:
  TILEFLY_INLINE static constexpr int shift_of(int bytes) { return bytes == 4 ? 2 : (bytes == 8 ? 3 : 4); }
};

template <Access End>
TILEFLY_DEVICE_INLINE Barrier* cluster_barrier() {
  return reinterpret_cast<Barrier*>(shared_memory() + End.cluster_barrier);
}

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

/// The same for the arrays of a fused function.
template <class Function, class Work>
TILEFLY_DEVICE_INLINE void by_alignment_in(const Bindings& bindings, Work work) {
  Function::is_aligned(bindings) ? work(Constant<1>{}) : work(Constant<0>{});
}

template <class Element, Space Where, bool IsSource, class Real, class Work>
TILEFLY_DEVICE_INLINE void by_alignment_at(const Tile<Real>& tile, Work work) {
  if constexpr (is_function(Where)) {
    by_alignment_in<Conditional<IsSource, typename Fused<Real>::Load, typename Fused<Real>::Store>>(
        tile.bindings(), work);
  } else {
    by_alignment<Element, Where>(IsSource ? tile.source : tile.sink, work);
  }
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

// The same at either end of a pass, where a function may stand in for memory.
template <Space Where, bool Aligned, class Real, class Place>
TILEFLY_DEVICE_INLINE auto load_from(const Tile<Real>& tile, Place place) {
  if constexpr (is_function(Where)) {
    using Load = typename Fused<Real>::Load;
    return Load::template load<Aligned, Where == Space::streamed_function>(
        tile.bindings(), static_cast<typename Load::Index>(place));
  } else {
    return load_element<Where, Aligned>(place);
  }
}

template <Space Where, bool Aligned, class Real, class Place, class Element>
TILEFLY_DEVICE_INLINE void store_to(const Tile<Real>& tile, Place place, Element value) {
  if constexpr (is_function(Where)) {
    using Store = typename Fused<Real>::Store;
    Store::template store<Aligned, Where == Space::streamed_function>(
        tile.bindings(), value, static_cast<typename Store::Index>(place));
  } else {
    store_element<Where, Aligned>(place, value);
  }
}

}  // namespace tilefly::kernels
