/* Finds the pitch of a tone, with one call on ordinary memory.
 *   cc spectrum.c $(pkg-config --cflags --libs tilefly) -lm */
#include <math.h>
#include <stdio.h>
#include <tilefly/tilefly.h>

enum { SAMPLES = 1000, BINS = SAMPLES / 2 + 1 };

int main(void) {
  const double sample_rate = 8000;
  const double pitch = 440;
  float signal[SAMPLES];
  for (int i = 0; i < SAMPLES; ++i) signal[i] = (float)sin(2 * acos(-1) * pitch * i / sample_rate);

  float spectrum[BINS][2];
  const tilefly_array in = tilefly_vector(signal, TILEFLY_F32, SAMPLES);
  const tilefly_array out = tilefly_vector(spectrum, TILEFLY_C64, BINS);
  if (tilefly_fft(&in, &out, TILEFLY_LAST_AXIS, TILEFLY_NORM_BACKWARD, NULL) != TILEFLY_OK) {
    fprintf(stderr, "%s\n", tilefly_last_error());
    return 1;
  }

  int peak = 0;
  for (int bin = 1; bin < BINS; ++bin) {
    if (hypotf(spectrum[bin][0], spectrum[bin][1]) > hypotf(spectrum[peak][0], spectrum[peak][1])) peak = bin;
  }
  printf("The tone is at %g Hz.\n", peak * sample_rate / SAMPLES);
  return 0;
}
