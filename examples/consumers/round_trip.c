/* From C: a real signal's spectrum starts with its sum, and transforms back to the signal. */
#include <math.h>
#include <stdio.h>
#include <tilefly/tilefly.h>

enum { SAMPLES = 97, BINS = SAMPLES / 2 + 1 };

int main(void) {
  double signal[SAMPLES];
  double spectrum[BINS][2];
  double again[SAMPLES];
  for (int i = 0; i < SAMPLES; ++i) signal[i] = i;

  const tilefly_array in = tilefly_vector(signal, TILEFLY_F64, SAMPLES);
  const tilefly_array bins = tilefly_vector(spectrum, TILEFLY_C128, BINS);
  const tilefly_array out = tilefly_vector(again, TILEFLY_F64, SAMPLES);
  if (tilefly_fft(&in, &bins, TILEFLY_LAST_AXIS, TILEFLY_NORM_BACKWARD, NULL) != TILEFLY_OK ||
      tilefly_ifft(&bins, &out, TILEFLY_LAST_AXIS, TILEFLY_NORM_BACKWARD, NULL) != TILEFLY_OK) {
    fprintf(stderr, "%s\n", tilefly_last_error());
    return 1;
  }

  double error = fabs(spectrum[0][0] - SAMPLES * (SAMPLES - 1) / 2.0);
  for (int i = 0; i < SAMPLES; ++i) error += fabs(again[i] - signal[i]);
  printf("The errors add up to %.1e.\n", error);
  return error < 1e-9 ? 0 : 1;
}
