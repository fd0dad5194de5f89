// The residue product computes in double precision on 8-bit tensor cores, by Ozaki's second scheme
// (arXiv:2504.08009). Each line of a and b is scaled by a power of two until its 2-norm is just under sqrt(P
// / 2), where P is the product of some coprime moduli, and is rounded to integers. Their product is computed
// exactly modulo each of those, and rebuilt by the Chinese remainder theorem.
//
// Modulo each complex modulus, -1 has a square root j. So x + iy becomes the two residues x + jy and x - jy,
// and a complex product is two real ones.
//
// Its kernels run in the order below, and each ends at once if the Decision leaves it nothing to do:
//   summarize, decide        a LineSummary of each line, and from those the Decision (residue_guard.cuh)
//   sample, pack, multiply   the magnitudes, if the summaries were not enough
//   pack, multiply, rebuild  the residues
//   a plain product          if no number of moduli will do
// This file is what they and their solver agree on.
#pragma once

#include "kernels/gemm/pipeline_shape.cuh"

namespace tilefly::kernels {

/// Scaled values then fit 63 bits, and the sums that rebuild an output fit three doubles.
inline constexpr int most_moduli = 16;

/// The GPU chooses among up to so many counts of moduli in a row. Each has a basis of its own.
inline constexpr int most_bases = 3;

inline constexpr int residue_step_depth = 128;

/// With more terms, a sum of products of bytes could overflow 32 bits.
inline constexpr int residue_most_depth = 1 << 16;

struct ResidueLayout {
  using A = PanelLayout<128, 1, residue_step_depth / slice_line_bytes>;
  using B = PanelLayout<256, 1, residue_step_depth / slice_line_bytes>;
  static constexpr int stages = 4;  ///< As many as fit.
  static constexpr bool multicasts = true;
};

/// A tile's residues are bytes. A word has the four that a thread holds of two rows and two columns.
inline constexpr int residue_tile_words = ResidueLayout::A::lines * ResidueLayout::B::lines / 4;

struct alignas(16) LineSummary {
  float log_norm;  ///< A little more than log2 of the 2-norm.
  float flatness;  ///< A little less than the 1-norm over sqrt(k) 2^log_norm, which is 1 at most.
  unsigned flags;
};

inline constexpr unsigned summary_is_zero = 1;
inline constexpr unsigned summary_needs_plain =
    2;  ///< It is not finite, or selects an entry that must keep every bit.
// A product of integers is exact, unless a line that is so long that it gets rounded meets a very short one.
inline constexpr unsigned summary_is_short_integers = 4;
inline constexpr unsigned summary_is_long_integers = 8;

struct Decision {
  unsigned basis;
  unsigned needs_magnitudes;
  unsigned is_plain;  ///< The flag of the plain product's Selection.
};

struct Modulus {
  unsigned value;
  unsigned reciprocal;  ///< 2^32 / value, rounded down.
};

/// What the guard and the scaling know of a basis.
struct BasisRange {
  int moduli;          ///< 0 if there is no such basis.
  float log_norm;      ///< log2 sqrt(P / 2).
  float least_cosine;  ///< It is exact enough where |a|.|b| is at least this times the two lines' 2-norms.
};

enum class ResidueStage : bool { magnitudes, residues };

/// The panels hold all of a, but only b's columns from `first_column` on. A layer is one plane of one member.
struct ResidueArguments {
  Product product;
  Batch batch;
  PackedOperand a;
  PackedOperand b;
  LineSummary* a_summaries;
  LineSummary* b_summaries;
  Decision* decision;
  unsigned* residues;  ///< By layer, column of tiles and row of tiles.
  Int64 first_column;
  int steps;
  int parts;  ///< The planes of a modulus.
  ResidueStage stage;
  BasisRange bases[most_bases];
  Modulus moduli[most_moduli];
};

/// The members of the batch that have their own copy of an operand.
TILEFLY_INLINE unsigned members_of(const ResidueArguments& arguments, const PackedOperand& operand) {
  return static_cast<unsigned>(arguments.batch.length) / operand.sharing;
}

/// To reduce a 64-bit integer by dot products of bytes: the powers of 256 modulo a modulus, and what undoes a
/// flip of the sign bit. For an imaginary part all are multiplied by j.
struct ByteWeights {
  unsigned low;
  unsigned high;
  unsigned offset;
};

struct ResiduePackArguments {
  ResidueArguments whole;
  unsigned a_blocks;  ///< The first so many pack a, and the others b.
  ByteWeights weights[most_moduli][2];
};

/// An integer as three signed digits, the lowest first.
using Digits = double[3];

/// The rebuilding reads a residue's bits as a subnormal double, 2^-1074 times its value, and its weights are
/// 2^900 times theirs. That spares a conversion.
inline constexpr double weight_scale = 0x1p900;
inline constexpr double digit_unit = 0x1p-174;
inline constexpr int digit_unit_exponent = -174;

struct BasisDigits {
  double radix;
  double inverse_radix;
  Digits product;  ///< P, in digit units.
  double inverse;  ///< 1 over P's two highest digits.
  int first_weight;
};

/// Two bases of complex moduli have the most.
inline constexpr int most_weights = 4 * most_moduli;

struct RebuildArguments {
  ResidueArguments whole;
  BasisDigits bases[most_bases];
  Digits
      weights[most_weights];  ///< By basis, modulus and part: 1 modulo that modulus, and 0 modulo the others.
};

// A block of the first kernel has a warp's worth of threads for each of its lines.
inline constexpr int summary_lines = 16;
inline constexpr int summary_threads = summary_lines * warp_threads;
inline constexpr int summary_shared_bytes = summary_lines * (warp_threads + 1) * 16;

inline constexpr int decide_threads = 1024;
inline constexpr int decide_shared_bytes = 16;

inline constexpr int sample_count = 128;
inline constexpr int sample_threads = 1024;
inline constexpr int sample_shared_bytes = sample_threads / warp_threads * sizeof(float);

// A block of the packing kernel takes a square of lines and depths.
inline constexpr int residue_pack_side = 64;
inline constexpr int residue_pack_threads = residue_pack_side * residue_pack_side / slice_line_bytes;

/// Each takes a word of each plane.
inline constexpr int rebuild_threads = 256;
TILEFLY_INLINE constexpr int rebuild_blocks(int parts) { return 4 / parts; }

}  // namespace tilefly::kernels
