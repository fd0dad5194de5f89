/* A BLAS that says when it is called, and has dgemm only for 1 x 1 matrices. Like the reference's, its CBLAS
 * calls the Fortran name. */
#include <stdio.h>

void daxpy_(void) { puts("toy daxpy_"); }

void dgemm_(const char* a_operation, const char* b_operation, const int* m, const int* n, const int* k,
            const double* alpha, const double* a, const int* lda, const double* b, const int* ldb,
            const double* beta, double* c, const int* ldc) {
  printf("toy dgemm_ %c%c %dx%dx%d %d %d %d\n", *a_operation, *b_operation, *m, *n, *k, *lda, *ldb, *ldc);
  *c = *alpha * *a * *b + *beta * *c;
}

void cblas_dgemm(int layout, int a_operation, int b_operation, int m, int n, int k, double alpha,
                 const double* a, int lda, const double* b, int ldb, double beta, double* c, int ldc) {
  printf("toy cblas_dgemm %d %d %d\n", layout, a_operation, b_operation);
  dgemm_("N", "N", &m, &n, &k, &alpha, a, &lda, b, &ldb, &beta, c, &ldc);
}
