// The sizes of the plain product's tiles, which its kernels and their solver share.
#pragma once

#include "kernels/gemm/arguments.cuh"

namespace tilefly::kernels {

/// A tile's threads form a grid, in which each computes a patch of outputs.
inline constexpr int plain_thread_rows = 8;
inline constexpr int plain_thread_columns = 16;
inline constexpr int plain_threads = plain_thread_rows * plain_thread_columns;

/// How much of k is in shared memory at once: enough arithmetic to hide the loads of the next part.
inline constexpr int plain_depth = 16;

/// Threads read shared memory this many bytes at a time. Rows there are padded by as much, which spreads
/// them over the banks.
inline constexpr int plain_access_bytes = 16;

struct PlainShape {
  int patch;  ///< The side of a thread's square of outputs.
  int rows;
  int columns;
  int shared_bytes;
};

/// Single precision, where the kernel's speed matters most, takes the largest patch that registers hold.
TILEFLY_INLINE constexpr PlainShape plain_shape(int input_bytes) {
  const int patch = input_bytes == 4 ? 8 : 4;
  const int value_bytes = input_bytes < 4 ? 4 : input_bytes;
  const int rows = patch * plain_thread_rows;
  const int columns = patch * plain_thread_columns;
  return {patch, rows, columns, plain_depth * ((rows + columns) * value_bytes + 2 * plain_access_bytes)};
}

/// An array has up to 8 axes, of which a vector uses 1.
inline constexpr int most_batch_axes = 7;

/// Which squares of c a launch computes, as an earlier kernel has decided. With alpha = 0 it is all of them.
struct Selection {
  const unsigned* flags;  ///< One for each square, down the columns. Null selects all.
  int shift;              ///< A square's side is 2^shift, and no tile crosses its edges.
  Int64 column_stride;
  Int64 member_stride;
  const unsigned* any = nullptr;  ///< If not null, a word that is 0 only if every flag is.
};

/// The shift of a selection that takes or leaves whole members.
inline constexpr int whole_member_shift = 62;

TILEFLY_INLINE bool is_selected(const Selection& selection, Int64 member, Corner corner) {
  return selection.flags == nullptr ||
         selection.flags[(corner.row >> selection.shift) +
                         (corner.column >> selection.shift) * selection.column_stride +
                         member * selection.member_stride] != 0;
}

struct PlainArguments {
  Product product;
  Batch batch[most_batch_axes];  ///< Innermost first.
  Int64 members;
  Int64 missing_depth;  ///< What the last member lacks, where the members are the parts of a split-k.
  Selection selection;
};

/// For a batch with at most so many `Axes`.
template <class Input, class Output, int Axes = most_batch_axes>
TILEFLY_INLINE Product product_in_batch(const PlainArguments& arguments, Int64 member) {
  Product product = arguments.product;
  if (member + 1 == arguments.members) product.depth -= arguments.missing_depth;
  TILEFLY_UNROLL
  for (int number = 0; number < Axes; ++number) {
    const Batch axis = arguments.batch[number];
    // Most batches have one axis, and are spared the division.
    const bool is_last = member == 0 || member < axis.length;
    if (is_last) return batch_member(product, axis, member, sizeof(Input), sizeof(Output));
    product = batch_member(product, axis, member % axis.length, sizeof(Input), sizeof(Output));
    member /= axis.length;
  }
  return product;
}

/// For the epilogue of a product whose sums were computed elsewhere, as by split-k. `a` holds them: dense,
/// column by column, member by member, and then partial sum by partial sum.
struct UpdateArguments {
  PlainArguments whole;
  int partials;  ///< Or k, for the kernel that makes the terms itself.
  int lanes;     ///< How many threads share an output's partial sums: a power of two, within a warp.
};

/// A thread loads this many terms of a sum at once, so fewer are not worth sharing out.
inline constexpr int terms_in_flight = 8;

}  // namespace tilefly::kernels
