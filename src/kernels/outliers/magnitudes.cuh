// Which samples are outliers, for the CPU and the GPU alike. A transform spreads each sample's rounding error
// over the whole segment that holds it. So a NaN, an infinity or a sample that dwarfs the others would spoil
// outputs whose sums do not contain it, and such samples are left to plain sums.
#pragma once

#include "kernels/common/bits.cuh"
#include "kernels/common/complex.cuh"

namespace tilefly::kernels::outliers {

/// A value's leading 32 bits after its sign. Keys compare as magnitudes do, with NaN above infinity, and
/// comparing them raises no floating-point exception.
using Key = unsigned;

inline constexpr Key no_outliers = ~Key{0};

TILEFLY_INLINE Key key_of(float value) { return same_bits<unsigned>(value) * 2; }
TILEFLY_INLINE Key key_of(double value) { return static_cast<Key>(same_bits<Uint64>(value) >> 32) * 2; }

template <class Real>
TILEFLY_INLINE Key key_of(Complex<Real> value) {
  const Key real = key_of(value.re);
  const Key imaginary = key_of(value.im);
  return real < imaginary ? imaginary : real;
}

/// Magnitudes are counted in bands of a few octaves. Band 0 stands for zero.
template <class Real>
struct KeyLayout {
  static constexpr bool is_single = sizeof(Real) == sizeof(float);
  static constexpr int largest_exponent = is_single ? 127 : 1023;
  static constexpr int exponent_shift = is_single ? 24 : 21;
  static constexpr int band_shift = is_single ? 26 : 24;
  static constexpr int band_octaves = 1 << (band_shift - exponent_shift);
  static constexpr int band_count = 1 << (32 - band_shift);

  TILEFLY_INLINE static constexpr Key key_of_power(int exponent) {
    return static_cast<Key>(exponent + largest_exponent) << exponent_shift;
  }
  TILEFLY_INLINE static constexpr int band_of(Key key) { return static_cast<int>(key >> band_shift); }
  TILEFLY_INLINE static constexpr Key least_nan() { return key_of_power(largest_exponent + 1) + 1; }

  /// Values that mark missing data start near 2^60.
  TILEFLY_INLINE static constexpr Key least_fill() { return key_of_power(60); }

  /// Samples from this key up are always outliers: a transform of `points` of them could overflow.
  TILEFLY_INLINE static constexpr Key ceiling(Int64 points) {
    constexpr int octaves_for_the_filter = 5;
    int exponent = largest_exponent - octaves_for_the_filter;
    for (Int64 covered = 1; covered < points; covered *= 2) --exponent;
    return key_of_power(exponent);
  }
};

/// With so many empty bands below it, a sample costs the others more than half of their digits. Ratios from
/// 2^16 up always leave such a gap in single precision, and from 2^32 up in double.
inline constexpr int swamping_gap = 3;

/// So many empty bands span more than all of a value's digits, so what lies below is not rounding noise.
inline constexpr int wide_gap = 8;

/// Bands are those of the largest sample in each group of up to this many neighbours. A signal that merely
/// passes close to zero then has no low band.
inline constexpr int largest_group = 16;

/// Direct sums of so many products for each output cost up to some hundred times a transform. Longer ones are
/// used only where the large samples are few or far larger, and so are not a pulse on a floor of rounding
/// noise.
inline constexpr double affordable_products = 4096;
inline constexpr Int64 few_parts = 16;

/// A set of bands.
template <class Real>
struct Bands {
  static constexpr int word_count = KeyLayout<Real>::band_count / 32;
  unsigned words[word_count];

  TILEFLY_INLINE void add(int band) {
    TILEFLY_UNROLL
    for (int word = 0; word < word_count; ++word) words[word] |= word == band / 32 ? 1U << (band % 32) : 0;
  }

  TILEFLY_INLINE void add(const Bands& others) {
    TILEFLY_UNROLL
    for (int word = 0; word < word_count; ++word) words[word] |= others.words[word];
  }

  /// The lowest member from `band` up, or band_count.
  [[nodiscard]] TILEFLY_INLINE int next_from(int band) const {
    int found = KeyLayout<Real>::band_count;
    TILEFLY_UNROLL
    for (int word = word_count - 1; word >= 0; --word) {
      const int skipped = band - word * 32;
      const unsigned left = skipped >= 32 ? 0 : words[word] & (~0U << (skipped > 0 ? skipped : 0));
      if (left != 0) found = word * 32 + lowest_bit(left);
    }
    return found;
  }

  [[nodiscard]] TILEFLY_INLINE bool has_any_from(int band) const {
    return next_from(band) < KeyLayout<Real>::band_count;
  }

  /// The lowest member that lies above the member `band` and just above `gap` or more empty bands, or
  /// band_count. `band` becomes the member below that gap.
  TILEFLY_INLINE int next_over_gap(int& band, int gap) const {
    int next = next_from(band + 1);
    for (; next < KeyLayout<Real>::band_count && next - band <= gap; next = next_from(next + 1)) band = next;
    return next;
  }
};

/// The magnitudes in some groups of samples.
template <class Real>
struct BandSummary {
  Bands<Real> bands;
  // Of the groups' peaks that could be fill values: the largest, and the least one's complement.
  Key most_fill;
  Key least_fill_complement;

  /// Beside a fill value a sample counts by itself: the outputs at a signal's ends hold less than a group.
  TILEFLY_INLINE void add(Key sample, Key peak) {
    constexpr Key least_fill = KeyLayout<Real>::least_fill();
    bands.add(KeyLayout<Real>::band_of(peak));
    if (peak < least_fill) return;
    if (sample < least_fill) bands.add(KeyLayout<Real>::band_of(sample));
    add_fills(peak, ~peak);
  }

  TILEFLY_INLINE void add(const BandSummary& other) {
    bands.add(other.bands);
    add_fills(other.most_fill, other.least_fill_complement);
  }

  /// Zeros have no scale that an impulse could dwarf. They count as ones beside a fill value, which unlike
  /// data that is merely large is always the same.
  [[nodiscard]] TILEFLY_INLINE bool counts_zeros() const {
    return bands.next_from(0) == 0 && most_fill == ~least_fill_complement;
  }

  TILEFLY_INLINE void add_fills(Key most, Key complement) {
    most_fill = most > most_fill ? most : most_fill;
    least_fill_complement = complement > least_fill_complement ? complement : least_fill_complement;
  }
};

/// How many parts of a segment lie below and above a gap of empty bands. A part is a group of samples, or any
/// larger piece.
struct GapCounts {
  Int64 parts = 0;
  Int64 below = 0;
  Int64 above = 0;
  double products = 0;  ///< For each output, if those above are outliers.
};

/// The key from which a segment's samples swamp the rest with their rounding errors, or no_outliers.
/// `counts_at(lowest, band)` counts
/// the parts with bands from `lowest` to just under `band`, and those with bands from `band` up.
template <class Real, class CountsAt>
TILEFLY_INLINE Key swamping_key(const BandSummary<Real>& magnitudes, CountsAt counts_at) {
  using Bits = KeyLayout<Real>;
  Bands<Real> bands = magnitudes.bands;
  const bool counts_zeros = magnitudes.counts_zeros();
  constexpr int band_of_one = Bits::band_of(Bits::key_of_power(0));
  if (counts_zeros) bands.add(band_of_one);
  for (int below = bands.next_from(1); below < Bits::band_count;) {
    const int above = bands.next_over_gap(below, swamping_gap);
    if (above == Bits::band_count) break;
    const GapCounts counts = counts_at(counts_zeros && above > band_of_one ? 0 : 1, above);
    const bool stands_out = counts.above <= few_parts || above - below > wide_gap;
    if (counts.products <= affordable_products || (stands_out && 4 * counts.below >= counts.parts))
      return static_cast<Key>(above) << Bits::band_shift;
    below = above;
  }
  return no_outliers;
}

}  // namespace tilefly::kernels::outliers
