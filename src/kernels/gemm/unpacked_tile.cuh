// The tiles of an unpacked product in shared memory, and how a and b get there.
#pragma once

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

template <class Value, int Lines, int Depth, Contiguous Known>
class SharedTile {
  static constexpr int value_bytes = sizeof(Value);
  static constexpr int line_pitch = pitch_of_lines(Depth) * value_bytes;
  static constexpr int depth_pitch = pitch_of_depths(Lines, value_bytes) * value_bytes;

 public:
  static constexpr int bytes = tile_room(Lines, Depth, Known, sizeof(Value)) * sizeof(Value);

  TILEFLY_DEVICE_INLINE explicit SharedTile(const Operand& operand)
      : along_depth_(Known == Contiguous::unknown ? runs_along_depth(operand) : Known == Contiguous::depth) {}

  [[nodiscard]] TILEFLY_DEVICE_INLINE bool is_along_depth() const { return along_depth_; }

  /// In bytes.
  [[nodiscard]] TILEFLY_DEVICE_INLINE int offset(int line, int depth) const {
    return line * (along_depth_ ? line_pitch : value_bytes) +
           depth * (along_depth_ ? value_bytes : depth_pitch);
  }

  /// The tile's two axes as they lie in memory, with the strides of the matrix.
  template <bool AlongDepth>
  struct Axes {
    static constexpr bool along_depth = AlongDepth;
    static constexpr int inner = AlongDepth ? Depth : Lines;
    static constexpr int outer = AlongDepth ? Lines : Depth;
    static constexpr int pitch = AlongDepth ? line_pitch : depth_pitch;

    /// A known stride is under 2^28, and so one instruction adds a multiple of it to an address.
    using Stride = Conditional<Known == Contiguous::unknown, Int64, int>;
    Stride inner_stride;
    Stride outer_stride;
  };

  /// Calls visit(Axes).
  template <class Visit>
  TILEFLY_DEVICE_INLINE void orient(Int64 line_stride, Int64 depth_stride, Visit visit) const {
    if constexpr (Known == Contiguous::unknown) {
      along_depth_ ? visit(Axes<true>{depth_stride, line_stride})
                   : visit(Axes<false>{line_stride, depth_stride});
    } else {
      visit(Axes<Known == Contiguous::depth>{
          1, static_cast<int>(Known == Contiguous::depth ? line_stride : depth_stride)});
    }
  }

 private:
  bool along_depth_;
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

/// The block's first `Threads` threads bring `Lines` lines of a or b to shared memory, slab after slab.
template <class Value, int Lines, int Depth, Contiguous Known, int Threads>
class TileLoader {
 public:
  TILEFLY_DEVICE_INLINE TileLoader(const Operand& operand, Int64 first_line, Int64 first_depth, int depths)
      : shared_(operand),
        line_stride_(operand.line_stride),
        depth_stride_(operand.depth_stride),
        from_(static_cast<const Value*>(operand.data) +
              (first_line * line_stride_ + first_depth * depth_stride_)),
        lines_left_(at_most(operand.lines - first_line, Lines)) {
    const auto start = reinterpret_cast<Uint64>(from_);
    if (parts_of<Value> == 2 && start % sizeof(Value) != 0) width_ = Width::part;
    shared_.orient(line_stride_, depth_stride_, [&](auto axes) {
      const int length = axes.along_depth ? depths : lines_left_;
      if (wide > 1 && axes.inner_stride == 1 && start % widest_bytes == 0 &&
          (axes.outer_stride | length) % wide == 0)
        width_ = Width::widest;
    });
    const unsigned thread = thread_index();
    with_copies([&]<class Axes, int Count, int Bytes>(Axes axes, Constant<Count>, Constant<Bytes>) {
      const int inner = static_cast<int>(thread % lanes<Axes, Count>) * Count;
      const int outer = static_cast<int>(thread / lanes<Axes, Count>);
      from_ += Int64{outer} * axes.outer_stride + inner * axes.inner_stride;
      to_ = outer * axes.pitch + inner * static_cast<int>(sizeof(Value));
      lines_left_ -= axes.along_depth ? outer : inner;
      own_depth_ = axes.along_depth ? inner : outer;
    });
  }

  /// Starts to copy the next slab, with zeros beyond the matrix's lines and beyond so many `depths`.
  TILEFLY_DEVICE_INLINE void start_loading(char* slab, int depths) {
    with_copies([&]<class Axes, int Count, int Bytes>(Axes axes, Constant<Count>, Constant<Bytes>) {
      constexpr int inner_step = lanes<Axes, Count> * Count;
      constexpr int outer_step = Threads / lanes<Axes, Count>;
      const int inner_left = axes.along_depth ? depths - own_depth_ : lines_left_;
      const int outer_left = axes.along_depth ? lines_left_ : depths - own_depth_;
      const unsigned thread = thread_index();
      TILEFLY_UNROLL
      for (int far = 0; far < Axes::outer; far += outer_step) {
        if (far + outer_step > Axes::outer && thread >= (Axes::outer - far) * lanes<Axes, Count>) break;
        const char* const from = reinterpret_cast<const char*>(from_) +
                                 Int64{axes.outer_stride} * (far * static_cast<int>(sizeof(Value)));
        TILEFLY_UNROLL
        for (int near = 0; near < Axes::inner; near += inner_step) {
          if (near + inner_step > Axes::inner && thread % lanes<Axes, Count> >= (Axes::inner - near) / Count)
            break;
          constexpr int value_bytes = sizeof(Value);
          TILEFLY_UNROLL
          for (int byte = 0; byte < Count * value_bytes; byte += Bytes) {
            start_copy_or_zero<Bytes>(slab + to_ + (far * axes.pitch + near * value_bytes + byte),
                                      from + (near * value_bytes * axes.inner_stride + byte),
                                      far < outer_left && near < inner_left);
          }
        }
      }
    });
    from_ += Depth * depth_stride_;
  }

 private:
  enum class Width { value, widest, part };

  static constexpr int widest_bytes = 16;
  static constexpr int wide = widest_bytes / sizeof(Value);

  /// So many neighbouring threads take a cache line.
  template <class Axes, int Count>
  static constexpr unsigned lanes = lanes_for(Axes::inner / Count, 128 / (Count * sizeof(Value)));

  /// Calls visit(axes, how many neighbours a thread takes at a time, the bytes of a copy).
  template <class Visit>
  TILEFLY_DEVICE_INLINE void with_copies(Visit visit) const {
    shared_.orient(line_stride_, depth_stride_, [&](auto axes) {
      if (wide > 1 && width_ == Width::widest) {
        axes.inner_stride = 1;
        visit(axes, Constant<wide>{}, Constant<widest_bytes>{});
      } else if (parts_of<Value> == 1 || width_ == Width::value) {
        visit(axes, Constant<1>{}, Constant<sizeof(Value)>{});
      } else {
        visit(axes, Constant<1>{}, Constant<sizeof(RealOf<Value>)>{});
      }
    });
  }

  SharedTile<Value, Lines, Depth, Known> shared_;
  Int64 line_stride_;
  Int64 depth_stride_;
  // The next four are the thread's own.
  const Value* from_;
  int lines_left_;
  int own_depth_ = 0;
  int to_ = 0;
  Width width_ = Width::value;
};

/// A warp reads fragments of a or b from shared memory.
template <class Value, int Lines, int Depth, Contiguous Known>
class FragmentReader {
 public:
  using Real = RealOf<Value>;

  /// Lines and steps count from the first ones given here. A step is a fragment's depth.
  TILEFLY_DEVICE_INLINE FragmentReader(const Operand& operand, int first_line, int first_step)
      : shared_(operand),
        conjugation_(operand.conjugate ? sign_bit : 0),
        own_(shared_.offset(first_line + lane_index() / 4, first_step * step_depth + lane_index() % 4)) {}

  [[nodiscard]] TILEFLY_DEVICE_INLINE DepthPair<Real> read(int tile_offset, int line, int step) const {
    const char* const at = shared_memory() + (tile_offset + own_) + shared_.offset(line, step * step_depth);
    if constexpr (parts_of<Value> == 2) {
      const Value value = reinterpret_cast<const Vector<Value, 1>*>(at)->values[0];
      return {value.re, flip_sign(value.im, conjugation_)};
    } else {
      return {*reinterpret_cast<const Real*>(at), *reinterpret_cast<const Real*>(at + shared_.offset(0, 4))};
    }
  }

 private:
  static constexpr int step_depth = fragment_side / parts_of<Value>;

  SharedTile<Value, Lines, Depth, Known> shared_;
  unsigned conjugation_;
  int own_;
};

/// The ring starts at the block's shared memory. A stage has a slab of a and then one of b, and is known by
/// its offset.
template <class Value, UnpackedShape Shape>
struct Stages {
  using ReaderA = FragmentReader<Value, Shape.rows, Shape.depth, Shape.a>;
  using ReaderB = FragmentReader<Value, Shape.columns, Shape.depth, Shape.b>;
  static constexpr int b_offset = SharedTile<Value, Shape.rows, Shape.depth, Shape.a>::bytes;
  static constexpr int bytes = b_offset + SharedTile<Value, Shape.columns, Shape.depth, Shape.b>::bytes;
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
    a_.start_loading(shared_memory() + stage, depths);
    b_.start_loading(shared_memory() + stage + Stages<Value, Shape>::b_offset, depths);
    left_ -= depth;
  }

 private:
  static constexpr int depth = Shape.depth;

  TileLoader<Value, Shape.rows, depth, Shape.a, Threads> a_;
  TileLoader<Value, Shape.columns, depth, Shape.b, Threads> b_;
  int left_;
};

}  // namespace tilefly::kernels
