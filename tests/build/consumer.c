/* A C99 user of the installed library. Its exit status says whether a transform came out right. */
#include <stdio.h>
#include <tilefly/tilefly.h>

int main(void) {
  const double signal[4] = {1, 0, 3, 0};
  double spectrum[4] = {0};
  const tilefly_array in = tilefly_vector(signal, TILEFLY_C128, 2);
  const tilefly_array out = tilefly_vector(spectrum, TILEFLY_C128, 2);
  if (tilefly_fft(&in, &out, TILEFLY_LAST_AXIS, TILEFLY_NORM_BACKWARD, NULL) != TILEFLY_OK) {
    puts(tilefly_last_error());
    return 1;
  }
  return spectrum[0] == 4 && spectrum[2] == -2 ? 0 : 1;
}
