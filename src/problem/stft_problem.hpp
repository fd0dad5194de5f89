// A short-time transform or its inverse, without addresses.
#pragma once

#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "base/dtype.hpp"
#include "problem/axis.hpp"

namespace tilefly {

/// What the array of spectra holds. The values are those of the public TILEFLY_SPECTRUM_* constants.
enum class Spectrum : std::uint8_t { complex, magnitude, power };

/// A window's values. They go into a plan's tables, so unlike an array they are part of the problem.
class Window {
 public:
  Window() = default;
  explicit Window(std::vector<double> values)
      : values_(std::make_shared<const std::vector<double>>(std::move(values))) {}

  [[nodiscard]] const std::vector<double>& values() const { return *values_; }
  [[nodiscard]] std::int64_t length() const { return std::ssize(*values_); }

  /// A window equals its copies, even if it holds a NaN.
  bool operator==(const Window& other) const {
    return values_ == other.values_ || values() == other.values();
  }

 private:
  std::shared_ptr<const std::vector<double>> values_ = std::make_shared<const std::vector<double>>();
};

/// Frame t is window[i] * signal[t hop - padding + i], with zeros after it up to `length`. The signal is 0
/// beyond its ends, unless it is reflected there. The frame's spectrum has the sign -1 and no scale, and for
/// a real signal it is bins 0 to length / 2.
///
/// The inverse takes each spectrum back, divided by `length`. It gives signal[s] as the sum, over the frames
/// that hold s, of window[i] * frame[i], divided by the sum of window[i]^2 over the same frames. That sum is
/// never 0. As in NumPy, a real signal ignores the imaginary parts at bin 0 and (for an even length) at
/// length / 2.
///
/// No count is 0, and the two arrays share no memory.
struct StftProblem {
  DType signal_type = DType::f32;
  bool inverse = false;
  Spectrum spectrum = Spectrum::complex;  ///< Always complex for the inverse.
  bool conjugate_input = false;           ///< Never for a real input.
  /// The signal is mirrored about its first and its last sample, as often as the frames need. Never for the
  /// inverse.
  bool reflects = false;

  Window window{};
  std::int64_t length = 1;  ///< At least the window's.
  std::int64_t hop = 1;
  /// Negative only in a part of a longer problem, where the first frame starts after the first sample.
  std::int64_t padding = 0;

  std::int64_t samples = 1;
  std::int64_t sample_stride = 0;
  std::int64_t frames = 1;
  std::int64_t frame_stride = 0;
  std::int64_t bin_stride = 0;

  Axes loops{};  ///< With the signal as input, or for the inverse as output.

  bool operator==(const StftProblem&) const = default;
};

inline std::int64_t bin_count(const StftProblem& problem) {
  return is_complex(problem.signal_type) ? problem.length : problem.length / 2 + 1;
}

inline DType spectrum_type(const StftProblem& problem) {
  return problem.spectrum == Spectrum::complex ? complex_of(problem.signal_type)
                                               : real_of(problem.signal_type);
}

/// How many samples the last frame reaches past the signal's end. Negative if it stops short.
inline std::int64_t reach_past_end(const StftProblem& problem) {
  return (problem.frames - 1) * problem.hop + problem.window.length() - problem.padding - problem.samples;
}

inline bool overhangs(const StftProblem& problem) {
  return problem.padding > 0 || reach_past_end(problem) > 0;
}

inline StftProblem canonical(StftProblem problem) {
  problem.reflects = problem.reflects && overhangs(problem);
  problem.loops = canonical_loops(std::move(problem.loops));
  if (problem.samples == 1) problem.sample_stride = 0;
  if (problem.frames == 1) problem.frame_stride = 0;
  if (bin_count(problem) == 1) problem.bin_stride = 0;
  problem.conjugate_input = problem.conjugate_input && (problem.inverse || is_complex(problem.signal_type));
  return problem;
}

}  // namespace tilefly
