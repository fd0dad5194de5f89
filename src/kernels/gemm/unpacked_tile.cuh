// The tiles of an unpacked product in shared memory, and how a and b get there.
#pragma once

#include "kernels/gemm/async_copy.cuh"
#include "kernels/gemm/elements.cuh"
#include "kernels/gemm/unpacked_shape.cuh"

namespace tilefly::kernels {

/// How many of `left` fit in `room`.
TILEFLY_INLINE int at_most(Int64 left, int room) { return left < room ? static_cast<int>(left) : room; }

/// How many lanes take neighbouring places of a run that is `length` long: a power of two, up to `most`.
TILEFLY_INLINE constexpr int lanes_for(int length, int most) {
  int lanes = 1;
  while (lanes < length && lanes < most) lanes *= 2;
  return lanes;
}

template <class Value, int Lines, int Depth, Contiguous Known>
class SharedTile {
 public:
  static constexpr int room = tile_room(Lines, Depth, Known, sizeof(Value));

  TILEFLY_DEVICE_INLINE explicit SharedTile(const Operand& operand)
      : along_depth_(Known == Contiguous::unknown ? runs_along_depth(operand) : Known == Contiguous::depth) {}

  [[nodiscard]] TILEFLY_DEVICE_INLINE int offset(int line, int depth) const {
    return line * (along_depth_ ? line_pitch : 1) + depth * (along_depth_ ? 1 : depth_pitch);
  }

  /// An axis of the tile, and how much of it lies within the matrix.
  struct Axis {
    Int64 stride;
    int inside;
  };

  /// Calls visit(inner length, outer length, outer pitch, inner axis, outer axis), the first three as
  /// Constants.
  template <class Visit>
  TILEFLY_DEVICE_INLINE void orient(Axis lines, Axis depths, Visit visit) const {
    if constexpr (Known == Contiguous::lines) lines.stride = 1;
    if constexpr (Known == Contiguous::depth) depths.stride = 1;
    if constexpr (Known != Contiguous::lines) {
      if (along_depth_) visit(Constant<Depth>{}, Constant<Lines>{}, Constant<line_pitch>{}, depths, lines);
    }
    if constexpr (Known != Contiguous::depth) {
      if (!along_depth_) visit(Constant<Lines>{}, Constant<Depth>{}, Constant<depth_pitch>{}, lines, depths);
    }
  }

 private:
  static constexpr int line_pitch = pitch_of_lines(Depth);
  static constexpr int depth_pitch = pitch_of_depths(Lines, sizeof(Value));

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

/// Brings `Lines` lines of a or b to shared memory, slab after slab, and reads fragments from there.
template <class Value, int Lines, int Depth, Contiguous Known, int Threads>
class OperandTile {
  using Shared = SharedTile<Value, Lines, Depth, Known>;
  using Axis = typename Shared::Axis;

 public:
  using Real = RealOf<Value>;
  static constexpr int room = Shared::room;
  static constexpr int fragment_depth = fragment_side / parts_of<Value>;

  TILEFLY_DEVICE_INLINE OperandTile(const Operand& operand, Int64 first_line, Int64 first_depth)
      : shared_(operand),
        data_(static_cast<const Value*>(operand.data) +
              (first_line * operand.line_stride + first_depth * operand.depth_stride)),
        lines_{operand.line_stride, at_most(operand.lines - first_line, Lines)},
        depth_stride_(operand.depth_stride),
        conjugation_(operand.conjugate ? sign_bit : 0) {}

  /// Starts to copy the next slab, with zeros beyond the matrix's lines and beyond so many `depths`.
  TILEFLY_DEVICE_INLINE void start_loading(Value* to, int depths) {
    shared_.orient(lines_, {depth_stride_, depths},
                   [&]<int Inner, int Outer, int Pitch>(Constant<Inner>, Constant<Outer>, Constant<Pitch>,
                                                        Axis inner, Axis outer) {
                     constexpr int wide = widest_copy_bytes / sizeof(Value);
                     const auto start = reinterpret_cast<Uint64>(data_);
                     if (wide > 1 && inner.stride == 1 && start % widest_copy_bytes == 0 &&
                         (outer.stride | inner.inside) % wide == 0) {
                       copy<Inner, Outer, Pitch, wide, widest_copy_bytes>(to, {1, inner.inside}, outer);
                     } else if (parts_of<Value> == 1 || start % sizeof(Value) == 0) {
                       copy<Inner, Outer, Pitch, 1, sizeof(Value)>(to, inner, outer);
                     } else {
                       copy<Inner, Outer, Pitch, 1, sizeof(Real)>(to, inner, outer);
                     }
                   });
    data_ += Depth * depth_stride_;
  }

  /// The thread's part of the fragment that starts at `line`, and is number `step` along the slab's depth.
  [[nodiscard]] TILEFLY_DEVICE_INLINE DepthPair<Real> read(const Value* slab, int line, int step) const {
    const int lane = thread_index() % warp_threads;
    const Value* const at =
        slab + shared_.offset(lane / 4, lane % 4) + shared_.offset(line, step * fragment_depth);
    if constexpr (parts_of<Value> == 2) {
      const Value value = reinterpret_cast<const Vector<Value, 1>*>(at)->values[0];
      return {value.re, flip_sign(value.im, conjugation_)};
    } else {
      return {at[0], at[shared_.offset(0, 4)]};
    }
  }

 private:
  static constexpr int widest_copy_bytes = 16;
  static constexpr int cache_line_bytes = 128;

  /// A thread takes `Count` neighbours at a time, in copies of `Bytes`.
  template <int Inner, int Outer, int Pitch, int Count, int Bytes>
  TILEFLY_DEVICE_INLINE void copy(Value* to, Axis inner, Axis outer) const {
    constexpr int run_bytes = Count * sizeof(Value);
    constexpr int lanes = lanes_for(Inner / Count, cache_line_bytes / run_bytes);
    constexpr int inner_step = lanes * Count;
    constexpr int outer_step = Threads / lanes;
    const unsigned thread = fresh_thread_index(Threads);
    const int own_inner = static_cast<int>(thread % lanes) * Count;
    const int own_outer = static_cast<int>(thread / lanes);
    const Value* from = data_ + (own_outer * outer.stride + own_inner * inner.stride);
    to += own_outer * Pitch + own_inner;
    TILEFLY_UNROLL
    for (int far = 0; far < Outer; far += outer_step, from += outer_step * outer.stride) {
      TILEFLY_UNROLL
      for (int near = 0; near < Inner; near += inner_step) {
        if ((far + outer_step > Outer && own_outer >= Outer - far) ||
            (near + inner_step > Inner && own_inner >= Inner - near))
          continue;
        const bool exists = far < outer.inside - own_outer && near < inner.inside - own_inner;
        TILEFLY_UNROLL
        for (int byte = 0; byte < run_bytes; byte += Bytes) {
          start_copy_or_zero<Bytes>(reinterpret_cast<char*>(to + far * Pitch + near) + byte,
                                    reinterpret_cast<const char*>(from + near * inner.stride) + byte, exists);
        }
      }
    }
  }

  Shared shared_;
  const Value* data_;
  Axis lines_;
  Int64 depth_stride_;
  unsigned conjugation_;
};

/// The stages of a block's a and b, for its share of k.
template <class Value, UnpackedShape Shape>
class SlabRing {
  static constexpr int depth = Shape.depth;
  static constexpr int stages = Shape.stages;

 public:
  using A = OperandTile<Value, Shape.rows, depth, Shape.a, block_threads(Shape)>;
  using B = OperandTile<Value, Shape.columns, depth, Shape.b, block_threads(Shape)>;
  using Pair = DepthPair<RealOf<Value>>;

  /// `depths` is under 2^31.
  TILEFLY_DEVICE_INLINE SlabRing(const Product& product, Corner corner, Int64 first_depth, int depths)
      : a_(product.a, corner.row, first_depth),
        b_(product.b, corner.column, first_depth),
        left_(depths),
        slabs_((depths + depth - 1) / depth) {}

  [[nodiscard]] TILEFLY_DEVICE_INLINE int slabs() const { return slabs_; }

  /// Starts to copy the next slab, if there is one, over the one that is `stages` before it.
  TILEFLY_DEVICE_INLINE void start_loading(int slab) {
    if (left_ > 0) {
      const int depths = left_ < depth ? left_ : depth;
      a_.start_loading(stage_of(slab), depths);
      b_.start_loading(stage_of(slab) + A::room, depths);
    }
    commit_copies();
    left_ -= depth;
  }

  [[nodiscard]] TILEFLY_DEVICE_INLINE Pair read_a(int slab, int row, int step) const {
    return a_.read(stage_of(slab), row, step);
  }
  [[nodiscard]] TILEFLY_DEVICE_INLINE Pair read_b(int slab, int column, int step) const {
    return b_.read(stage_of(slab) + A::room, column, step);
  }

 private:
  TILEFLY_DEVICE_INLINE static Value* stage_of(int slab) {
    return reinterpret_cast<Value*>(shared_memory()) +
           static_cast<unsigned>(slab) % stages * (A::room + B::room);
  }

  A a_;
  B b_;
  int left_;
  int slabs_;
};

}  // namespace tilefly::kernels
