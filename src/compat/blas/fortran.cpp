// The Fortran interface. Each macro defines one routine, with the arguments that exports.hpp declares.
#include "compat/blas/exports.hpp"
#include "compat/blas/serve.hpp"

namespace tilefly::blas {
namespace {

/// `arguments` are all of the routine's, and `read(integer)` makes a call of them.
template <class Read, class... Arguments>
void serve_fortran(Symbol& symbol, const NextBlas* next, const Read& read, Arguments... arguments) {
  const auto untouched = [&] { pass_on_untouched(*next, arguments...); };
  read_or_pass_on(symbol, next, read, untouched, [&](const auto& call) {
    serve_read_call(symbol.name(), *next, call, untouched, untouched);
  });
}

}  // namespace

#define DEFINE_GEMM(name, Value)                                                                           \
  void name(const char* a_operation, const char* b_operation, const void* m, const void* n, const void* k, \
            const void* alpha, const void* a, const void* lda, const void* b, const void* ldb,             \
            const void* beta, void* c, const void* ldc, Length first, Length second) {                     \
    FIND_NEXT_BLAS(name, Family::gemm, Value);                                                             \
    const auto read = [&](IntegerReader& integer) {                                                        \
      return Product<Value>{upper_case(*a_operation),                                                      \
                            upper_case(*b_operation),                                                      \
                            integer(m),                                                                    \
                            integer(n),                                                                    \
                            integer(k),                                                                    \
                            value_at<Value>(alpha),                                                        \
                            input<Value>(a, integer(lda)),                                                 \
                            input<Value>(b, integer(ldb)),                                                 \
                            value_at<Value>(beta),                                                         \
                            output<Value>(c, integer(ldc))};                                               \
    };                                                                                                     \
    serve_fortran(symbol, next, read, a_operation, b_operation, m, n, k, alpha, a, lda, b, ldb, beta, c,   \
                  ldc, first, second);                                                                     \
  }

/// symm, hemm, syr2k and her2k take the same list of arguments, in the order of `Call`'s members.
#define DEFINE_TWO_FACTORS(name, Call, family, Value, Beta)                                                \
  void name(const char* flag_1, const char* flag_2, const void* size_1, const void* size_2,                \
            const void* alpha, const void* a, const void* lda, const void* b, const void* ldb,             \
            const void* beta, void* c, const void* ldc, Length first, Length second) {                     \
    FIND_NEXT_BLAS(name, family, Value);                                                                   \
    const auto read = [&](IntegerReader& integer) {                                                        \
      return Call<Value>{family, /* NOLINT(bugprone-macro-parentheses): a template */                      \
                         upper_case(*flag_1),                                                              \
                         upper_case(*flag_2),                                                              \
                         integer(size_1),                                                                  \
                         integer(size_2),                                                                  \
                         value_at<Value>(alpha),                                                           \
                         input<Value>(a, integer(lda)),                                                    \
                         input<Value>(b, integer(ldb)),                                                    \
                         value_at<Beta>(beta),                                                             \
                         output<Value>(c, integer(ldc))};                                                  \
    };                                                                                                     \
    serve_fortran(symbol, next, read, flag_1, flag_2, size_1, size_2, alpha, a, lda, b, ldb, beta, c, ldc, \
                  first, second);                                                                          \
  }
#define DEFINE_SYMM(name, family, Value) DEFINE_TWO_FACTORS(name, SymmetricProduct, family, Value, Value)
#define DEFINE_SYR2K(name, family, Value, Beta) DEFINE_TWO_FACTORS(name, RankUpdate, family, Value, Beta)

#define DEFINE_SYRK(name, family, Value, Scalar)                                                          \
  void name(const char* triangle, const char* operation, const void* n, const void* k, const void* alpha, \
            const void* a, const void* lda, const void* beta, void* c, const void* ldc, Length first,     \
            Length second) {                                                                              \
    FIND_NEXT_BLAS(name, family, Value);                                                                  \
    const auto read = [&](IntegerReader& integer) {                                                       \
      const Matrix<const Value> factor = input<Value>(a, integer(lda));                                   \
      return RankUpdate<Value>{family,                                                                    \
                               upper_case(*triangle),                                                     \
                               upper_case(*operation),                                                    \
                               integer(n),                                                                \
                               integer(k),                                                                \
                               value_at<Scalar>(alpha),                                                   \
                               factor,                                                                    \
                               factor,                                                                    \
                               value_at<Scalar>(beta),                                                    \
                               output<Value>(c, integer(ldc))};                                           \
    };                                                                                                    \
    serve_fortran(symbol, next, read, triangle, operation, n, k, alpha, a, lda, beta, c, ldc, first,      \
                  second);                                                                                \
  }

#define DEFINE_TRMM(name, family, Value)                                                                \
  void name(const char* side, const char* triangle, const char* operation, const char* diagonal,        \
            const void* m, const void* n, const void* alpha, const void* a, const void* lda, void* b,   \
            const void* ldb, Length first, Length second, Length third, Length fourth) {                \
    FIND_NEXT_BLAS(name, family, Value);                                                                \
    const auto read = [&](IntegerReader& integer) {                                                     \
      return Triangular<Value>{family,                                                                  \
                               upper_case(*side),                                                       \
                               upper_case(*triangle),                                                   \
                               upper_case(*operation),                                                  \
                               upper_case(*diagonal),                                                   \
                               integer(m),                                                              \
                               integer(n),                                                              \
                               value_at<Value>(alpha),                                                  \
                               input<Value>(a, integer(lda)),                                           \
                               output<Value>(b, integer(ldb))};                                         \
    };                                                                                                  \
    serve_fortran(symbol, next, read, side, triangle, operation, diagonal, m, n, alpha, a, lda, b, ldb, \
                  first, second, third, fourth);                                                        \
  }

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
