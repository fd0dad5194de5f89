// The two ways to vectorise: across a bundle of lines, one in each SIMD lane, or along a single line.
// Algorithms are written once, over this class, for both.
#pragma once

#include <algorithm>

#include "base/checked.hpp"
#include "solvers/fft/cpu/kernels.hpp"
#include "solvers/fft/cpu/node.hpp"

namespace tilefly::cpu_fft {

/// The same lines from `index` on. They have no origin.
inline Lines from_index(Lines lines, std::int64_t index) {
  lines.data += index * lines.step;
  return lines;
}

inline Lines conjugated(Lines lines) {
  lines.conjugate = !lines.conjugate;
  return lines;
}

/// The first `count` columns of a single line that is seen as rows of `row_length` values.
inline Lines as_columns(Lines line, std::int64_t row_length, int count) {
  line.lane_step = line.step;
  line.step *= row_length;
  line.lanes = count;
  line.packed = false;
  return line;
}

class Width {
 public:
  static Width bundle(const Kernels& kernels) { return {kernels, kernels.bundle}; }
  static Width single(const Kernels& kernels) { return {kernels, kernels.single}; }

  [[nodiscard]] const Kernels& kernels() const { return *kernels_; }
  [[nodiscard]] const LineKernels& steps() const { return *steps_; }
  [[nodiscard]] int lanes() const { return steps_->lanes; }
  [[nodiscard]] bool is_single() const { return lanes() == 1; }

  /// From a value to the next in a buffer.
  [[nodiscard]] std::int64_t step(int parts = 2) const {
    return std::int64_t{parts} * lanes() * steps_->real_bytes;
  }

  [[nodiscard]] std::int64_t buffer_bytes(std::int64_t count, int parts = 2) const {
    return padded(checked_multiply(count, step(parts)));
  }

  [[nodiscard]] Lines buffer(std::byte* data, int parts = 2) const {
    return {.data = data,
            .step = step(parts),
            .lane_step = 0,
            .ahead = 0,
            .origin = 0,
            .scale = 1,
            .lanes = lanes(),
            .parts = parts,
            .conjugate = false,
            .packed = true};
  }

  /// Whether the lines lie as they would in a buffer.
  [[nodiscard]] bool is_gapless(const Lines& lines) const {
    return (lines.packed || is_single()) && lines.step == step(lines.parts) && lines.origin == 0;
  }

  /// Whether they can stand in for a buffer in every way.
  [[nodiscard]] bool is_plain(const Lines& lines) const {
    return is_gapless(lines) && lines.scale == 1 && !lines.conjugate;
  }

  /// Copies whole lines of `length` values. At most one side has an origin.
  void copy(const Lines& in, const Lines& out, std::int64_t length, int threads) const {
    if (threads == 1 && in.origin == out.origin) {
      steps_->copy(in, out, length);
      return;
    }
    const std::int64_t wrap = length - in.origin - out.origin;
    copy_range(from_index(in, in.origin), from_index(out, out.origin), wrap, threads);
    if (wrap == length) return;
    copy_range(from_index(in, in.origin == 0 ? wrap : 0), from_index(out, out.origin == 0 ? wrap : 0),
               length - wrap, threads);
  }

  /// `in` itself if it is gapless, or else a copy in `spare`.
  [[nodiscard]] Lines gapless(const Lines& in, const Lines& spare, std::int64_t length, int threads) const {
    if (is_gapless(in)) return in;
    copy(in, spare, length, threads);
    return spare;
  }

  void multiply(const Lines& in, const Lines& out, const std::byte* factors, std::int64_t count,
                int threads) const {
    share(count, threads,
          [&](std::int64_t begin, std::int64_t end) { steps_->multiply(in, out, factors, begin, end); });
  }

  /// Calls `body(begin, end)` on ranges that cover 0 to `count`. They are cut between whole vectors, since
  /// scalar code for the remainder may round differently.
  template <class Body>
  static void share(std::int64_t count, int threads, const Body& body) {
    constexpr std::int64_t grain = 1 << 14;  // Enough to be worth a thread.
    parallel_for(threads, divide_up(count, grain), [&](std::int64_t begin, std::int64_t end, int /*worker*/) {
      body(begin * grain, std::min(end * grain, count));
    });
  }

  /// One light pass over `count` complex values that works on whole vectors.
  [[nodiscard]] double vector_cycles(std::int64_t count) const;
  /// One that takes an index at a time, even along a single line.
  [[nodiscard]] double indexed_cycles(std::int64_t count) const;

 private:
  Width(const Kernels& kernels, const LineKernels& steps) : kernels_(&kernels), steps_(&steps) {}

  void copy_range(const Lines& in, const Lines& out, std::int64_t count, int threads) const {
    share(count, threads, [&](std::int64_t begin, std::int64_t end) {
      steps_->copy(from_index(in, begin), from_index(out, begin), end - begin);
    });
  }

  const Kernels* kernels_;
  const LineKernels* steps_;
};

/// A light pass stores two vectors for each value, one a cycle, and has a little arithmetic.
inline constexpr double light_pass_cycles = 3;
/// Setting up a kernel's call, and filling the pipeline.
inline constexpr double call_cycles = 20;

inline double Width::vector_cycles(std::int64_t count) const {
  const double vectors = static_cast<double>(count) * lanes() / kernels_->bundle.lanes;
  return call_cycles + light_pass_cycles * vectors + cache_cycles(count * step(), count * step());
}

inline double Width::indexed_cycles(std::int64_t count) const {
  return call_cycles + light_pass_cycles * static_cast<double>(count) +
         cache_cycles(count * step(), 2 * count * step());
}

}  // namespace tilefly::cpu_fft
