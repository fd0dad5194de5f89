// The residue product's packing kernel: it reads a and b in any layout, and writes their planes of bytes.
#pragma once

#include "kernels/gemm/async_copy.cuh"
#include "kernels/gemm/packed_words.cuh"
#include "kernels/gemm/residue_guard.cuh"

namespace tilefly::kernels {

using PackedSlice = Vector<unsigned, slice_line_bytes / sizeof(unsigned)>;

/// The lowest byte of each.
TILEFLY_DEVICE_INLINE unsigned word_of_bytes(unsigned first, unsigned second, unsigned third,
                                             unsigned fourth) {
  return pick_bytes(pick_bytes(first, second, 0x40), pick_bytes(third, fourth, 0x40), 0x5410);
}

TILEFLY_DEVICE_INLINE void store_bytes(char* place, const unsigned (&bytes)[slice_line_bytes]) {
  PackedSlice slice;
  TILEFLY_UNROLL
  for (int word = 0; word < 4; ++word) {
    slice.values[word] =
        word_of_bytes(bytes[4 * word], bytes[4 * word + 1], bytes[4 * word + 2], bytes[4 * word + 3]);
  }
  store_whole(reinterpret_cast<unsigned*>(place), slice);
}

/// Multiplies by 2^exponent, in two steps because that may be more than a double holds.
template <int Parts>
TILEFLY_DEVICE_INLINE void scale_slice(double (&values)[slice_line_bytes][Parts], int exponent,
                                       bool conjugate) {
  const double first = double_power_of_two(exponent / 2);
  const double second = double_power_of_two(exponent - exponent / 2);
  TILEFLY_UNROLL
  for (auto& parts : values) {
    parts[0] = parts[0] * first * second;
    if constexpr (Parts == 2) parts[1] = parts[1] * first * (conjugate ? -second : second);
  }
}

template <int Parts>
TILEFLY_DEVICE_INLINE void store_magnitudes(const double (&values)[slice_line_bytes][Parts], float factor,
                                            char* place) {
  unsigned bytes[slice_line_bytes];
  TILEFLY_UNROLL
  for (int index = 0; index < slice_line_bytes; ++index) {
    bytes[index] = static_cast<unsigned>(fminf(scaled_magnitude(values[index], 1) * factor, 255));
  }
  store_bytes(place, bytes);
}

template <int Parts>
TILEFLY_DEVICE_INLINE void store_residues(const ResiduePackArguments& arguments,
                                          const double (&values)[slice_line_bytes][Parts], int moduli,
                                          char* place, Int64 plane_bytes) {
  Uint64 integers[slice_line_bytes][Parts];
  TILEFLY_UNROLL
  for (int index = 0; index < slice_line_bytes * Parts; ++index) {
    integers[index / Parts][index % Parts] =
        static_cast<Uint64>(llrint(values[index / Parts][index % Parts])) ^ Uint64 { 1 } << 63;
  }
  TILEFLY_KEEP_LOOP
  for (int number = 0; number < moduli; ++number) {
    const Modulus modulus = arguments.whole.moduli[number];
    const auto congruent = [&](Uint64 integer, int part) {
      const ByteWeights weights = arguments.weights[number][part];
      return add_byte_products(
          static_cast<unsigned>(integer >> 32), weights.high,
          add_byte_products(static_cast<unsigned>(integer), weights.low, weights.offset));
    };
    // A reciprocal that is rounded up gives the exact quotient of anything under 2^24.
    const auto reduced = [&](unsigned value) {
      return value - multiply_high(value, modulus.reciprocal + 1) * modulus.value;
    };
    unsigned bytes[Parts][slice_line_bytes];
    TILEFLY_UNROLL
    for (int index = 0; index < slice_line_bytes; ++index) {
      const unsigned real = congruent(integers[index][0], 0);
      if constexpr (Parts == 2) {
        constexpr unsigned past_any_sum = 4096;  // Times a modulus, it keeps the difference positive.
        const unsigned imaginary = congruent(integers[index][1], 1);
        bytes[0][index] = reduced(real + imaginary);
        bytes[1][index] = reduced(real + past_any_sum * modulus.value - imaginary);
      } else {
        bytes[0][index] = reduced(real);
      }
    }
    TILEFLY_UNROLL
    for (int part = 0; part < Parts; ++part, place += plane_bytes) store_bytes(place, bytes[part]);
  }
}

/// A warp takes 8 lines of its block's square, and a thread every fourth depth of one of them, which reads
/// whole sectors in either orientation. That permutes the depths, but alike in a and b.
template <class Value>
TILEFLY_DEVICE_INLINE void pack_residues(const ResiduePackArguments& arguments) {
  constexpr int parts = parts_of<Value>;
  constexpr int side = residue_pack_side;
  constexpr int slices = side / slice_line_bytes;
  const ResidueArguments& whole = arguments.whole;
  overlap_launches();
  const int planes = planes_of(whole);
  if (planes == 0) return;

  const bool is_a = block_index() < arguments.a_blocks;
  const PackedOperand packed = is_a ? whole.a : whole.b;
  const unsigned panel_lines = is_a ? ResidueLayout::A::lines : ResidueLayout::B::lines;
  const unsigned across = packed.panel_count * panel_lines / side;
  const unsigned along = static_cast<unsigned>(whole.steps) * (residue_step_depth / side);
  const unsigned block = block_index() - (is_a ? 0 : arguments.a_blocks);
  const unsigned member = block / (across * along);
  const unsigned square = block % (across * along);
  const Product product = residue_member<Value>(whole, member);
  const Operand operand = is_a ? product.a : product.b;
  const bool along_depth = runs_along_depth(operand);

  const int thread = thread_index();
  const unsigned packed_line =
      (along_depth ? square / along : square % across) * side + thread / warp_threads * 8 + thread % 8;
  const int first_depth = static_cast<int>(along_depth ? square % along : square / across) * side;
  const int own_slice = thread % warp_threads / 8;
  const Int64 line = (is_a ? 0 : whole.first_column) + packed_line;
  const bool exists = line < operand.lines;
  const int depths_left = exists ? static_cast<int>(product.depth) - first_depth - own_slice : 0;
  const Value* from =
      static_cast<const Value*>(operand.data) +
      (depths_left > 0 ? line * operand.line_stride + (first_depth + own_slice) * operand.depth_stride : 0);
  double values[slice_line_bytes][parts];
  TILEFLY_UNROLL
  for (int index = 0; index < slice_line_bytes; ++index, from += slices * operand.depth_stride)
    load_parts(from, index * slices < depths_left, values[index]);
  const LineSummary summary =
      (is_a ? whole.a_summaries : whole.b_summaries)[member * operand.lines + (exists ? line : 0)];

  const Int64 slice_bytes = panel_lines * slice_line_bytes;
  const Int64 panel_bytes = Int64{along} * slices * slice_bytes;
  char* const place = packed.panels +
                      (Int64{member} * packed.panel_count + packed_line / panel_lines) * panel_bytes +
                      (first_depth / slice_line_bytes + own_slice) * slice_bytes +
                      packed_line % panel_lines * slice_line_bytes;
  if (whole.stage == ResidueStage::magnitudes) {
    const float octave = floorf(summary.log_norm);
    scale_slice(values, -static_cast<int>(octave), false);
    store_magnitudes(values, exp2f(octave - summary.log_norm) / magnitude_unit(summary, product.depth),
                     place);
  } else {
    scale_slice(values, shift_of(whole, summary), operand.conjugate);
    store_residues(arguments, values, planes / parts, place,
                   Int64{members_of(whole, packed)} * packed.panel_count * panel_bytes);
  }
}

}  // namespace tilefly::kernels
