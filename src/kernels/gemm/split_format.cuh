// The split product computes in single precision on half-precision tensor cores, after Ootomo and Yokota
// (arXiv:2203.03341). One kernel scales each line of a and b by a power of two and packs it as
// x = high + low / 2048, two halves. Another sums high high + (high low + low high) / 2048.
//
// This file is what the two kernels and their solver agree on. A complex line is packed as two real ones, its
// real and its imaginary parts, so only the last step of a complex product differs from a real one's.
#pragma once

#include "kernels/gemm/plain_shape.cuh"

namespace tilefly::kernels {

/// A line's largest magnitude is scaled to 2^14 or more, but under 2^15: the top of half precision's range.
inline constexpr int split_top_exponent = 14;

/// Lifts the low half to the range of the high one.
inline constexpr float split_low_scale = 2048;

/// Lines are packed in panels as wide as a tile of the product. A panel is a run of slices. A slice has the
/// next 8 high halves of each line, and then the low ones, as the tensor cores read them.
inline constexpr int panel_lines = 128;
inline constexpr int slice_depth = 8;
inline constexpr int slice_line_bytes = 2 * slice_depth;
inline constexpr int slice_half_bytes = panel_lines * slice_line_bytes;
inline constexpr int slice_bytes = 2 * slice_half_bytes;

/// Tensor cores round toward zero, so the large term is moved out of them after each step of this depth.
/// Lines are padded with zeros to whole steps.
inline constexpr int step_depth = 64;
inline constexpr int step_bytes = step_depth / slice_depth * slice_bytes;

/// Where a line lies in its panel. Even lines go before odd ones in each run of 16, so that the tensor cores
/// hand each thread neighbouring rows and columns, and all four parts of a complex output.
TILEFLY_INLINE constexpr int position_in_panel(int line) {
  return line / 16 * 16 + line % 2 * 8 + line % 16 / 2;
}

/// What packing found in a line: these traits in the low byte, and above it the exponent that unscales it.
using LineRecord = int;
inline constexpr int line_exponent_shift = 8;
inline constexpr int line_is_nonzero = 1;
inline constexpr int line_is_not_finite = 2;
inline constexpr int line_has_tiny_entry = 4;  ///< Not 0, and so small beside the largest that it loses bits.
inline constexpr int line_is_integers = 8;     ///< Nothing else, that is.
inline constexpr int line_is_wide_integers = 16;  ///< Some need the low half too.
inline constexpr int line_is_huge_integers = 32;  ///< Some may not fit in both halves.
inline constexpr int line_has_far_exponent = 64;  ///< Two such may add up to more than a float holds.

/// One operand in the workspace, for each member of the batch in turn.
struct PackedOperand {
  char* panels;
  LineRecord* records;
  Int64 panel_count;  ///< Of one member.
  Int64 members;      ///< 1 if the whole batch shares it.
};

struct SplitArguments {
  Product product;
  Batch batch;
  PackedOperand a;
  PackedOperand b;
  int steps;
  int pack_cluster_blocks;
  Int64 last_depth;  ///< Of the batch's last member. Where members are parts of one long sum, it may be less.
};

template <class Value>
TILEFLY_INLINE Product split_member(const SplitArguments& arguments, unsigned member) {
  Product product = batch_member(arguments.product, arguments.batch, member, sizeof(Value), sizeof(Value));
  if (member + 1 == arguments.batch.length) product.depth = arguments.last_depth;
  return looked_up(product);
}

// A cluster of the packing kernel takes a few whole lines, and its blocks share out the depth. A line's scale
// depends on all of it, so its values wait in registers, and memory is read once.
inline constexpr int pack_lines = 16;  ///< 64 bytes, where the lines are interleaved.
inline constexpr int pack_threads = 256;
inline constexpr int pack_most_cluster_blocks = 8;  ///< The largest cluster that every Hopper GPU takes.

// The slices that a thread holds. Fewer leave room for more blocks, which overlap better, so the long kernel
// is only for lines that the short one would have to read twice.
inline constexpr int pack_short_slices = 4;
inline constexpr int pack_long_slices = 8;
inline constexpr int pack_depth_per_slice = pack_threads / pack_lines * slice_depth;  ///< Of a whole block.
inline constexpr int pack_shared_bytes = ((1 + pack_most_cluster_blocks) * pack_lines + 1) * 16;

// A block of the multiplying kernel has two groups of warps that each compute half the rows of a tile, and
// one that only feeds them, through a ring of stages in shared memory.
inline constexpr int split_computing_groups = 2;
inline constexpr int split_threads = (split_computing_groups + 1) * plain_threads;
inline constexpr int split_stages = 3;  ///< As many as fit, each with a step of both panels.
inline constexpr int split_ring_bytes = split_stages * 2 * step_bytes;
inline constexpr int split_plain_bytes = plain_shape(sizeof(float)).shared_bytes;
inline constexpr int split_shared_bytes =
    split_ring_bytes + split_computing_groups * split_plain_bytes + 2 * split_stages * sizeof(Uint64);

// Without Hopper's instructions a block has only the computing groups. Its stages are half as deep, so that
// the ring fits the 99 KiB of the smallest such GPUs.
inline constexpr int mma_threads = split_computing_groups * plain_threads;
inline constexpr int mma_stage_bytes = step_bytes / 2;
inline constexpr int mma_shared_bytes = split_stages * 2 * mma_stage_bytes;

}  // namespace tilefly::kernels
