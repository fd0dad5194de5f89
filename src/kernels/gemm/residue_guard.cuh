// How the residue product decides how many moduli it needs. Rounding to integers moves an output by at most
// half the 1-norms of its two scaled lines. That is small enough where the cosine between the lines'
// magnitudes is large enough. Their flatness alone proves so for most dense data, and for the rest a product
// of the magnitudes does.
#pragma once

#include "kernels/gemm/residue_layout.cuh"
#include "kernels/gemm/update.cuh"
#include "kernels/gemm/warp_sum.cuh"

namespace tilefly::kernels {

inline constexpr int double_fraction_bits = 52;
inline constexpr int double_bias = 1023;

/// For exponents from -1022 to 1023.
TILEFLY_INLINE double double_power_of_two(int exponent) {
  return same_bits<double>(static_cast<Uint64>(exponent + double_bias) << double_fraction_bits);
}

template <class Value>
TILEFLY_INLINE Product residue_member(const ResidueArguments& arguments, unsigned member) {
  return looked_up(batch_member(arguments.product, arguments.batch, member, sizeof(Value), sizeof(Value)));
}

/// A value's parts as doubles, or zeros if it does not exist.
template <class Value>
TILEFLY_DEVICE_INLINE void load_parts(const Value* place, bool exists, double (&parts)[parts_of<Value>]) {
  Value value{};
  if constexpr (parts_of<Value> == 2) {
    if (exists) value = reinterpret_cast<Uint64>(place) % sizeof(Value) == 0 ? load_aligned(place) : *place;
    parts[0] = value.re;
    parts[1] = value.im;
  } else {
    if (exists) value = *place;
    parts[0] = value;
  }
}

template <int Parts>
TILEFLY_DEVICE_INLINE float scaled_magnitude(const double (&parts)[Parts], double scale) {
  const auto first = static_cast<float>(parts[0] * scale);
  const auto last = static_cast<float>(parts[Parts - 1] * scale);
  return Parts == 1 ? fabsf(first) : square_root(first * first + last * last);
}

/// Of part of a line. The sums are of magnitudes over 2^exponent, so that no square overflows.
struct alignas(16) LineNorms {
  int exponent = 1 - double_bias;
  float magnitudes = 0;
  float squares = 0;
  unsigned has_fraction = 0;

  TILEFLY_DEVICE_INLINE void raise_to(int larger) {
    if (larger <= exponent) return;
    const float factor = larger - exponent > float_bias - 1 ? 0 : power_of_two(exponent - larger);
    magnitudes *= factor;
    squares *= factor * factor;
    exponent = larger;
  }

  template <int Count, int Parts>
  TILEFLY_DEVICE_INLINE void add(const double (&values)[Count][Parts]) {
    unsigned top = 0;
    TILEFLY_UNROLL
    for (int index = 0; index < Count * Parts; ++index) {
      const auto high = static_cast<unsigned>(same_bits<Uint64>(values[index / Parts][index % Parts]) >> 32)
                        << 1;
      top = high > top ? high : top;
    }
    const int largest = static_cast<int>(top >> (double_fraction_bits - 31)) - double_bias;
    raise_to(largest < double_bias ? largest : double_bias - 1);
    const double scale = double_power_of_two(-exponent);
    TILEFLY_UNROLL
    for (const auto& parts : values) {
      const float magnitude = scaled_magnitude(parts, scale);
      magnitudes += magnitude;
      squares += magnitude * magnitude;
    }
    if (has_fraction != 0) return;
    TILEFLY_UNROLL
    for (int index = 0; index < Count * Parts; ++index) {
      const double part = values[index / Parts][index % Parts];
      has_fraction |= rint(part) != part ? 1 : 0;
    }
  }
};

/// Covers the rounding of sums in single precision, and keeps every scaled output well inside P / 2.
inline constexpr float norm_slack = 1 + 0x1p-9F;

/// No basis takes a smaller cosine than 2^-this.
inline constexpr int least_cosine_octaves = 16;

/// The whole warp calls it, with the norms of a line's parts.
template <class Value>
TILEFLY_DEVICE_INLINE LineSummary summary_of(LineNorms norms, Int64 depth) {
  int exponent = norms.exponent;
  TILEFLY_UNROLL
  for (int mask = 1; mask < warp_threads; mask *= 2) {
    const int other = shuffle_xor(exponent, mask);
    exponent = other > exponent ? other : exponent;
  }
  norms.raise_to(exponent);
  const float magnitudes = sum_over_lanes(norms.magnitudes);
  const float norm = square_root(sum_over_lanes(norms.squares)) * norm_slack;
  const bool is_integers = lanes_where(norms.has_fraction != 0) == 0;
  if (norm == 0) return {.log_norm = 0, .flatness = 1, .flags = summary_is_zero};
  // Neither Inf nor NaN passes.
  if (!(magnitudes > norm)) return {.log_norm = 0, .flatness = 1, .flags = summary_needs_plain};
  LineSummary summary{.log_norm = static_cast<float>(exponent) + log2f(norm),
                      .flatness = magnitudes / (norm * square_root(static_cast<float>(depth))),
                      .flags = 0};
  // The least basis scales up every line that is shorter than 2^digits. With a longer one, |a|.|b| is past
  // where plain arithmetic is exact, unless the product of the norms is within the least cosine of that.
  constexpr int digits =
      1 + (sizeof(RealOf<Value>) == sizeof(float) ? float_fraction_bits : double_fraction_bits);
  if (is_integers && summary.log_norm < least_cosine_octaves) summary.flags = summary_is_short_integers;
  if (is_integers && summary.log_norm > digits && summary.log_norm < digits + least_cosine_octaves)
    summary.flags = summary_is_long_integers;
  return summary;
}

/// The blocks go through a's lines in each member, and then b's.
template <class Value>
TILEFLY_DEVICE_INLINE void summarize_lines(const ResidueArguments& arguments) {
  overlap_launches();
  if (is_zero(value_of<Value>(arguments.product.alpha))) return;
  const auto blocks_for = [](const Operand& operand) {
    return static_cast<unsigned>(tiles_over(operand.lines, summary_lines));
  };
  const unsigned a_blocks = blocks_for(arguments.product.a) * members_of(arguments, arguments.a);
  const bool is_a = block_index() < a_blocks;
  const unsigned block = block_index() - (is_a ? 0 : a_blocks);
  const unsigned blocks_each = blocks_for(is_a ? arguments.product.a : arguments.product.b);
  const Product product = residue_member<Value>(arguments, block / blocks_each);
  const Operand operand = is_a ? product.a : product.b;
  const Int64 first_line = Int64{block % blocks_each} * summary_lines;

  const int thread = thread_index();
  const bool along_depth = runs_along_depth(operand);
  const int line = along_depth ? thread / warp_threads : thread % summary_lines;
  const int share = along_depth ? thread % warp_threads : thread / summary_lines;
  const bool exists = first_line + line < operand.lines;
  const int depth = exists ? static_cast<int>(product.depth) : 0;
  const Value* from = static_cast<const Value*>(operand.data) +
                      (exists ? (first_line + line) * operand.line_stride + share * operand.depth_stride : 0);
  constexpr int loads_in_flight = 8 / parts_of<Value>;
  LineNorms norms;
  TILEFLY_KEEP_LOOP
  for (int first = share; first < depth; first += loads_in_flight * warp_threads) {
    double values[loads_in_flight][parts_of<Value>];
    TILEFLY_UNROLL
    for (int load = 0; load < loads_in_flight; ++load, from += warp_threads * operand.depth_stride) {
      load_parts(from, first + load * warp_threads < depth, values[load]);
    }
    norms.add(values);
  }

  using Shared = LineNorms[summary_lines][warp_threads + 1];
  static_assert(sizeof(Shared) <= summary_shared_bytes);
  auto& shared = *reinterpret_cast<Shared*>(shared_memory());
  shared[line][share] = norms;
  sync_block();
  const LineSummary summary =
      summary_of<Value>(shared[thread / warp_threads][thread % warp_threads], product.depth);
  const Int64 summarized = first_line + thread / warp_threads;
  if (thread % warp_threads == 0 && summarized < operand.lines) {
    (is_a ? arguments.a_summaries : arguments.b_summaries)[block / blocks_each * operand.lines + summarized] =
        summary;
  }
}

/// One block makes the first Decision.
template <class Value>
TILEFLY_DEVICE_INLINE void decide(const ResidueArguments& arguments) {
  struct Worst {
    unsigned unevenness;  ///< The bits of 1 less the least flatness.
    unsigned flags;
  };
  auto* const worst = reinterpret_cast<Worst*>(shared_memory());
  static_assert(2 * sizeof(Worst) <= decide_shared_bytes);
  if (thread_index() < 2) worst[thread_index()] = {};
  sync_block();
  overlap_launches();
  const bool has_summaries = !is_zero(value_of<Value>(arguments.product.alpha));
  const auto scan = [&](const LineSummary* summaries, Int64 count, Worst& found) {
    float flatness = 1;
    unsigned flags = 0;
    TILEFLY_UNROLL_BY_FOUR
    for (Int64 index = thread_index(); index < (has_summaries ? count : 0); index += decide_threads) {
      flatness = fminf(flatness, summaries[index].flatness);
      flags |= summaries[index].flags;
    }
    atomic_max(&found.unevenness, same_bits<unsigned>(1 - flatness));
    atomic_or(&found.flags, flags);
  };
  scan(arguments.a_summaries, arguments.product.a.lines * members_of(arguments, arguments.a), worst[0]);
  scan(arguments.b_summaries, arguments.product.b.lines * members_of(arguments, arguments.b), worst[1]);
  sync_block();
  if (thread_index() != 0) return;

  const auto rounds_integers = [&](int side) {
    return (worst[side].flags & summary_is_long_integers) != 0 &&
           (worst[1 - side].flags & summary_is_short_integers) != 0;
  };
  const bool is_plain = !has_summaries || ((worst[0].flags | worst[1].flags) & summary_needs_plain) != 0 ||
                        rounds_integers(0) || rounds_integers(1);
  // Flatness is the cosine of the angle to a constant line. Two lines are at most the sum of their angles
  // apart.
  const float a = 1 - same_bits<float>(worst[0].unevenness);
  const float b = 1 - same_bits<float>(worst[1].unevenness);
  const float cosine = a * b - square_root((1 - a * a) * (1 - b * b));
  *arguments.decision = {.basis = 0,
                         .needs_magnitudes = !is_plain && cosine < arguments.bases[0].least_cosine ? 1U : 0U,
                         .is_plain = is_plain ? 1U : 0U};
}

/// Magnitudes are packed in units of their line's mean over this, rounded down and clipped to a byte. That
/// keeps both a flat line's small entries and a peaked line's large ones.
inline constexpr float magnitude_steps = 8;

/// What turns a line's packed magnitudes into shares of its 2-norm.
TILEFLY_DEVICE_INLINE float magnitude_unit(const LineSummary& summary, Int64 depth) {
  return summary.flatness / (magnitude_steps * square_root(static_cast<float>(depth)));
}

/// The least basis that takes a pair of lines with this cosine, or most_bases.
TILEFLY_DEVICE_INLINE int basis_for(const ResidueArguments& arguments, float cosine) {
  TILEFLY_UNROLL
  for (int basis = 0; basis < most_bases; ++basis) {
    if (arguments.bases[basis].moduli != 0 && cosine >= arguments.bases[basis].least_cosine) return basis;
  }
  return most_bases;
}

/// Raises the Decision to that. The order of such calls does not matter.
TILEFLY_DEVICE_INLINE void require_cosine(const ResidueArguments& arguments, float cosine) {
  const int basis = basis_for(arguments, cosine);
  if (basis == most_bases) {
    atomic_max(&arguments.decision->is_plain, 1);
  } else if (basis > 0) {
    atomic_max(&arguments.decision->basis, basis);
  }
}

/// Each block finds the cosine of one pair of lines. Where the data needs the plain way, some sample nearly
/// always shows it, which spares the product of magnitudes.
template <class Value>
TILEFLY_DEVICE_INLINE void sample_cosine(const ResidueArguments& arguments) {
  overlap_launches();
  // Another block may clear the flag meanwhile.
  if (count_in_block(arguments.decision->needs_magnitudes == 0) != 0) return;
  const auto scattered = [](Uint64 multiplier, Int64 count) {
    return static_cast<Int64>((block_index() * multiplier >> 24) % count);
  };
  const auto member = static_cast<unsigned>(block_index() % arguments.batch.length);
  const Product product = residue_member<Value>(arguments, member);
  const Int64 row = scattered(0x9e3779b97f4a7c15, product.a.lines);
  const Int64 column = scattered(0xc2b2ae3d27d4eb4f, product.b.lines);
  const LineSummary a = arguments.a_summaries[member / arguments.a.sharing * product.a.lines + row];
  const LineSummary b = arguments.b_summaries[member / arguments.b.sharing * product.b.lines + column];
  if (((a.flags | b.flags) & summary_is_zero) != 0) return;
  const auto share = [](const Operand& operand, Int64 line, Int64 depth, float log_norm) {
    double parts[parts_of<Value>];
    load_parts(
        static_cast<const Value*>(operand.data) + (line * operand.line_stride + depth * operand.depth_stride),
        true, parts);
    const float octave = fminf(fmaxf(log_norm, 1 - double_bias), double_bias - 1);
    return scaled_magnitude(parts, double_power_of_two(-static_cast<int>(octave))) *
           exp2f(truncf(octave) - log_norm);
  };
  float sum = 0;
  TILEFLY_UNROLL_BY_FOUR
  for (Int64 depth = thread_index(); depth < product.depth; depth += sample_threads) {
    sum += share(product.a, row, depth, a.log_norm) * share(product.b, column, depth, b.log_norm);
  }
  auto* const sums = reinterpret_cast<float*>(shared_memory());
  sum = sum_over_lanes(sum);
  sums[thread_index() / warp_threads] = sum;
  sync_block();
  static_assert(sample_threads == warp_threads * warp_threads);
  if (basis_for(arguments, sum_over_lanes(sums[thread_index() % warp_threads])) == most_bases &&
      thread_index() == 0) {
    *arguments.decision = {.basis = 0, .needs_magnitudes = 0, .is_plain = 1};
  }
}

/// How many planes the launch's stage has of each member: 0 if it is not needed.
TILEFLY_DEVICE_INLINE int planes_of(const ResidueArguments& arguments) {
  const Decision decision = *arguments.decision;
  if (arguments.stage == ResidueStage::magnitudes) {
    // is_plain may change while these launches run, so they go by the other flag alone.
    return static_cast<int>(decision.needs_magnitudes);
  }
  return decision.is_plain != 0 ? 0 : arguments.bases[decision.basis].moduli * arguments.parts;
}

/// A line is multiplied by 2^this.
TILEFLY_DEVICE_INLINE int shift_of(const ResidueArguments& arguments, const LineSummary& summary) {
  return static_cast<int>(floorf(arguments.bases[arguments.decision->basis].log_norm - summary.log_norm));
}

}  // namespace tilefly::kernels
