/* Sums the rows of matrices that lie at addresses of their own, in one product. */
#include <stdio.h>
#include <tilefly/tilefly.h>

enum { COUNT = 2, ROWS = 2, COLUMNS = 3 };

int main(void) {
  const double first[ROWS][COLUMNS] = {{1, 2, 3}, {4, 5, 6}};
  const double second[ROWS][COLUMNS] = {{1, 0, 0}, {0, 2, 0}};
  const double ones[COLUMNS] = {1, 1, 1};
  double sums[COUNT][ROWS];

  const double* blocks[COUNT] = {first[0], second[0]};
  const int64_t shape[] = {COUNT, ROWS, COLUMNS};
  tilefly_array a = tilefly_dense(blocks, TILEFLY_F64, 3, shape);
  a.stride[0] = 1;
  a.flags = TILEFLY_POINTER_TABLE;

  const tilefly_array b = tilefly_vector(ones, TILEFLY_F64, COLUMNS);
  const tilefly_array c = tilefly_matrix(sums, TILEFLY_F64, COUNT, ROWS);
  if (tilefly_matmul(&a, &b, &c, NULL) != TILEFLY_OK) {
    fprintf(stderr, "%s\n", tilefly_last_error());
    return 1;
  }
  printf("The rows sum to %g, %g, %g and %g.\n", sums[0][0], sums[0][1], sums[1][0], sums[1][1]);
  return 0;
}
