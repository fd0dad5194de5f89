// What generated functions call besides the operations: their bindings, memory, and the edges of arrays.
#pragma once

#include "kernels/common/primitives.cuh"
#include "kernels/fft/streaming.cuh"
#include "kernels/graph/bindings.cuh"
#include "kernels/graph/operations.cuh"

#ifndef __CUDACC__
#include <cstring>
#endif

namespace tilefly::kernels {

template <class Value, int Word>
TILEFLY_DEVICE_INLINE Value* array_at(const Bindings& bindings) {
  return reinterpret_cast<Value*>(bindings.words[Word]);  // NOLINT(performance-no-int-to-ptr)
}

template <class Value, int Word>
TILEFLY_DEVICE_INLINE Value value_at(const Bindings& bindings) {
  if constexpr (sizeof(Value) == 1) {
    return static_cast<unsigned char>(bindings.words[Word]) != 0;
  } else {
    Value value;
    memcpy(&value, &bindings.words[Word], sizeof value);
    return value;
  }
}

/// Whether an array's elements can be moved in one access each.
template <class Value>
TILEFLY_DEVICE_INLINE bool is_whole(const Value* array) {
  return reinterpret_cast<Uint64>(array) % sizeof(Value) == 0;
}

template <class Value>
concept Streamable = sizeof(Value) > 1 && requires(const Value* address) { load_streaming(address); };

/// No kernel writes an array that its functions read.
template <bool Aligned, bool Streamed = false, class Value>
TILEFLY_DEVICE_INLINE Value read(const Value* address) {
  if constexpr (Aligned && Streamed && Streamable<Value>) {
    return load_streaming(address);
  } else if constexpr (ComplexValue<Value>) {
    if constexpr (Aligned) return load_constant(address);
    return {load_constant(&address->re), load_constant(&address->im)};
  } else {
    const auto* stored =
        reinterpret_cast<const Conditional<sizeof(Value) == 1, unsigned char, Value>*>(address);
#ifdef TILEFLY_HOST_MODEL
    return static_cast<Value>(*stored);
#else
    return static_cast<Value>(__ldg(stored));
#endif
  }
}

template <bool Aligned, bool Streamed = false, class Value>
TILEFLY_DEVICE_INLINE void write(Value* address, Value value) {
  if constexpr (Aligned && Streamed && Streamable<Value>) return store_streaming(address, value);
  if constexpr (ComplexValue<Value>) {
    if (Aligned || is_whole(address)) return store_aligned(address, value);
  }
#ifndef TILEFLY_HOST_MODEL
  __builtin_assume(__isGlobal(address));
#endif
  *address = value;
}

/// Of an index that is not negative.
template <Int64 Divisor, class Integer>
TILEFLY_DEVICE_INLINE auto quotient(Integer index) {
  using Unsigned = Conditional<sizeof(Integer) == sizeof(int), unsigned, Uint64>;
  return static_cast<Unsigned>(index) / static_cast<Unsigned>(Divisor);
}

// The next four take an index from Low to High, along an axis of this Length.

template <Int64 Low, Int64 High, Int64 Length, class Integer>
TILEFLY_DEVICE_INLINE bool is_inside(Integer index) {
  return (Low >= 0 || index >= 0) && (High < Length || index < static_cast<Integer>(Length));
}

template <Int64 Low, Int64 High, Int64 Length, class Integer>
TILEFLY_DEVICE_INLINE Integer clamped(Integer index) {
  constexpr auto last = static_cast<Integer>(Length - 1);
  if constexpr (Low < 0) index = index < 0 ? 0 : index;
  if constexpr (High > last) index = index > last ? last : index;
  return index;
}

template <Int64 Low, Int64 High, Int64 Length, class Integer>
TILEFLY_DEVICE_INLINE Integer wrapped(Integer index) {
  constexpr auto length = static_cast<Integer>(Length);
  if constexpr (Low < -Length || High >= 2 * Length) index %= length;
  if constexpr (Low < 0) index += index < 0 ? length : 0;
  if constexpr (High >= Length) index -= index >= length ? length : 0;
  return index;
}

template <Int64 Low, Int64 High, Int64 Length, class Integer>
TILEFLY_DEVICE_INLINE Integer mirrored(Integer index) {
  constexpr auto period = static_cast<Integer>(2 * Length - 2);
  if constexpr (Low < 0) index = index < 0 ? -index : index;
  if constexpr (-Low > period || High > period) index %= period;
  if constexpr (-Low >= Length || High >= Length) index = index < period - index ? index : period - index;
  return index;
}

struct Found {
  Uint64 place;  ///< 0 for an index that is out of range.
  bool exists;
};

/// A user's index, which counts from the end if it is negative.
template <Int64 Length>
TILEFLY_DEVICE_INLINE Found find_index(Int64 index) {
  const auto place = static_cast<Uint64>(index < 0 ? index + Length : index);
  return {place < Length ? place : 0, place < Length};
}

}  // namespace tilefly::kernels
