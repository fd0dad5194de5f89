#include "kernels/fft/built_in_shapes.cuh"
#include "kernels/fft/fft.cuh"

namespace tilefly::kernels {

#define TILEFLY_PASS(Real, lines, threads, blocks, first, second, third)                                   \
  TILEFLY_KERNEL(fft_##Real##_##first##_##second##_##third, FftArguments<Real>, threads, blocks) {         \
    fft<Real, built_in_shape({sizeof(Complex<Real>), lines, threads, {first, second, third}})>(arguments); \
  }

TILEFLY_BUILT_IN_PASSES(TILEFLY_PASS)

}  // namespace tilefly::kernels
