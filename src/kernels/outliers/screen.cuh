// What a kernel's prologue does about outliers, in about two instructions a sample. It takes those over the
// ceiling for 0, and flags the bands of magnitudes that it sees, from which the repair kernel tells whether
// it has any work.
#pragma once

#include "kernels/common/primitives.cuh"
#include "kernels/outliers/arguments.cuh"

namespace tilefly::kernels::outliers {

#ifdef TILEFLY_HOST_MODEL
inline float absolute(float value) { return __builtin_fabsf(value); }
inline double absolute(double value) { return __builtin_fabs(value); }
#else
TILEFLY_DEVICE_INLINE float absolute(float value) { return fabsf(value); }
TILEFLY_DEVICE_INLINE double absolute(double value) { return fabs(value); }
#endif

/// Nearly every thread finds its flag set, so few of them write.
TILEFLY_DEVICE_INLINE void set_flag(const Screen& screen, Uint64& word) {
  if (word == screen.tag) return;
  word = screen.tag;
  screen.flags->tickets = 0;
  screen.flags->finished = 0;
}

/// Of one thread's samples.
struct Extremes {
  Key sum;    ///< Of their magnitudes. It stands in for the largest, and unlike that keeps a NaN.
  Key least;  ///< That is not 0.
};

template <class Real, int Count, class Value, class SampleOf>
TILEFLY_DEVICE_INLINE Extremes extremes_of(Value* values, SampleOf sample_of) {
  // The least matters only if every thread has an outlier, and then any ordinary sample will do.
  constexpr int least_spacing = 4;
  Real sum = 0;
  Key negated_least = 0;  // Negated keys put zeros last.
  TILEFLY_UNROLL
  for (int index = 0; index < Count; ++index) {
    const auto sample = sample_of(values[index]);
    Real size = 0;
    if constexpr (sizeof sample > sizeof size) {
      size = absolute(sample.re) + absolute(sample.im);
    } else {
      size = absolute(sample);
    }
    sum = index == 0 ? size : sum + size;
    const Key negated = 0 - key_of(size);
    if (index % least_spacing == 0 && negated > negated_least) negated_least = negated;
  }
  return {key_of(sum), 0 - negated_least};
}

/// For the first `Count` of a thread's values. `sample_of(value)` is a reference to the sample in one of
/// them.
template <class Real, int Count, Screening How, class Value, class SampleOf>
TILEFLY_DEVICE_INLINE void screen_samples(const Screen& screen, Value* values, SampleOf sample_of) {
  Extremes extremes = extremes_of<Real, Count>(values, sample_of);
  if (extremes.sum >= screen.ceiling) [[unlikely]] {
    TILEFLY_UNROLL
    for (int index = 0; index < Count; ++index) {
      if (key_of(sample_of(values[index])) >= screen.ceiling) sample_of(values[index]) = {};
    }
    set_flag(screen, screen.flags->removed);
    extremes = extremes_of<Real, Count>(values, sample_of);
  }
  if constexpr (How == Screening::ceiling) return;
  // One test for both flags, so that their loads overlap.
  Uint64& sum = screen.flags->sums[KeyLayout<Real>::band_of(extremes.sum)];
  Uint64& least = screen.flags->least[KeyLayout<Real>::band_of(extremes.least)];
  if (((sum ^ screen.tag) | (least ^ screen.tag)) != 0) [[unlikely]] {
    set_flag(screen, sum);
    set_flag(screen, least);
  }
}

}  // namespace tilefly::kernels::outliers
