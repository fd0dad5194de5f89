// What the host tells the steps that go before and after another transform. Sizes come at run time, so the
// built-in instances serve every problem.
#pragma once

#include "kernels/common/complex.cuh"

namespace tilefly::kernels::steps {

constexpr int threads = 256;

/// An array's rank, less the axis of its lines, and one more for solvers that split an axis in two.
constexpr int max_loops = 8;

/// The source of a value that is 0.
constexpr Int64 nowhere = -1;

/// One value of a line: `weight` times the value at `source` in the line that is read.
template <class Real>
struct alignas(2 * sizeof(Real)) Term {
  Complex<Real> weight;
  Int64 source;
};

struct LineLoop {
  Int64 length;
  Int64 in_stride;
  Int64 out_stride;
};

struct GatherArguments {
  const void* in;
  void* out;
  const void* terms;  ///< One for each index of `along`.
  LineLoop along;
  LineLoop loops[max_loops];  ///< The fastest first.
  int loop_count;
  Int64 lines;
  bool across_lines;      ///< Neighbouring threads take neighbouring lines, not neighbouring values.
  bool conjugate;         ///< What is read.
  Int64 real_sources[2];  ///< Where the imaginary part is ignored, whatever it holds; or nowhere.
};

/// Dense half spectra of shape [count][rows][columns][length / 2 + 1].
struct SymmetrizeArguments {
  void* spectra;
  Int64 count;
  Int64 rows;
  Int64 columns;
  Int64 length;
};

}  // namespace tilefly::kernels::steps
