/* A call of cuFFT and one of cuBLAS, as calls of Tilefly. The arrays may be in host or in device memory. */
#include <stdio.h>
#include <tilefly/tilefly.h>

enum { BATCH = 2, ROWS = 4, COLUMNS = 6, M = 2, N = 1, K = 3, LDA = 4, LDB = 3, LDC = 2 };

static tilefly_status transform(const float* images, float* spectra) {
  /* cufftPlanMany(&plan, 2, n, NULL, 0, 0, NULL, 0, 0, CUFFT_R2C, BATCH), and cufftExecR2C. */
  const int64_t real_shape[] = {BATCH, ROWS, COLUMNS};
  const int64_t half_shape[] = {BATCH, ROWS, COLUMNS / 2 + 1};
  const tilefly_array in = tilefly_dense(images, TILEFLY_F32, 3, real_shape);
  const tilefly_array out = tilefly_dense(spectra, TILEFLY_C64, 3, half_shape);
  return tilefly_fft(&in, &out, TILEFLY_AXIS(1) | TILEFLY_AXIS(2), TILEFLY_NORM_NONE, NULL);
}

static tilefly_array column_major(const float* data, int64_t rows, int64_t columns, int64_t leading) {
  tilefly_array matrix = tilefly_matrix(data, TILEFLY_F32, rows, columns);
  matrix.stride[0] = 1;
  matrix.stride[1] = leading;
  return matrix;
}

static tilefly_status multiply(float alpha, const float* a, const float* b, float beta, float* c) {
  /* cublasSgemm(handle, CUBLAS_OP_T, CUBLAS_OP_N, M, N, K, &alpha, a, LDA, b, LDB, &beta, c, LDC); */
  const tilefly_array left = tilefly_transpose(column_major(a, K, M, LDA));
  const tilefly_array right = column_major(b, K, N, LDB);
  const tilefly_array result = column_major(c, M, N, LDC);
  const tilefly_array alpha_array = tilefly_scalar(&alpha, TILEFLY_F32);
  const tilefly_array beta_array = tilefly_scalar(&beta, TILEFLY_F32);
  return tilefly_gemm(&alpha_array, &left, &right, &beta_array, &result, NULL);
}

int main(void) {
  const float images[BATCH * ROWS * COLUMNS] = {1, 2, 3};
  float spectra[BATCH * ROWS * (COLUMNS / 2 + 1) * 2];
  const float a[LDA * M] = {1, 2, 3, 0, 4, 5, 6, 0};
  const float b[LDB * N] = {1, 1, 1};
  float c[LDC * N] = {100, 200};
  if (transform(images, spectra) != TILEFLY_OK || multiply(2, a, b, 1, c) != TILEFLY_OK) {
    fprintf(stderr, "%s\n", tilefly_last_error());
    return 1;
  }
  printf("the first image sums to %g, and c is %g %g\n", spectra[0], c[0], c[1]);
  return 0;
}
