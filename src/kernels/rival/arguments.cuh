// What the host tells the kernel that the benchmark puts between cuFFT's transforms.
#pragma once

#include "kernels/common/language.cuh"

namespace tilefly::kernels::rival {

constexpr int threads = 256;

/// A thread takes one place in this many spectra, so that enough loads are in flight to fill the memory bus.
constexpr int members_per_thread = 4;

/// Lengths count packets, which are what a thread loads at once.
struct ProductArguments {
  void* spectra;  ///< Dense, of shape [members][length].
  const void* factors;
  Int64 length;
  Int64 members;
  Int64 groups;  ///< Of members_per_thread members.
  /// All members are multiplied by this many factors before any by the next, so that L2 keeps them.
  Int64 span;
};

}  // namespace tilefly::kernels::rival
