// The fitted product is for work that memory bounds: batches of tiny products, and skinny ones. It is
// compiled for a tile that fits the problem, and may span many members of a batch. A block copies that tile
// of a and b to shared memory in the order in which they lie, multiplies there, and stores c in its own
// order.
//
// This file is what the kernel and its solver agree on.
#pragma once

#include "kernels/gemm/plain_shape.cuh"

namespace tilefly::kernels {

/// What an axis is to the product. Each of a, b and c has three of the four.
enum Role { row_role, column_role, depth_role, member_role, role_count };

template <class Number>
struct ByRole {
  Number values[role_count];

  TILEFLY_INLINE constexpr Number& operator[](int role) { return values[role]; }
  TILEFLY_INLINE constexpr Number operator[](int role) const { return values[role]; }
};

struct BoxAxis {
  int role;
  int extent;
  int pitch;     ///< In shared memory.
  bool follows;  ///< Whether, in device memory, it goes on just where the axis inside it ends.
};

/// A tile of one array. Its axes are in the order of their strides, and its elements are numbered in that
/// order.
struct Box {
  BoxAxis inner;
  BoxAxis middle;
  BoxAxis outer;
  int width;  ///< How many elements one access to device memory moves, if the tile is whole and aligned.
  int room;   ///< In shared memory, with what threads read beyond the tile's edges and never use.
  bool conjugate;
  bool is_table;
};

TILEFLY_INLINE constexpr int count_of(Box box) {
  return box.inner.extent * box.middle.extent * box.outer.extent;
}

/// 0 along an axis that the box does not vary on.
TILEFLY_INLINE constexpr int pitch_of(Box box, int role) {
  if (box.inner.role == role) return box.inner.pitch;
  if (box.middle.role == role) return box.middle.pitch;
  return box.outer.role == role ? box.outer.pitch : 0;
}

/// An array that the batch shares has a box of one member, which serves them all.
TILEFLY_INLINE constexpr int offset_in(Box box, ByRole<int> place) {
  return place[box.inner.role] * box.inner.pitch + place[box.middle.role] * box.middle.pitch +
         (box.outer.extent == 1 ? 0 : place[box.outer.role] * box.outer.pitch);
}

struct FittedShape {
  ByRole<int> tile;
  /// How the tile is shared out. Threads along the depth, a power of two, sum slices of it (sliced-k).
  ByRole<int> threads;
  /// A thread's rows, columns and depths come in runs of so many neighbours, for wide reads.
  ByRole<int> run;
  int stages;       ///< Tiles of a and b in shared memory. With 1, the tile has all of the depth.
  int looped_axes;  ///< The batch axes that tiles do not span.
  Box a;
  Box b;
  Box c;
};

/// How many rows, columns or depths of a tile each thread takes.
TILEFLY_INLINE constexpr int share_of(FittedShape shape, int role) {
  return (shape.tile[role] + shape.threads[role] - 1) / shape.threads[role];
}

/// From a thread's first row, column or depth to number `index` of its share. Threads take turns by runs.
TILEFLY_INLINE constexpr int step_to(FittedShape shape, int role, int index) {
  return index / shape.run[role] * shape.run[role] * shape.threads[role] + index % shape.run[role];
}

TILEFLY_INLINE constexpr int working_threads(FittedShape shape) {
  return shape.threads[row_role] * shape.threads[column_role] * shape.threads[depth_role] *
         shape.threads[member_role];
}

TILEFLY_INLINE constexpr int block_threads(FittedShape shape) {
  return static_cast<int>(tiles_over(working_threads(shape), warp_threads)) * warp_threads;
}

/// A thread's first element along each axis. Those that fill up the last warp repeat the first ones.
TILEFLY_INLINE constexpr ByRole<int> first_of_thread(FittedShape shape, unsigned thread) {
  ByRole<int> first{};
  const auto take = [&](int role) {
    first[role] = static_cast<int>(thread % shape.threads[role]) * shape.run[role];
    thread /= shape.threads[role];
  };
  take(depth_role);
  take(row_role);
  take(column_role);
  take(member_role);
  return first;
}

/// How many neighbours along `role` one access to shared memory moves.
TILEFLY_INLINE constexpr int access_width(FittedShape shape, Box box, int role) {
  return box.inner.role == role && box.inner.extent % shape.run[role] == 0 ? shape.run[role] : 1;
}

/// Slices within a warp are summed by shuffles. Each warp of them then leaves its own copy of c's tile.
TILEFLY_INLINE constexpr int copies_of_c(FittedShape shape) {
  return static_cast<int>(tiles_over(shape.threads[depth_role], warp_threads));
}

/// In elements. c takes the place of a and b.
TILEFLY_INLINE constexpr int shared_room(FittedShape shape) {
  const int inputs = shape.stages * (shape.a.room + shape.b.room);
  return inputs > copies_of_c(shape) * shape.c.room ? inputs : copies_of_c(shape) * shape.c.room;
}

struct FittedArguments {
  PlainArguments looped;  ///< The product, and the batch axes that tiles do not span.
  Batch batch;            ///< The one that they do.
  /// Blocks along each axis. Those along the depth are split-k: they take its tiles in turn, and each leaves
  /// a partial sum.
  ByRole<unsigned> blocks;
  Int64 partial_stride;  ///< In c, from one such sum to the next.
};

}  // namespace tilefly::kernels
