// The Fortran interface. Each macro defines one routine, with the arguments that exports.hpp declares.
#include "compat/blas/exports.hpp"
#include "compat/blas/serve.hpp"

#define DEFINE_GEMM(name, Value)                                                                        \
  void name(const char* a_operation, const char* b_operation, const int* m, const int* n, const int* k, \
            const void* alpha, const void* a, const int* lda, const void* b, const int* ldb,            \
            const void* beta, void* c, const int* ldc) {                                                \
    serve(#name, Product<Value>{upper_case(*a_operation), upper_case(*b_operation), *m, *n, *k,         \
                                value_at<Value>(alpha), input<Value>(a, *lda), input<Value>(b, *ldb),   \
                                value_at<Value>(beta), output<Value>(c, *ldc)});                        \
  }

#define DEFINE_SYMM(name, family, Value)                                                                \
  void name(const char* side, const char* triangle, const int* m, const int* n, const void* alpha,      \
            const void* a, const int* lda, const void* b, const int* ldb, const void* beta, void* c,    \
            const int* ldc) {                                                                           \
    serve(#name,                                                                                        \
          SymmetricProduct<Value>{family, upper_case(*side), upper_case(*triangle), *m, *n,             \
                                  value_at<Value>(alpha), input<Value>(a, *lda), input<Value>(b, *ldb), \
                                  value_at<Value>(beta), output<Value>(c, *ldc)});                      \
  }

#define DEFINE_SYRK(name, family, Value, Scalar)                                                          \
  void name(const char* triangle, const char* operation, const int* n, const int* k, const void* alpha,   \
            const void* a, const int* lda, const void* beta, void* c, const int* ldc) {                   \
    serve(#name, RankUpdate<Value>{family, upper_case(*triangle), upper_case(*operation), *n, *k,         \
                                   value_at<Scalar>(alpha), input<Value>(a, *lda), input<Value>(a, *lda), \
                                   value_at<Scalar>(beta), output<Value>(c, *ldc)});                      \
  }

#define DEFINE_SYR2K(name, family, Value, Beta)                                                          \
  void name(const char* triangle, const char* operation, const int* n, const int* k, const void* alpha,  \
            const void* a, const int* lda, const void* b, const int* ldb, const void* beta, void* c,     \
            const int* ldc) {                                                                            \
    serve(#name, RankUpdate<Value>{family, upper_case(*triangle), upper_case(*operation), *n, *k,        \
                                   value_at<Value>(alpha), input<Value>(a, *lda), input<Value>(b, *ldb), \
                                   value_at<Beta>(beta), output<Value>(c, *ldc)});                       \
  }

#define DEFINE_TRMM(name, family, Value)                                                                     \
  void name(const char* side, const char* triangle, const char* operation, const char* diagonal,             \
            const int* m, const int* n, const void* alpha, const void* a, const int* lda, void* b,           \
            const int* ldb) {                                                                                \
    serve(#name, Triangular<Value>{family, upper_case(*side), upper_case(*triangle), upper_case(*operation), \
                                   upper_case(*diagonal), *m, *n, value_at<Value>(alpha),                    \
                                   input<Value>(a, *lda), output<Value>(b, *ldb)});                          \
  }

namespace tilefly::blas {
extern "C" {

DEFINE_GEMM(sgemm_, float)
DEFINE_GEMM(dgemm_, double)
DEFINE_GEMM(cgemm_, ComplexFloat)
DEFINE_GEMM(zgemm_, ComplexDouble)

DEFINE_SYMM(ssymm_, Family::symm, float)
DEFINE_SYMM(dsymm_, Family::symm, double)
DEFINE_SYMM(csymm_, Family::symm, ComplexFloat)
DEFINE_SYMM(zsymm_, Family::symm, ComplexDouble)
DEFINE_SYMM(chemm_, Family::hemm, ComplexFloat)
DEFINE_SYMM(zhemm_, Family::hemm, ComplexDouble)

DEFINE_SYRK(ssyrk_, Family::syrk, float, float)
DEFINE_SYRK(dsyrk_, Family::syrk, double, double)
DEFINE_SYRK(csyrk_, Family::syrk, ComplexFloat, ComplexFloat)
DEFINE_SYRK(zsyrk_, Family::syrk, ComplexDouble, ComplexDouble)
DEFINE_SYRK(cherk_, Family::herk, ComplexFloat, float)
DEFINE_SYRK(zherk_, Family::herk, ComplexDouble, double)

DEFINE_SYR2K(ssyr2k_, Family::syr2k, float, float)
DEFINE_SYR2K(dsyr2k_, Family::syr2k, double, double)
DEFINE_SYR2K(csyr2k_, Family::syr2k, ComplexFloat, ComplexFloat)
DEFINE_SYR2K(zsyr2k_, Family::syr2k, ComplexDouble, ComplexDouble)
DEFINE_SYR2K(cher2k_, Family::her2k, ComplexFloat, float)
DEFINE_SYR2K(zher2k_, Family::her2k, ComplexDouble, double)

DEFINE_TRMM(strmm_, Family::trmm, float)
DEFINE_TRMM(dtrmm_, Family::trmm, double)
DEFINE_TRMM(ctrmm_, Family::trmm, ComplexFloat)
DEFINE_TRMM(ztrmm_, Family::trmm, ComplexDouble)
DEFINE_TRMM(strsm_, Family::trsm, float)
DEFINE_TRMM(dtrsm_, Family::trsm, double)
DEFINE_TRMM(ctrsm_, Family::trsm, ComplexFloat)
DEFINE_TRMM(ztrsm_, Family::trsm, ComplexDouble)
}
}  // namespace tilefly::blas
