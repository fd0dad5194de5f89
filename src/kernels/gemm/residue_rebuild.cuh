// The residue product's last kernel: the Chinese remainder theorem, in exact arithmetic on three digits.
#pragma once

#include "kernels/gemm/packed_words.cuh"
#include "kernels/gemm/residue_guard.cuh"
#include "kernels/gemm/store.cuh"

namespace tilefly::kernels {

/// The integer nearest 0 that is congruent to `sums` modulo P, in digit units. It is exact if a double can
/// hold it.
TILEFLY_DEVICE_INLINE double least_congruent(const Digits& sums, const BasisDigits& basis) {
  const double quotient = rint(fma(sums[2], basis.radix, sums[1]) * basis.inverse);
  const auto digit = [&](int number) { return fma(-quotient, basis.product[number], sums[number]); };
  // Once the lowest digit has carried, only one of the last two steps can round.
  const double whole = 0x1.8p52 * digit_unit * basis.radix;
  const double carry = (digit(0) + whole) - whole;
  return fma(fma(digit(2), basis.radix, fma(carry, basis.inverse_radix, digit(1))), basis.radix,
             digit(0) - carry);
}

/// A block takes 8 columns of a tile, and a thread 2 rows of 2 columns.
template <class Value, class Epilogue>
TILEFLY_DEVICE_INLINE void rebuild_outputs(const RebuildArguments& arguments, const Epilogue& epilogue) {
  constexpr int parts = parts_of<Value>;
  constexpr unsigned tile_blocks = residue_tile_words / rebuild_threads;
  const ResidueArguments& whole = arguments.whole;
  overlap_launches();
  const int planes = planes_of(whole);
  if (planes == 0) return;

  const unsigned tile = block_index() / tile_blocks;
  const unsigned block = block_index() % tile_blocks;
  const unsigned tiles_each = whole.a.panel_count * whole.b.panel_count;
  const unsigned member = tile / tiles_each;
  const int thread = thread_index();
  const Corner first{Int64{tile % whole.a.panel_count} * ResidueLayout::A::lines +
                         thread / warp_threads * 16 + thread % warp_threads / 4,
                     whole.first_column +
                         Int64{tile % tiles_each / whole.a.panel_count} * ResidueLayout::B::lines +
                         block / 4 * 32 + thread % 4 * 8 + block % 4 * 2};
  const Product product = residue_member<Value>(whole, member);
  const auto row = [&](int index) { return first.row + index / 2 * 8; };
  const auto column = [&](int index) { return first.column + index % 2; };
  const auto wanted = [&](int index) {
    return row(index) < product.a.lines && column(index) < product.b.lines;
  };
  if (!wanted(0)) return;

  const unsigned* from = whole.residues + (Int64{block_index()} * rebuild_threads + thread);
  unsigned words[most_moduli * parts];
  TILEFLY_UNROLL
  for (int plane = 0; plane < most_moduli * parts;
       ++plane, from += Int64{tiles_each} * whole.batch.length * residue_tile_words) {
    words[plane] = plane < planes ? *from : 0;
  }
  const LineSummary* const rows = whole.a_summaries + member / whole.a.sharing * product.a.lines;
  const LineSummary* const columns = whole.b_summaries + member / whole.b.sharing * product.b.lines;
  int exponents[4];
  TILEFLY_UNROLL
  for (int index = 0; index < 4; ++index) {
    exponents[index] = -digit_unit_exponent -
                       shift_of(whole, rows[wanted(index & 2) ? row(index) : first.row]) -
                       shift_of(whole, columns[wanted(index & 1) ? column(index) : first.column]);
  }

  const BasisDigits& basis = arguments.bases[whole.decision->basis];
  Digits sums[4][parts]{};
  TILEFLY_UNROLL
  for (int plane = 0; plane < most_moduli * parts; plane += parts) {
    if (plane >= planes) break;
    TILEFLY_UNROLL
    for (int index = 0; index < 4 * parts; ++index) {
      const int part = index % parts;
      const auto byte = [&](int number) {
        return pick_bytes(words[plane + number], 0, 0x4440 + index / parts);
      };
      unsigned residue = byte(0);
      if constexpr (parts == 2)
        residue = part == 0 ? residue + byte(1) : residue + whole.moduli[plane / 2].value - byte(1);
      TILEFLY_UNROLL
      for (int digit = 0; digit < 3; ++digit) {
        double& sum = sums[index / parts][part][digit];
        sum = fma(same_bits<double>(Uint64{residue}),
                  arguments.weights[basis.first_weight + plane + part][digit], sum);
      }
    }
  }

  Value values[4];
  TILEFLY_UNROLL
  for (int index = 0; index < 4; ++index) {
    const auto part = [&](int number) {
      return static_cast<RealOf<Value>>(ldexp(least_congruent(sums[index][number], basis), exponents[index]));
    };
    values[index] = {part(0)};
    if constexpr (parts == 2) values[index].im = part(1);
  }
  store_sums(
      values, factors_of<Value>(product), wanted,
      [&](int index) { return output_at<typename Epilogue::Output>(product, row(index), column(index)); },
      epilogue);
}

}  // namespace tilefly::kernels
