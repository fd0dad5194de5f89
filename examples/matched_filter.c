/* Finds a chirp in noise that is four times as strong, by correlating a recording with it.
 *   cc matched_filter.c $(pkg-config --cflags --libs tilefly) -lm */
#include <math.h>
#include <stdio.h>
#include <tilefly/tilefly.h>

enum { SAMPLES = 20000, TAPS = 2048, LAGS = SAMPLES - TAPS + 1, DELAY = 12345 };

/* Uniform between -1 and 1, and the same everywhere. */
static float noise(uint32_t* seed) {
  *seed = *seed * 1664525U + 1013904223U;
  return (float)(ldexp(*seed, -31) - 1);
}

int main(void) {
  static float chirp[TAPS];
  static float recording[SAMPLES];
  static float scores[LAGS];
  uint32_t seed = 1;
  for (int i = 0; i < SAMPLES; ++i) recording[i] = 5 * noise(&seed);
  for (int i = 0; i < TAPS; ++i) {
    chirp[i] = (float)sin(acos(-1) * i * i / (2 * TAPS)); /* From 0 up to half the sample rate. */
    recording[DELAY + i] += chirp[i];
  }

  const tilefly_array signal = tilefly_vector(recording, TILEFLY_F32, SAMPLES);
  const tilefly_array filter = tilefly_vector(chirp, TILEFLY_F32, TAPS);
  const tilefly_array out = tilefly_vector(scores, TILEFLY_F32, SAMPLES - TAPS + 1);
  if (tilefly_correlate(&signal, &filter, &out, TILEFLY_LAST_AXIS, TILEFLY_MODE_VALID, NULL) != TILEFLY_OK) {
    fprintf(stderr, "%s\n", tilefly_last_error());
    return 1;
  }

  int peak = 0;
  for (int lag = 1; lag < LAGS; ++lag) {
    if (scores[lag] > scores[peak]) peak = lag;
  }
  printf("The chirp starts at sample %d.\n", peak);
  if (peak != DELAY) fprintf(stderr, "But it was put at %d.\n", DELAY);
  return peak != DELAY;
}
