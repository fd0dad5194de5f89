// The CBLAS interface. A row-major matrix is the column-major transpose, so a row-major call is turned into
// the transposed equation, and bad sizes are reported at their places in that, as the reference does.
#include <initializer_list>
#include <string_view>
#include <type_traits>
#include <utility>

#include "compat/blas/exports.hpp"
#include "compat/blas/serve.hpp"

namespace tilefly::blas {
namespace {

/// An argument of one of CBLAS's enumerations, whose values count up from `first` and stand for `flags`.
struct Enumerator {
  [[nodiscard]] bool is_valid() const { return value >= first && value - first < std::ssize(flags); }
  [[nodiscard]] char flag() const {
    return is_valid() ? flags[static_cast<std::size_t>(value - first)] : '?';
  }

  int value;
  int first;
  std::string_view flags;
};

constexpr Enumerator as_layout(int value) { return {.value = value, .first = 101, .flags = "RC"}; }
constexpr Enumerator as_operation(int value) { return {.value = value, .first = 111, .flags = "NTC"}; }
constexpr Enumerator as_triangle(int value) { return {.value = value, .first = 121, .flags = "UL"}; }
constexpr Enumerator as_diagonal(int value) { return {.value = value, .first = 131, .flags = "NU"}; }
constexpr Enumerator as_side(int value) { return {.value = value, .first = 141, .flags = "LR"}; }

constexpr char other_triangle(char triangle) { return triangle == 'L' ? 'U' : 'L'; }

template <class Value>
void transpose(Product<Value>& call) {
  std::swap(call.a_operation, call.b_operation);
  std::swap(call.m, call.n);
  std::swap(call.a, call.b);
}

/// For a SymmetricProduct or a Triangular.
template <class Call>
void transpose(Call& call) {
  call.side = call.side == 'L' ? 'R' : 'L';
  call.triangle = other_triangle(call.triangle);
  std::swap(call.m, call.n);
}

/// The transpose of a Hermitian c is its conjugate, which exchanges her2k's two scalars.
template <class Value>
void transpose(RankUpdate<Value>& call) {
  call.triangle = other_triangle(call.triangle);
  call.operation = call.operation == 'N' ? mirror_operation(call.family) : 'N';
  call.alpha = conjugated_if(call.family == Family::her2k, call.alpha);
}

/// `arguments` are all of the routine's, and `enumerators` the first of them, from the layout on.
/// `read(integer)` makes a call of those after the layout.
template <class Read, class... Arguments>
void serve_cblas(Symbol& symbol, const NextBlas* next, std::initializer_list<Enumerator> enumerators,
                 const Read& read, Arguments... arguments) {
  const auto untouched = [&] { pass_on_untouched(*next, arguments...); };
  int position = 0;
  for (const Enumerator& enumerator : enumerators) {
    ++position;
    if (enumerator.is_valid()) continue;
    next->called != nullptr ? untouched() : report_bad_enumerator(symbol.name(), position, enumerator.value);
    return;
  }
  const auto read_by_columns = [&](IntegerReader& integer) {
    auto call = read(integer);
    if (enumerators.begin()->flag() == 'R') transpose(call);
    return call;
  };
  read_or_pass_on(symbol, next, read_by_columns, untouched, [&](const auto& call) {
    // Many a CBLAS calls the Fortran name itself, and the call would come back to be counted again.
    serve_read_call(symbol.name(), *next, call, untouched,
                    [&] { next->takes_parts() ? pass_on(*next, call) : untouched(); });
  });
}

template <class Value, class Scalar>
Value scalar(Scalar passed) {
  if constexpr (std::is_pointer_v<Scalar>) {
    return value_at<Value>(passed);
  } else {
    return passed;
  }
}

}  // namespace

// Each macro defines one routine, with the arguments that exports.hpp declares.
#define DEFINE_GEMM(name, Value, Scalar)                                                                 \
  void name(int layout, int a_operation, int b_operation, Word m, Word n, Word k, Scalar alpha,          \
            const void* a, Word lda, const void* b, Word ldb, Scalar beta, void* c, Word ldc) {          \
    FIND_NEXT_BLAS(name, Family::gemm, Value);                                                           \
    const auto read = [&](IntegerReader& integer) {                                                      \
      return Product<Value>{as_operation(a_operation).flag(),                                            \
                            as_operation(b_operation).flag(),                                            \
                            integer(m),                                                                  \
                            integer(n),                                                                  \
                            integer(k),                                                                  \
                            scalar<Value>(alpha),                                                        \
                            input<Value>(a, integer(lda)),                                               \
                            input<Value>(b, integer(ldb)),                                               \
                            scalar<Value>(beta),                                                         \
                            output<Value>(c, integer(ldc))};                                             \
    };                                                                                                   \
    serve_cblas(symbol, next, {as_layout(layout), as_operation(a_operation), as_operation(b_operation)}, \
                read, layout, a_operation, b_operation, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc);   \
  }

/// symm, hemm, syr2k and her2k take the same list of arguments, in the order of `Call`'s members.
#define DEFINE_TWO_FACTORS(name, Call, as_first, as_second, family, Value, Alpha, Beta)               \
  void name(int layout, int flag_1, int flag_2, Word size_1, Word size_2, Alpha alpha, const void* a, \
            Word lda, const void* b, Word ldb, Beta beta, void* c, Word ldc) {                        \
    FIND_NEXT_BLAS(name, family, Value);                                                              \
    const auto read = [&](IntegerReader& integer) {                                                   \
      return Call<Value>{family, /* NOLINT(bugprone-macro-parentheses): a template */                 \
                         as_first(flag_1).flag(),                                                     \
                         as_second(flag_2).flag(),                                                    \
                         integer(size_1),                                                             \
                         integer(size_2),                                                             \
                         scalar<Value>(alpha),                                                        \
                         input<Value>(a, integer(lda)),                                               \
                         input<Value>(b, integer(ldb)),                                               \
                         scalar<Value>(beta),                                                         \
                         output<Value>(c, integer(ldc))};                                             \
    };                                                                                                \
    serve_cblas(symbol, next, {as_layout(layout), as_first(flag_1), as_second(flag_2)}, read, layout, \
                flag_1, flag_2, size_1, size_2, alpha, a, lda, b, ldb, beta, c, ldc);                 \
  }
#define DEFINE_SYMM(name, family, Value, Scalar) \
  DEFINE_TWO_FACTORS(name, SymmetricProduct, as_side, as_triangle, family, Value, Scalar, Scalar)
#define DEFINE_SYR2K(name, family, Value, Alpha, Beta) \
  DEFINE_TWO_FACTORS(name, RankUpdate, as_triangle, as_operation, family, Value, Alpha, Beta)

#define DEFINE_SYRK(name, family, Value, Scalar)                                                            \
  void name(int layout, int triangle, int operation, Word n, Word k, Scalar alpha, const void* a, Word lda, \
            Scalar beta, void* c, Word ldc) {                                                               \
    FIND_NEXT_BLAS(name, family, Value);                                                                    \
    const auto read = [&](IntegerReader& integer) {                                                         \
      const Matrix<const Value> factor = input<Value>(a, integer(lda));                                     \
      return RankUpdate<Value>{family,                                                                      \
                               as_triangle(triangle).flag(),                                                \
                               as_operation(operation).flag(),                                              \
                               integer(n),                                                                  \
                               integer(k),                                                                  \
                               scalar<Value>(alpha),                                                        \
                               factor,                                                                      \
                               factor,                                                                      \
                               scalar<Value>(beta),                                                         \
                               output<Value>(c, integer(ldc))};                                             \
    };                                                                                                      \
    serve_cblas(symbol, next, {as_layout(layout), as_triangle(triangle), as_operation(operation)}, read,    \
                layout, triangle, operation, n, k, alpha, a, lda, beta, c, ldc);                            \
  }

#define DEFINE_TRMM(name, family, Value, Scalar)                                                           \
  void name(int layout, int side, int triangle, int operation, int diagonal, Word m, Word n, Scalar alpha, \
            const void* a, Word lda, void* b, Word ldb) {                                                  \
    FIND_NEXT_BLAS(name, family, Value);                                                                   \
    const auto read = [&](IntegerReader& integer) {                                                        \
      return Triangular<Value>{family,                                                                     \
                               as_side(side).flag(),                                                       \
                               as_triangle(triangle).flag(),                                               \
                               as_operation(operation).flag(),                                             \
                               as_diagonal(diagonal).flag(),                                               \
                               integer(m),                                                                 \
                               integer(n),                                                                 \
                               scalar<Value>(alpha),                                                       \
                               input<Value>(a, integer(lda)),                                              \
                               output<Value>(b, integer(ldb))};                                            \
    };                                                                                                     \
    serve_cblas(symbol, next,                                                                              \
                {as_layout(layout), as_side(side), as_triangle(triangle), as_operation(operation),         \
                 as_diagonal(diagonal)},                                                                   \
                read, layout, side, triangle, operation, diagonal, m, n, alpha, a, lda, b, ldb);           \
  }

extern "C" {

DEFINE_GEMM(cblas_sgemm, float, float)
DEFINE_GEMM(cblas_dgemm, double, double)
DEFINE_GEMM(cblas_cgemm, ComplexFloat, ByAddress)
DEFINE_GEMM(cblas_zgemm, ComplexDouble, ByAddress)

DEFINE_SYMM(cblas_ssymm, Family::symm, float, float)
DEFINE_SYMM(cblas_dsymm, Family::symm, double, double)
DEFINE_SYMM(cblas_csymm, Family::symm, ComplexFloat, ByAddress)
DEFINE_SYMM(cblas_zsymm, Family::symm, ComplexDouble, ByAddress)
DEFINE_SYMM(cblas_chemm, Family::hemm, ComplexFloat, ByAddress)
DEFINE_SYMM(cblas_zhemm, Family::hemm, ComplexDouble, ByAddress)

DEFINE_SYRK(cblas_ssyrk, Family::syrk, float, float)
DEFINE_SYRK(cblas_dsyrk, Family::syrk, double, double)
DEFINE_SYRK(cblas_csyrk, Family::syrk, ComplexFloat, ByAddress)
DEFINE_SYRK(cblas_zsyrk, Family::syrk, ComplexDouble, ByAddress)
DEFINE_SYRK(cblas_cherk, Family::herk, ComplexFloat, float)
DEFINE_SYRK(cblas_zherk, Family::herk, ComplexDouble, double)

DEFINE_SYR2K(cblas_ssyr2k, Family::syr2k, float, float, float)
DEFINE_SYR2K(cblas_dsyr2k, Family::syr2k, double, double, double)
DEFINE_SYR2K(cblas_csyr2k, Family::syr2k, ComplexFloat, ByAddress, ByAddress)
DEFINE_SYR2K(cblas_zsyr2k, Family::syr2k, ComplexDouble, ByAddress, ByAddress)
DEFINE_SYR2K(cblas_cher2k, Family::her2k, ComplexFloat, ByAddress, float)
DEFINE_SYR2K(cblas_zher2k, Family::her2k, ComplexDouble, ByAddress, double)

DEFINE_TRMM(cblas_strmm, Family::trmm, float, float)
DEFINE_TRMM(cblas_dtrmm, Family::trmm, double, double)
DEFINE_TRMM(cblas_ctrmm, Family::trmm, ComplexFloat, ByAddress)
DEFINE_TRMM(cblas_ztrmm, Family::trmm, ComplexDouble, ByAddress)
DEFINE_TRMM(cblas_strsm, Family::trsm, float, float)
DEFINE_TRMM(cblas_dtrsm, Family::trsm, double, double)
DEFINE_TRMM(cblas_ctrsm, Family::trsm, ComplexFloat, ByAddress)
DEFINE_TRMM(cblas_ztrsm, Family::trsm, ComplexDouble, ByAddress)
}
}  // namespace tilefly::blas
