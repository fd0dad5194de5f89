// The elements of an operand with narrow storage or a valid box, for the CPU and the GPU alike. Solvers
// compute on a dense array of the full shape, whose elements these functions find in the user's.
#pragma once

#include "kernels/gemm/elements.cuh"

namespace tilefly::kernels {

/// The values are those of tilefly::Storage.
enum class Storage : unsigned char { native, f16, bf16, i8, i16 };

/// The user's array holds the first `head` and the last `tail` of `length` places.
struct OperandAxis {
  Int64 length;
  Int64 stride;
  Int64 head;
  Int64 tail;
};

inline constexpr int max_operand_axes = 16;

struct OperandShape {
  Storage storage;
  int rank;
  OperandAxis axes[max_operand_axes];  ///< The fastest first.
};

struct StoredPlace {
  bool exists;
  Int64 offset;  ///< In elements of the user's array.
};

template <class Index>
TILEFLY_INLINE StoredPlace find_stored(const OperandShape& shape, Index index) {
  StoredPlace found{true, 0};
  for (int number = 0; number < shape.rank; ++number) {
    const OperandAxis axis = shape.axes[number];
    const auto length = static_cast<Index>(axis.length);
    const Index rest = number + 1 == shape.rank ? 0 : index / length;
    auto place = static_cast<Int64>(index - rest * length);
    if (axis.head < axis.length && place >= axis.head) {
      place -= axis.length - axis.head - axis.tail;
      found.exists = found.exists && place >= axis.head;
    }
    found.offset += place * axis.stride;
    index = rest;
  }
  return found;
}

// A GPU converts in one instruction, where the portable forms take about ten.

TILEFLY_INLINE float widen_stored(Float16 part) {
#if defined(__CUDA_ARCH__) && !defined(TILEFLY_HOST_MODEL)
  float value = 0;
  asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(part.bits));
  return value;
#else
  return widen(part);
#endif
}

TILEFLY_INLINE void narrow_stored(float value, Float16& part) {
#if defined(__CUDA_ARCH__) && !defined(TILEFLY_HOST_MODEL)
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(part.bits) : "f"(value));
#else
  narrow(value, part);
#endif
}

TILEFLY_INLINE void narrow_stored(float value, BFloat16& part) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800 && !defined(TILEFLY_HOST_MODEL)
  asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(part.bits) : "f"(value));
#else
  narrow(value, part);
#endif
}

template <class Real>
TILEFLY_INLINE Real load_part(Storage storage, const void* array, Int64 index) {
  switch (storage) {
    case Storage::f16: return widen_stored(static_cast<const Float16*>(array)[index]);
    case Storage::bf16: return widen(static_cast<const BFloat16*>(array)[index]);
    case Storage::i8: return static_cast<const signed char*>(array)[index];
    case Storage::i16: return static_cast<const short*>(array)[index];
    default: return static_cast<const Real*>(array)[index];
  }
}

/// NaN becomes 0.
template <class Integer>
TILEFLY_INLINE Integer saturated(float value) {
  constexpr float limit = 1 << (8 * sizeof(Integer) - 1);
  if (value >= limit - 1) return static_cast<Integer>(limit - 1);
  return static_cast<Integer>(value > -limit ? rintf(value) : (value < 0 ? -limit : 0));
}

/// A double is rounded to a float first.
template <class Real>
TILEFLY_INLINE void store_part(Storage storage, void* array, Int64 index, Real value) {
  const auto single = static_cast<float>(value);
  switch (storage) {
    case Storage::f16: narrow_stored(single, static_cast<Float16*>(array)[index]); break;
    case Storage::bf16: narrow_stored(single, static_cast<BFloat16*>(array)[index]); break;
    case Storage::i8: static_cast<signed char*>(array)[index] = saturated<signed char>(single); break;
    case Storage::i16: static_cast<short*>(array)[index] = saturated<short>(single); break;
    default: static_cast<Real*>(array)[index] = value;
  }
}

template <class Value>
TILEFLY_INLINE Value load_stored(Storage storage, const void* array, Int64 offset) {
  using Real = RealOf<Value>;
  if constexpr (parts_of<Value> == 2) {
    return {load_part<Real>(storage, array, 2 * offset), load_part<Real>(storage, array, 2 * offset + 1)};
  } else {
    return load_part<Real>(storage, array, offset);
  }
}

template <class Value>
TILEFLY_INLINE void store_stored(Storage storage, void* array, Int64 offset, Value value) {
  if constexpr (parts_of<Value> == 2) {
    store_part(storage, array, 2 * offset, value.re);
    store_part(storage, array, 2 * offset + 1, value.im);
  } else {
    store_part(storage, array, offset, value);
  }
}

inline constexpr int operand_copy_threads = 256;

/// A copy from the user's array to the dense one, or back, whose shape is known only at run time.
struct OperandCopy {
  const void* in;
  void* out;
  Int64 count;
  bool is_load;
  OperandShape shape;
};

/// Copies element `index` of the dense array, which the user's has at `place`. `map(value, offset)` is
/// applied on the way.
template <class Value, class Map>
TILEFLY_INLINE void copy_operand_element(const OperandCopy& copy, Int64 index, StoredPlace place, Map map) {
  const auto [exists, offset] = place;
  if (copy.is_load) {
    static_cast<Value*>(copy.out)[index] =
        exists ? map(load_stored<Value>(copy.shape.storage, copy.in, offset), offset) : Value{};
  } else if (exists) {
    store_stored(copy.shape.storage, copy.out, offset,
                 map(static_cast<const Value*>(copy.in)[index], offset));
  }
}

}  // namespace tilefly::kernels
