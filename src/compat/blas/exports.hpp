// All that libtilefly-blas exports, in the usual Spelling. Integers have the width of the caller's BLAS. This
// header is not installed: programs keep the declarations of their own BLAS.
#pragma once

#include <cstddef>

#include "compat/blas/integers.hpp"

namespace tilefly::blas {

/// Fortran passes the length of each flag after the other arguments, and callers in C often leave them out.
/// They are only ever passed on: a flag's first letter is all that counts here.
using Length = std::size_t;

using FortranGemm = void(const char* a_operation, const char* b_operation, const void* m, const void* n,
                         const void* k, const void* alpha, const void* a, const void* lda, const void* b,
                         const void* ldb, const void* beta, void* c, const void* ldc, Length, Length);
using FortranSymm = void(const char* side, const char* triangle, const void* m, const void* n,
                         const void* alpha, const void* a, const void* lda, const void* b, const void* ldb,
                         const void* beta, void* c, const void* ldc, Length, Length);
using FortranSyrk = void(const char* triangle, const char* operation, const void* n, const void* k,
                         const void* alpha, const void* a, const void* lda, const void* beta, void* c,
                         const void* ldc, Length, Length);
using FortranSyr2k = void(const char* triangle, const char* operation, const void* n, const void* k,
                          const void* alpha, const void* a, const void* lda, const void* b, const void* ldb,
                          const void* beta, void* c, const void* ldc, Length, Length);
using FortranTrmm = void(const char* side, const char* triangle, const char* operation, const char* diagonal,
                         const void* m, const void* n, const void* alpha, const void* a, const void* lda,
                         void* b, const void* ldb, Length, Length, Length, Length);

/// CBLAS passes a real scalar by value, and a complex one as this.
using ByAddress = const void*;

template <class Scalar>
using CblasGemm = void(int layout, int a_operation, int b_operation, Word m, Word n, Word k, Scalar alpha,
                       const void* a, Word lda, const void* b, Word ldb, Scalar beta, void* c, Word ldc);
template <class Scalar>
using CblasSymm = void(int layout, int side, int triangle, Word m, Word n, Scalar alpha, const void* a,
                       Word lda, const void* b, Word ldb, Scalar beta, void* c, Word ldc);
template <class Scalar>
using CblasSyrk = void(int layout, int triangle, int operation, Word n, Word k, Scalar alpha, const void* a,
                       Word lda, Scalar beta, void* c, Word ldc);
template <class Alpha, class Beta = Alpha>
using CblasSyr2k = void(int layout, int triangle, int operation, Word n, Word k, Alpha alpha, const void* a,
                        Word lda, const void* b, Word ldb, Beta beta, void* c, Word ldc);
template <class Scalar>
using CblasTrmm = void(int layout, int side, int triangle, int operation, int diagonal, Word m, Word n,
                       Scalar alpha, const void* a, Word lda, void* b, Word ldb);

#pragma GCC visibility push(default)
extern "C" {

FortranGemm sgemm_, dgemm_, cgemm_, zgemm_;
FortranSymm ssymm_, dsymm_, csymm_, zsymm_, chemm_, zhemm_;
FortranSyrk ssyrk_, dsyrk_, csyrk_, zsyrk_, cherk_, zherk_;
FortranSyr2k ssyr2k_, dsyr2k_, csyr2k_, zsyr2k_, cher2k_, zher2k_;
FortranTrmm strmm_, dtrmm_, ctrmm_, ztrmm_, strsm_, dtrsm_, ctrsm_, ztrsm_;

CblasGemm<float> cblas_sgemm;
CblasGemm<double> cblas_dgemm;
CblasGemm<ByAddress> cblas_cgemm, cblas_zgemm;
CblasSymm<float> cblas_ssymm;
CblasSymm<double> cblas_dsymm;
CblasSymm<ByAddress> cblas_csymm, cblas_zsymm, cblas_chemm, cblas_zhemm;
CblasSyrk<float> cblas_ssyrk, cblas_cherk;
CblasSyrk<double> cblas_dsyrk, cblas_zherk;
CblasSyrk<ByAddress> cblas_csyrk, cblas_zsyrk;
CblasSyr2k<float> cblas_ssyr2k;
CblasSyr2k<double> cblas_dsyr2k;
CblasSyr2k<ByAddress> cblas_csyr2k, cblas_zsyr2k;
CblasSyr2k<ByAddress, float> cblas_cher2k;
CblasSyr2k<ByAddress, double> cblas_zher2k;
CblasTrmm<float> cblas_strmm, cblas_strsm;
CblasTrmm<double> cblas_dtrmm, cblas_dtrsm;
CblasTrmm<ByAddress> cblas_ctrmm, cblas_ztrmm, cblas_ctrsm, cblas_ztrsm;
}
#pragma GCC visibility pop

}  // namespace tilefly::blas
