// The fused functions that solvers make themselves. Like every other, each has the types Value and Index, and
//
//   is_aligned(bindings)                             whether Aligned may be set, to move complex values whole
//   load<Aligned, Streamed>(bindings, offset)        if it is a Load; Streamed asks L2 to evict first
//   apply<Aligned>(bindings, value, offset)          if it is a Middle
//   store<Aligned, Streamed>(bindings, value, offset)  if it is a Store
#pragma once

#include "kernels/copy/operand_shape.cuh"
#include "kernels/graph/access.cuh"

namespace tilefly::kernels {

/// A complex value in narrow storage.
template <Storage Stored>
struct NarrowPair {
  using Half = Conditional<Stored == Storage::f16, Float16, BFloat16>;
  using Integer = Conditional<Stored == Storage::i8, signed char, short>;
  Conditional<Stored == Storage::f16 || Stored == Storage::bf16, Half, Integer> parts[2];
};

/// The run's own input or output.
template <class Element, Storage Stored = Storage::native, bool IsInput = false>
struct PlainArray {
  using Value = Element;
  using Index = Int64;
  using Pair = Conditional<Stored == Storage::native, Value, NarrowPair<Stored>>;
  using Word = Conditional<Stored == Storage::i8, unsigned short, unsigned>;  ///< As large as a narrow Pair.

  TILEFLY_DEVICE_INLINE static bool is_aligned(const Bindings& bindings) {
    if constexpr (parts_of<Value> == 1) return true;
    return is_whole(static_cast<const Pair*>(IsInput ? bindings.in : bindings.out));
  }

  template <bool Aligned = false, bool Streamed = false>
  TILEFLY_DEVICE_INLINE static Value load(const Bindings& bindings, Index offset) {
    if constexpr (Stored == Storage::native) {
      return read<Aligned, Streamed>(static_cast<const Value*>(bindings.in) + offset);
    } else if constexpr (Aligned && parts_of<Value> == 2) {
      const auto pair = same_bits<Pair>(static_cast<const Word*>(bindings.in)[offset]);
      return load_stored<Value>(Stored, pair.parts, 0);
    } else {
      return load_stored<Value>(Stored, bindings.in, offset);
    }
  }

  template <bool Aligned = false, bool Streamed = false>
  TILEFLY_DEVICE_INLINE static void store(const Bindings& bindings, Value value, Index offset) {
    if constexpr (Aligned && Stored == Storage::native) {
      write<true, Streamed>(static_cast<Value*>(bindings.out) + offset, value);
    } else if constexpr (Aligned && parts_of<Value> == 2) {
      Pair pair{};
      store_stored(Stored, pair.parts, 0, value);
      static_cast<Word*>(bindings.out)[offset] = same_bits<Word>(pair);
    } else {
      store_stored(Stored, bindings.out, offset, value);
    }
  }
};

/// The same where it is workspace, and so aligned.
template <class Element, class Offset>
struct WorkspaceArray {
  using Value = Element;
  using Index = Offset;

  TILEFLY_DEVICE_INLINE static Value load(const Bindings& bindings, Index offset) {
    return read<true>(static_cast<const Value*>(bindings.in) + offset);
  }

  TILEFLY_DEVICE_INLINE static void store(const Bindings& bindings, Value value, Index offset) {
    write<true>(static_cast<Value*>(bindings.out) + offset, value);
  }
};

/// Takes the offsets of a dense array of the full shape, and calls `Inner` for the elements that are stored.
template <class Inner, OperandShape Shape, class Offset>
struct DenseView {
  using Value = typename Inner::Value;
  using Index = Offset;

  TILEFLY_DEVICE_INLINE static bool is_aligned(const Bindings& bindings) {
    return Inner::is_aligned(bindings);
  }

  template <bool Aligned = false, bool Streamed = false>
  TILEFLY_DEVICE_INLINE static Value load(const Bindings& bindings, Index index) {
    constexpr OperandShape shape = Shape;
    const auto [exists, offset] = find_stored(shape, index);
    if (!exists) return Value{};
    return Inner::template load<Aligned, Streamed>(bindings, static_cast<typename Inner::Index>(offset));
  }

  template <bool Aligned = false, bool Streamed = false>
  TILEFLY_DEVICE_INLINE static void store(const Bindings& bindings, Value value, Index index) {
    constexpr OperandShape shape = Shape;
    const auto [exists, offset] = find_stored(shape, index);
    if (exists)
      Inner::template store<Aligned, Streamed>(bindings, value, static_cast<typename Inner::Index>(offset));
  }
};

/// Applies a round trip's middle function to a spectrum in the workspace.
template <class Middle>
struct LoadThrough {
  using Value = typename Middle::Value;
  using Index = typename Middle::Index;

  TILEFLY_DEVICE_INLINE static bool is_aligned(const Bindings& bindings) {
    return Middle::is_aligned(bindings);
  }

  template <bool Aligned = false, bool Streamed = false>
  TILEFLY_DEVICE_INLINE static Value load(const Bindings& bindings, Index offset) {
    return Middle::template apply<Aligned>(bindings, WorkspaceArray<Value, Index>::load(bindings, offset),
                                           offset);
  }
};

}  // namespace tilefly::kernels
