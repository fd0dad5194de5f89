// One-dimensional transforms of a single line or of a bundle (a line in each SIMD lane), and the algorithms
// that make them.
#pragma once

#include <memory>
#include <vector>

#include "problem/fft_problem.hpp"
#include "solvers/fft/cpu/node.hpp"
#include "solvers/fft/cpu/table.hpp"
#include "solvers/fft/cpu/width.hpp"

namespace tilefly::cpu_fft {

class Transform : public Node {
 public:
  /// The forward transform. It reads all of `in` before it writes to `out`, so the two may overlap. A packed
  /// side has no scale and is not conjugated.
  virtual void run(const Lines& in, const Lines& out, Resources resources) const = 0;
};

using TransformPointer = std::unique_ptr<Transform>;

/// The cheapest of the complex algorithms below.
TransformPointer choose_complex(Width width, std::int64_t length);

/// All that suit the length, at least one.
std::vector<TransformPointer> complex_algorithms(Width width, std::int64_t length);

/// For bundles: a pass for each radix. The last factor, if it is above 1, is left to a child transform.
TransformPointer make_mixed_radix(const Kernels& kernels, const std::vector<int>& radices,
                                  std::int64_t last_factor);

/// The cheapest radices for a length with no prime factor above largest_looped_radix, in the order of use.
std::vector<int> choose_radices(const Kernels& kernels, std::int64_t length);

/// For each vector of a pass, twiddles included.
double pass_cycles(int radix);

/// For a prime length above 2.
TransformPointer make_rader(Width width, std::int64_t length);

/// For any length, through a convolution of at least 2 length - 1 values.
TransformPointer make_bluestein(Width width, std::int64_t length, std::int64_t padded_length);

/// For a single line of radix * columns values. The radix has a split kernel, and the columns fill a vector.
TransformPointer make_split(const Kernels& kernels, int radix, std::int64_t columns);

/// For a single line, by Stockham's algorithm. Null if that does not suit the length.
TransformPointer make_dense_line(const Kernels& kernels, std::int64_t length, FftKind kind);

/// For a single line of rows * columns values.
TransformPointer make_four_step(const Kernels& kernels, std::int64_t rows, std::int64_t columns);

/// Any kind but real to real. Where one side is real, the other has length / 2 + 1 values.
TransformPointer make_fourier(Width width, std::int64_t length, FftKind kind);

/// What LineKernels::untangle needs for an even number of reals.
Table untangling_factors(const Kernels& kernels, std::int64_t length, bool to_complex);

TransformPointer make_real_to_real(Width width, std::int64_t length, RealKind kind, bool orthogonalize);

}  // namespace tilefly::cpu_fft
