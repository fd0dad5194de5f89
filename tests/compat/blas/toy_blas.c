/* A BLAS that says when it is called, and has dgemm only for 1 x 1 matrices. Like the reference's, its CBLAS
 * calls the Fortran name, and a negative size goes to xerbla_. Its integers have BITS bits. With NO_LEVEL_1
 * nothing shows that. It may claim to have THREADS, and take MILLISECONDS for a product. */
#include <poll.h>
#include <stdio.h>

#include "toy_blas.h"

#ifndef NO_LEVEL_1
double dasum_(const Integer* n, const double* x, const Integer* stride) { return *n == *stride ? *x : 0; }
#endif

#ifdef THREADS
int openblas_get_num_threads(void) { return THREADS; }
#endif

void xerbla_(const char* routine, const Integer* position, size_t length) {
  printf("toy xerbla_ %.*s %ld\n", (int)length, routine, (long)*position);
}

void dgemm_(const char* a_operation, const char* b_operation, const Integer* m, const Integer* n,
            const Integer* k, const double* alpha, const double* a, const Integer* lda, const double* b,
            const Integer* ldb, const double* beta, double* c, const Integer* ldc, size_t a_length,
            size_t b_length) {
  const Integer position_of_m = 3;
  if (*m < 0) {
    xerbla_("DGEMM", &position_of_m, 5);
    return;
  }
  printf("toy%d dgemm_ %.*s%.*s %ldx%ldx%ld %ld %ld %ld\n", BITS, (int)a_length, a_operation, (int)b_length,
         b_operation, (long)*m, (long)*n, (long)*k, (long)*lda, (long)*ldb, (long)*ldc);
#ifdef MILLISECONDS
  poll(NULL, 0, MILLISECONDS);
#endif
  *c = *alpha * *a * *b + *beta * *c;
}

#ifndef NO_LEVEL_1
double cblas_dasum(Integer n, const double* x, Integer stride) { return dasum_(&n, x, &stride); }
#endif

void cblas_dgemm(int layout, int a_operation, int b_operation, Integer m, Integer n, Integer k, double alpha,
                 const double* a, Integer lda, const double* b, Integer ldb, double beta, double* c,
                 Integer ldc) {
  printf("toy%d cblas_dgemm %d %d %d\n", BITS, layout, a_operation, b_operation);
  dgemm_("N", "N", &m, &n, &k, &alpha, a, &lda, b, &ldb, &beta, c, &ldc, 1, 1);
}
