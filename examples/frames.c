/* The spectra of a batch of real frames, each of which is constant. */
#include <stdio.h>
#include <tilefly/tilefly.h>

static float frames[1000][400];
static float spectra[1000][201][2];

int main(void) {
  for (int frame = 0; frame < 1000; ++frame) {
    for (int sample = 0; sample < 400; ++sample) frames[frame][sample] = (float)frame;
  }

  /* The spectra of 1000 frames of 400 samples, in host or device memory. */
  tilefly_array in = tilefly_matrix(frames, TILEFLY_F32, 1000, 400);
  tilefly_array out = tilefly_matrix(spectra, TILEFLY_C64, 1000, 201);
  tilefly_status status = tilefly_fft(&in, &out, TILEFLY_LAST_AXIS, TILEFLY_NORM_BACKWARD, NULL);
  if (status != TILEFLY_OK) {
    fprintf(stderr, "%s\n", tilefly_last_error());
    return 1;
  }
  printf("The last frame sums to %.0f.\n", (double)spectra[999][0][0]);
  return 0;
}
