// What the host tells a kernel whose prologue screens its samples for outliers.
#pragma once

#include "kernels/outliers/magnitudes.cuh"

namespace tilefly::kernels::outliers {

/// What a run's prologues have seen, in device memory. A flag is set if it holds the run's tag, so nothing
/// has to clear them between runs.
struct ScreenFlags {
  /// The repair kernel's counters. Whoever sets a flag zeroes them.
  unsigned tickets;
  unsigned finished;

  Uint64 removed;  ///< Some sample may have been over the ceiling.
  // The bands in which some thread's samples have the sum of their magnitudes, and their least that is not 0.
  Uint64 sums[KeyLayout<double>::band_count];
  Uint64 least[KeyLayout<double>::band_count];
};

enum class Screening : unsigned char {
  none,
  ceiling,     ///< Removes the samples over the ceiling.
  magnitudes,  ///< Also flags the magnitudes of the others.
};

struct Screen {
  ScreenFlags* flags = nullptr;
  Uint64 tag = 0;
  Key ceiling = 0;
};

}  // namespace tilefly::kernels::outliers
