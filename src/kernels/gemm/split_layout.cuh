// The split product computes in single precision on half-precision tensor cores, after Ootomo and Yokota
// (arXiv:2203.03341). One kernel scales each line of a and b by a power of two and packs it as
// x = high + low / 2048, two halves. Another sums high high + (high low + low high) / 2048.
//
// This file is what the two kernels and their solver agree on. A complex line is packed as two real ones, its
// real and its imaginary parts, so only the epilogue of a complex product differs from a real one's.
#pragma once

#include "kernels/gemm/pipeline_shape.cuh"

namespace tilefly::kernels {

/// A line's largest magnitude is scaled to 2^14 or more, but under 2^15: the top of half precision's range.
inline constexpr int split_top_exponent = 14;

/// Lifts the low half to the range of the high one.
inline constexpr float split_low_scale = 2048;

/// A slice has 8 values of each line, as a plane of high halves and a plane of low ones.
inline constexpr int slice_depth = 8;
inline constexpr int high_plane = 0;
inline constexpr int low_plane = 1;

/// Tensor cores round toward zero, so the leading term is moved out of them after each step of this depth.
/// Lines are padded with zeros to whole steps.
inline constexpr int step_depth = 64;

inline constexpr int panel_lines = 128;
using SplitPanel = PanelLayout<panel_lines, 2, step_depth / slice_depth>;

struct SplitLayout {
  using A = SplitPanel;
  using B = SplitPanel;
  static constexpr int stages = 3;  ///< As many as fit.
  static constexpr bool multicasts =
      false;  ///< With so few stages, waiting for a partner costs more than it saves.
};

/// Where a line lies in its panel. Even lines go before odd ones in each run of 16, so that the tensor cores
/// hand each thread neighbouring rows and columns, and all four parts of a complex output.
TILEFLY_INLINE constexpr int position_in_panel(int line) {
  return line / 16 * 16 + line % 2 * 8 + line % 16 / 2;
}

/// What packing found out about a line: these flags in its low byte, and above it the exponent that undoes
/// its scaling.
using LineRecord = int;
inline constexpr int line_exponent_shift = 8;
inline constexpr int line_is_nonzero = 1;
inline constexpr int line_is_one_hot =
    2;  ///< It selects an entry of the other line, which must keep every bit.
inline constexpr int line_has_tiny_entry = 4;  ///< Not 0, and so small beside the largest that it loses bits.
inline constexpr int line_is_wide_integers =
    8;  ///< Nothing but integers, of which some need the low half too.
inline constexpr int line_has_far_exponent = 16;  ///< Two such may add up to more than a float holds.
inline constexpr int line_is_integers = 32;
inline constexpr int line_is_huge_integers = 64;  ///< Of which some are too long for both halves.

struct SplitArguments {
  Product product;
  Batch batch;
  PackedOperand a;
  PackedOperand b;
  unsigned a_panels;  ///< Of all members. b's panels follow them, and so do their records.
  LineRecord* records;
  unsigned* handed_over;  ///< For each tile, as in a Selection: whether it is left to the next kernel.
  unsigned* any_handed_over;
  int steps;
  int pack_cluster_blocks;
  Int64 missing_depth;  ///< What the batch's last member lacks, under split-k.
  StreamK tail;
};

template <class Value>
TILEFLY_INLINE Product split_member(const SplitArguments& arguments, unsigned member) {
  Product product = batch_member(arguments.product, arguments.batch, member, sizeof(Value), sizeof(Value));
  if (member + 1 == arguments.batch.length) product.depth -= arguments.missing_depth;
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

}  // namespace tilefly::kernels
