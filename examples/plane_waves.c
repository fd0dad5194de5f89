/* Takes a box of plane-wave coefficients to a grid of twice its side, and back.
 *   cc plane_waves.c $(pkg-config --cflags --libs tilefly) */
#include <stdio.h>
#include <tilefly/tilefly.h>

enum { BOX = 12, GRID = 24 };

static double coefficients[BOX][BOX][BOX][2];
static double wave[GRID][GRID][GRID][2];

int main(void) {
  /* The frequencies (0, 0, 1) and (0, 0, -1) make a cosine. */
  coefficients[0][0][1][0] = coefficients[0][0][BOX - 1][0] = 0.5;

  const int64_t box_shape[] = {BOX, BOX, BOX};
  const int64_t lengths[] = {GRID, GRID, GRID};
  tilefly_array box = tilefly_dense(coefficients, TILEFLY_C128, 3, box_shape);
  box.flags = TILEFLY_AROUND_ZERO;
  const tilefly_array grid = tilefly_dense(wave, TILEFLY_C128, 3, lengths);
  if (tilefly_ifft_sized(&box, &grid, lengths, TILEFLY_NORM_FORWARD, NULL) != TILEFLY_OK ||
      tilefly_fft_sized(&grid, &box, lengths, TILEFLY_NORM_FORWARD, NULL) != TILEFLY_OK) {
    fprintf(stderr, "%s\n", tilefly_last_error());
    return 1;
  }

  printf("At a third of its period the wave is %.3f, and frequency -1 comes back as %.3f.\n",
         wave[0][0][GRID / 3][0], coefficients[0][0][BOX - 1][0]);
  return 0;
}
