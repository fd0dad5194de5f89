// A Fourier, cosine, sine or Hartley transform, without addresses.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "base/dtype.hpp"
#include "problem/axis.hpp"
#include "problem/operand.hpp"

namespace tilefly {

enum class FftKind : std::uint8_t {
  complex,
  real_to_complex,  ///< The output holds indices 0 to n/2 of the last axis.
  complex_to_real,  ///< The input does. As in NumPy, the other axes are transformed first, and then the
                    ///< imaginary parts at index 0 and (for even n) n/2 are ignored.
  real_to_real,
};

/// What a real-to-real transform does along one axis. Each is FFTW's unscaled definition, which for the
/// cosine and sine kinds is also SciPy's. The values are those of the public TILEFLY_KIND_* constants.
enum class RealKind : std::uint8_t {
  dct1 = 1,
  dct2,
  dct3,
  dct4,
  dst1,
  dst2,
  dst3,
  dst4,
  hartley,
  to_halfcomplex,
  from_halfcomplex,
};

/// out = scale * [conj] F([conj] in), where F always has the sign -1. An inverse transform is the forward
/// one between two conjugations, so no solver needs a direction. No length is 0.
struct FftProblem {
  FftKind kind = FftKind::complex;
  DType precision = DType::f32;  ///< f32 or f64.

  /// The transformed axes, with the full length n even where one array holds n/2 + 1. The halved axis is
  /// last, and has no origin on its complex side. A real-to-real transform has no origins.
  Axes axes{};
  Axes loops{};
  std::vector<RealKind> real_kinds{};  ///< One for each of `axes` if real to real, else empty.

  double scale = 1;
  bool conjugate_input = false;   ///< Never for a real input.
  bool conjugate_output = false;  ///< Never for a real output.

  /// Real to real only: SciPy's `orthogonalize`, which weights the end points of dct1 to dct3, dst2 and dst3
  /// by sqrt(2) or its inverse. The common factor is in `scale`.
  bool orthogonalize = false;

  /// Input and output start at the same address, in any two layouts.
  bool in_place = false;

  /// Complex to real only: the input is a temporary that may be overwritten, and is Hermitian.
  bool hermitian_scratch_input = false;

  std::array<Operand, 2> operands{};  ///< The input's and the output's. In place, both are plain.

  bool operator==(const FftProblem&) const = default;
};

/// Equal work made to look equal: canonical loops, and transformed axes by falling |out_stride| with the
/// halved one last. Unit axes are dropped, and their factor goes into the scale. The halved axis stays at any
/// length, so only a complex or real-to-real problem can end with no axes: that is a scaled copy.
FftProblem canonical(FftProblem problem);

DType input_type(const FftProblem& problem);
DType output_type(const FftProblem& problem);

/// How many indices the array holds along `problem.axes[axis]`: n, or n/2 + 1.
std::int64_t input_length(const FftProblem& problem, std::size_t axis);
std::int64_t output_length(const FftProblem& problem, std::size_t axis);

/// Elements read and written, with repeats.
std::int64_t input_count(const FftProblem& problem);
std::int64_t output_count(const FftProblem& problem);

/// The transform along the axes from `begin` to `end` alone. The others become loops, without their origins.
FftProblem along_axes(const FftProblem& problem, std::size_t begin, std::size_t end);

/// Whether the last axis is halved.
inline bool halves(const FftProblem& problem) {
  return problem.kind == FftKind::real_to_complex || problem.kind == FftKind::complex_to_real;
}

/// What the unscaled transform and its inverse multiply by.
double period_of(const FftProblem& problem);

/// The period of the sequence that `kind` extends n values to: a transform and its inverse multiply by it.
std::int64_t period_of(RealKind kind, std::int64_t length);

/// The kind that undoes `kind`, up to the period.
RealKind inverse_of(RealKind kind);

}  // namespace tilefly
