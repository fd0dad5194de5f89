/* A program written for FFTW, with C99's complex type. */
#include <complex.h>
#include <fftw3.h>

int main(void) {
  fftw_complex values[4] = {0, 1, 0, 0};
  fftw_plan plan = fftw_plan_dft_1d(4, values, values, FFTW_FORWARD, FFTW_ESTIMATE);
  fftw_execute(plan);
  fftw_destroy_plan(plan);
  return puts(fftw_version) > 0 && values[1] == -I && values[2] == -1 ? 0 : 1;
}
