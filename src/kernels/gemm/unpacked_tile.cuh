// The slabs of an unpacked product in shared memory, and how they get there.
#pragma once

#include "kernels/gemm/ampere.cuh"
#include "kernels/gemm/async_copy.cuh"
#include "kernels/gemm/elements.cuh"
#include "kernels/gemm/unpacked_shape.cuh"

namespace tilefly::kernels {

/// How many of `left` fit in `room`.
TILEFLY_INLINE constexpr int at_most(Int64 left, int room) {
  return left < room ? static_cast<int>(left) : room;
}

TILEFLY_DEVICE_INLINE int warp_index() {
  return static_cast<int>(static_cast<unsigned>(thread_index()) / warp_threads);
}

TILEFLY_DEVICE_INLINE int lane_index() {
  return static_cast<int>(static_cast<unsigned>(thread_index()) % warp_threads);
}

/// How many lanes take neighbouring places of a run that is `length` long: a power of two, up to `most`.
TILEFLY_INLINE constexpr int lanes_for(int length, int most) {
  int lanes = 1;
  while (lanes < length && lanes < most) lanes *= 2;
  return lanes;
}

/// A matrix's two strides, for the axis along which its neighbours are closer and for the other.
template <bool AlongDepth, bool IsUnit>
struct Strides {
  /// One instruction adds a multiple of an int to an address.
  using Stride = Conditional<IsUnit, int, Int64>;

  TILEFLY_DEVICE_INLINE Strides(Int64 line_stride, Int64 depth_stride)
      : inner(IsUnit ? 1 : static_cast<Stride>(AlongDepth ? depth_stride : line_stride)),
        outer(static_cast<Stride>(AlongDepth ? line_stride : depth_stride)) {}

  Stride inner;
  Stride outer;
};

/// Where a slab's values lie in shared memory. A warp reads 8 lines by 4 depths at once, so the pieces of
/// each row of banks are swizzled. Padding would do as well for that, but copies to it take twice as long.
template <class Value, int Lines, int Depth, bool AlongDepth>
struct SlabLayout {
  static constexpr bool along_depth = AlongDepth;
  static constexpr int value_bytes = sizeof(Value);
  static constexpr int inner_length = AlongDepth ? Depth : Lines;
  static constexpr int outer_length = AlongDepth ? Lines : Depth;
  static constexpr int pitch = slab_pitch(Lines, Depth, AlongDepth, value_bytes);
  static constexpr int bytes = outer_length * pitch;

  /// `offset` moved by a step whose bits are apart from those of the place that it stands for.
  TILEFLY_DEVICE_INLINE static constexpr int moved(int offset, int inner, int outer) {
    constexpr int in_row = bank_row_bytes - 1;
    const int swizzle = outer * (AlongDepth ? 4 * value_bytes : 32);
    return (offset ^ ((inner * value_bytes ^ swizzle) & in_row)) +
           ((inner * value_bytes & ~in_row) + outer * pitch);
  }

  TILEFLY_DEVICE_INLINE static constexpr int moved_by(int offset, int line, int depth) {
    return AlongDepth ? moved(offset, depth, line) : moved(offset, line, depth);
  }
};

/// A thread's part of a fragment's 8 real depths: both parts of a complex value, or two real ones. The sum
/// does not depend on which, since a and b are read alike.
template <class Real>
struct DepthPair {
  Real first;
  Real second;
};

/// -value if `sign` has the top bit, without the floating-point unit, which the double-precision tensor cores
/// share.
template <class Real>
TILEFLY_DEVICE_INLINE Real flip_sign(Real value, unsigned sign) {
  if constexpr (sizeof(Real) == sizeof(sign)) {
    return same_bits<Real>(same_bits<unsigned>(value) ^ sign);
  } else {
    return same_bits<Real>(same_bits<Uint64>(value) ^ Uint64{sign} << 32);
  }
}

inline constexpr unsigned sign_bit = 1U << 31;

/// The block's first `Threads` threads, a power of two, bring lines of a or b to shared memory, slab after
/// slab.
template <class Value, int Lines, int Depth, bool AlongDepth, bool IsUnit, int Threads>
class TileLoader {
  using Layout = SlabLayout<Value, Lines, Depth, AlongDepth>;

 public:
  TILEFLY_DEVICE_INLINE TileLoader(const Operand& operand, Int64 first_line, Int64 first_depth, int depths)
      : strides_(operand.line_stride, operand.depth_stride),
        from_(static_cast<const Value*>(operand.data) +
              (first_line * operand.line_stride + first_depth * operand.depth_stride)),
        lines_left_(at_most(operand.lines - first_line, Lines)) {
    const auto start = reinterpret_cast<Uint64>(from_);
    if (parts_of<Value> == 2 && start % sizeof(Value) != 0) width_ = Width::part;
    if (wide > 1 && strides_.inner == 1 && start % widest_bytes == 0 &&
        (strides_.outer | (AlongDepth ? depths : lines_left_)) % wide == 0)
      width_ = Width::widest;
    with_width([&]<int Count, int Bytes>(Constant<Count>, Constant<Bytes>) {
      const auto thread = static_cast<unsigned>(thread_index());
      const int inner = static_cast<int>(thread % lanes<Count>) * Count;
      const int outer = static_cast<int>(thread / lanes<Count>);
      from_ += Int64{outer} * strides_.outer + inner * strides_.inner;
      to_ = Layout::moved(0, inner, outer);
      lines_left_ -= AlongDepth ? outer : inner;
      own_depth_ = AlongDepth ? inner : outer;
    });
  }

  /// Starts to copy the next slab, with zeros beyond the matrix's lines and beyond so many `depths`.
  TILEFLY_DEVICE_INLINE void start_loading(int slab_offset, int depths) {
    with_width([&]<int Count, int Bytes>(Constant<Count>, Constant<Bytes>) {
      copy<Count, Bytes>(slab_offset + to_, depths - own_depth_);
    });
    from_ += Int64{Depth} * (AlongDepth ? strides_.inner : strides_.outer);
  }

 private:
  enum class Width { value, widest, part };

  static constexpr int value_bytes = sizeof(Value);
  static constexpr int widest_bytes = 16;
  static constexpr int wide = widest_bytes / value_bytes;

  /// So many neighbouring threads take a row of banks.
  template <int Count>
  static constexpr int lanes =
      lanes_for(Layout::inner_length / Count, bank_row_bytes / (Count * value_bytes));

  /// Calls visit(how many neighbours a thread takes at a time, the bytes of a copy).
  template <class Visit>
  TILEFLY_DEVICE_INLINE void with_width(Visit visit) const {
    if (wide > 1 && width_ == Width::widest) {
      visit(Constant<wide>{}, Constant<widest_bytes>{});
    } else if (parts_of<Value> == 1 || width_ == Width::value) {
      visit(Constant<1>{}, Constant<value_bytes>{});
    } else {
      visit(Constant<1>{}, Constant<sizeof(RealOf<Value>)>{});
    }
  }

  template <int Count, int Bytes>
  TILEFLY_DEVICE_INLINE void copy(int to, int depths_left) const {
    constexpr int inner_step = lanes<Count> * Count;
    constexpr int outer_step = Threads / lanes<Count>;
    const int inner_left = AlongDepth ? depths_left : lines_left_;
    const int outer_left = AlongDepth ? lines_left_ : depths_left;
    const auto inner_stride = Count > 1 ? 1 : strides_.inner;
    TILEFLY_UNROLL
    for (int far = 0; far < Layout::outer_length; far += outer_step) {
      if (far + outer_step > Layout::outer_length &&
          thread_index() >= (Layout::outer_length - far) * lanes<Count>)
        break;
      const char* const from =
          reinterpret_cast<const char*>(from_) + Int64{strides_.outer} * (far * value_bytes);
      // The last row of banks may go past the slab's lines, and gets zeros there.
      TILEFLY_UNROLL
      for (int near = 0; near < Layout::inner_length; near += inner_step) {
        TILEFLY_UNROLL
        for (int byte = 0; byte < Count * value_bytes; byte += Bytes) {
          start_copy_or_zero<Bytes>(shared_memory() + Layout::moved(to, near, far) + byte,
                                    from + (near * value_bytes * inner_stride + byte),
                                    far < outer_left && near < inner_left);
        }
      }
    }
  }

  Strides<AlongDepth, IsUnit> strides_;
  // The next four are the thread's own.
  const Value* from_;
  int lines_left_;
  int own_depth_ = 0;
  int to_ = 0;
  Width width_ = Width::value;
};

/// A warp reads fragments of a or b from shared memory.
template <class Value, class Layout>
class FragmentReader {
 public:
  using Real = RealOf<Value>;

  /// Lines and steps count from the first ones given here, which are multiples of a power of two that those
  /// stay under. A step is a fragment's depth.
  TILEFLY_DEVICE_INLINE FragmentReader(const Operand& operand, int first_line, int first_step)
      : conjugation_(operand.conjugate ? sign_bit : 0),
        first_line_(first_line),
        first_depth_(first_step * step_depth),
        own_(Layout::moved_by(0, first_line + lane_index() / 4, first_depth_ + lane_index() % 4)) {}

  /// The fragments of `Count` times 8 lines.
  template <int Count>
  TILEFLY_DEVICE_INLINE void read(int slab_offset, int line, int step, DepthPair<Real>* pairs) const {
    constexpr int by_matrices = sizeof(Value) == sizeof(unsigned) && Layout::along_depth ? Count / 2 * 2 : 0;
    TILEFLY_UNROLL
    for (int index = 0; index < by_matrices; index += 2) {
      const MatrixWords loaded = load_matrices([&](int row) {
        const int own = Layout::moved_by(0, first_line_ + row / 16 * fragment_side + row % fragment_side,
                                         first_depth_ + row / fragment_side % 2 * 4);
        return shared_memory() +
               Layout::moved_by(slab_offset + own, line + index * fragment_side, step * step_depth);
      });
      TILEFLY_UNROLL
      for (int half = 0; half < 2; ++half)
        pairs[index + half] = {same_bits<float>(loaded.words[2 * half]),
                               same_bits<float>(loaded.words[2 * half + 1])};
    }
    TILEFLY_UNROLL
    for (int index = by_matrices; index < Count; ++index)
      pairs[index] = read_one(slab_offset, line + index * fragment_side, step);
  }

 private:
  static constexpr int step_depth = fragment_side / parts_of<Value>;

  [[nodiscard]] TILEFLY_DEVICE_INLINE DepthPair<Real> read_one(int slab_offset, int line, int step) const {
    const auto at = [&](int depth) {
      return shared_memory() + Layout::moved_by(slab_offset + own_, line, step * step_depth + depth);
    };
    if constexpr (parts_of<Value> == 2) {
      const Value value = reinterpret_cast<const Vector<Value, 1>*>(at(0))->values[0];
      return {value.re, flip_sign(value.im, conjugation_)};
    } else {
      return {*reinterpret_cast<const Real*>(at(0)), *reinterpret_cast<const Real*>(at(4))};
    }
  }

  unsigned conjugation_;
  int first_line_;
  int first_depth_;
  int own_;
};

/// The ring starts at the block's shared memory. A stage has a slab of a and then one of b, and is known by
/// its offset.
template <class Value, UnpackedShape Shape>
struct Stages {
  using LayoutA = SlabLayout<Value, Shape.rows, Shape.depth, Shape.along_depth.a>;
  using LayoutB = SlabLayout<Value, Shape.columns, Shape.depth, Shape.along_depth.b>;
  using ReaderA = FragmentReader<Value, LayoutA>;
  using ReaderB = FragmentReader<Value, LayoutB>;
  static constexpr int b_offset = LayoutA::bytes;
  static constexpr int bytes = b_offset + LayoutB::bytes;
};

/// Loads the slabs of one tile of c, for so many `depths` from the first.
template <class Value, UnpackedShape Shape, int Threads>
class SlabLoader {
 public:
  TILEFLY_DEVICE_INLINE SlabLoader(const Product& product, Corner corner, Int64 first_depth, int depths)
      : a_(product.a, corner.row, first_depth, depths),
        b_(product.b, corner.column, first_depth, depths),
        left_(depths) {}

  [[nodiscard]] TILEFLY_DEVICE_INLINE bool has_more() const { return left_ > 0; }

  TILEFLY_DEVICE_INLINE void start_loading(int stage) {
    const int depths = left_ < depth ? left_ : depth;
    a_.start_loading(stage, depths);
    b_.start_loading(stage + Stages<Value, Shape>::b_offset, depths);
    left_ -= depth;
  }

 private:
  static constexpr int depth = Shape.depth;

  TileLoader<Value, Shape.rows, depth, Shape.along_depth.a, Shape.has_unit_strides, Threads> a_;
  TileLoader<Value, Shape.columns, depth, Shape.along_depth.b, Shape.has_unit_strides, Threads> b_;
  int left_;
};

}  // namespace tilefly::kernels
