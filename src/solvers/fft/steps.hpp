// The kernels of kernels/steps, as steps of a Sequence. For staged data the CPU does their work.
#pragma once

#include <array>
#include <complex>
#include <cstdint>
#include <functional>

#include "kernels/steps/arguments.cuh"
#include "problem/fft_problem.hpp"
#include "solvers/fft/sequence.hpp"

namespace tilefly {

using Weight = std::complex<long double>;
inline constexpr std::int64_t nowhere = kernels::steps::nowhere;

/// One value of a line: `weight` times the value at `source` in the line that is read. A real line keeps the
/// real part.
struct Term {
  std::int64_t source = nowhere;
  Weight weight = 1;
};

using Terms = std::function<Term(std::int64_t index)>;

/// A map from one line to another, in which each value comes from at most one.
struct LineMap {
  std::function<Terms()> make_terms;  ///< Called only if the plan is built, so it may be costly.
  bool conjugate = false;             ///< What is read.
  std::array<std::int64_t, 2> real_sources{nowhere, nowhere};  ///< Where the imaginary part is ignored.
};

/// A transform along one axis by way of complex lines of `length` values in the buffer. The maps need not
/// know of the problem's strides, origins, conjugations or scale.
class BufferedLines {
 public:
  BufferedLines(const FftProblem& problem, std::int64_t length, Target target);

  [[nodiscard]] std::size_t bytes() const;

  [[nodiscard]] SequenceStep load(LineMap map) const;
  [[nodiscard]] SequenceStep transform() const;
  /// Each value's source must be its own index.
  [[nodiscard]] SequenceStep multiply(const LineMap& map) const;
  [[nodiscard]] SequenceStep store(LineMap map) const;

 private:
  [[nodiscard]] SequenceStep gather(const LineMap& map, Endpoint from, Endpoint to) const;

  FftProblem problem_;
  FftProblem buffered_;  ///< The transform in the buffer, with a loop for each of the problem's.
  Target target_;
};

/// Makes dense half spectra in the buffer Hermitian, without changing what NumPy would make of them. The
/// problem is complex to real, along at most three axes.
SequenceStep symmetrize_step(const FftProblem& problem, const gpu::Device& device);

}  // namespace tilefly
