// Sound after near silence, or an image on a floor of rounding noise, lies as far above the rest as outliers
// do. But such a loud passage is ordinary data, and plain sums for it would cost its length times the taps.
#pragma once

#include "kernels/outliers/magnitudes.cuh"

namespace tilefly::kernels::outliers {

/// Up to so many products for each output cost a few transforms, so a passage need not be told apart.
inline constexpr double cheap_products = 128;

/// A passage has the magnitudes of normalised or 16-bit data. Far larger ones are taken for damage.
inline constexpr int loudest_passage_exponent = 16;

/// The two largest distinct peaks of some groups. They tell a passage from a mask such as -9999, whose
/// samples are all equal.
struct LargestPeaks {
  Key first;
  Key second;

  TILEFLY_INLINE void add(Key peak) {
    const Key lesser = peak < first ? peak : first;
    second = peak != first && lesser > second ? lesser : second;
    first = peak > first ? peak : first;
  }

  TILEFLY_INLINE void add(const LargestPeaks& others) {
    add(others.first);
    add(others.second);
  }
};

/// For many samples in the bands from `band` up, which as outliers would cost `products` for each output.
template <class Real>
TILEFLY_INLINE bool is_passage(const LargestPeaks& peaks, int band, double products) {
  using Bits = KeyLayout<Real>;
  return products > cheap_products && band <= Bits::band_of(Bits::key_of_power(loudest_passage_exponent)) &&
         Bits::band_of(peaks.second) >= band;
}

/// Counts that make swamping_key skip the gap: nothing lies below it, and direct sums cost too much.
TILEFLY_INLINE GapCounts counts_of_passage() { return {.parts = 1, .products = affordable_products + 1}; }

}  // namespace tilefly::kernels::outliers
