// The Fortran and CBLAS interfaces. A row-major matrix is the column-major transpose, so a row-major call is
// turned into the transposed equation, and bad sizes are reported at their places in that, as the reference
// does.
#include <initializer_list>
#include <string_view>
#include <tuple>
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

char flag(const char* letters) { return upper_case(*letters); }
char flag(Enumerator enumerator) { return enumerator.flag(); }

/// CBLAS passes a real scalar by value. Fortran passes any by address.
template <class Scalar>
using Passed = std::conditional_t<std::is_floating_point_v<Scalar>, Scalar, ByAddress>;

template <class Scalar, class Argument>
Scalar scalar(Argument passed) {
  if constexpr (std::is_pointer_v<Argument>) {
    return value_at<Scalar>(passed);
  } else {
    return passed;
  }
}

// Each reader makes a call of either interface's arguments: those after CBLAS's layout, or those before the
// lengths of Fortran's flags.

template <class Value>
struct ReadGemm {
  static auto read(IntegerReader& integer, auto a_operation, auto b_operation, auto m, auto n, auto k,
                   auto alpha, const void* a, auto lda, const void* b, auto ldb, auto beta, void* c, auto ldc,
                   auto... /*lengths*/) {
    return Product<Value>{flag(a_operation),
                          flag(b_operation),
                          integer(m),
                          integer(n),
                          integer(k),
                          scalar<Value>(alpha),
                          input<Value>(a, integer(lda)),
                          input<Value>(b, integer(ldb)),
                          scalar<Value>(beta),
                          output<Value>(c, integer(ldc))};
  }
};

/// symm, hemm, syr2k and her2k take the same list of arguments, in the order of `Call`'s members.
template <template <class> class Call, Family Routines, class Value, class Beta>
struct ReadTwoFactors {
  static auto read(IntegerReader& integer, auto flag_1, auto flag_2, auto size_1, auto size_2, auto alpha,
                   const void* a, auto lda, const void* b, auto ldb, auto beta, void* c, auto ldc,
                   auto... /*lengths*/) {
    return Call<Value>{Routines,
                       flag(flag_1),
                       flag(flag_2),
                       integer(size_1),
                       integer(size_2),
                       scalar<Value>(alpha),
                       input<Value>(a, integer(lda)),
                       input<Value>(b, integer(ldb)),
                       scalar<Beta>(beta),
                       output<Value>(c, integer(ldc))};
  }
};

template <Family Routines, class Value, class Scalar>
struct ReadSyrk {
  static auto read(IntegerReader& integer, auto triangle, auto operation, auto n, auto k, auto alpha,
                   const void* a, auto lda, auto beta, void* c, auto ldc, auto... /*lengths*/) {
    return ReadTwoFactors<RankUpdate, Routines, Value, Scalar>::read(
        integer, triangle, operation, n, k, scalar<Scalar>(alpha), a, lda, a, lda, beta, c, ldc);
  }
};

template <Family Routines, class Value>
struct ReadTrmm {
  static auto read(IntegerReader& integer, auto side, auto triangle, auto operation, auto diagonal, auto m,
                   auto n, auto alpha, const void* a, auto lda, void* b, auto ldb, auto... /*lengths*/) {
    return Triangular<Value>{Routines,
                             flag(side),
                             flag(triangle),
                             flag(operation),
                             flag(diagonal),
                             integer(m),
                             integer(n),
                             scalar<Value>(alpha),
                             input<Value>(a, integer(lda)),
                             output<Value>(b, integer(ldb))};
  }
};

template <class Reader, class... Arguments>
[[gnu::noinline]] void serve_fortran(Symbol& symbol, const NextBlas* next, Arguments... arguments) {
  const auto untouched = [&] { pass_on_untouched(*next, arguments...); };
  const auto read = [&](IntegerReader& integer) { return Reader::read(integer, arguments...); };
  read_or_pass_on(symbol, next, read, untouched, [&](const auto& call) {
    serve_read_call(symbol.name(), *next, call, untouched, untouched);
  });
}

/// `enumerators` are those among the arguments after the layout, and `rest` all others.
template <class Reader, class... Enumerators, class... Rest>
[[gnu::noinline]] void serve_cblas(Symbol& symbol, const NextBlas* next, int layout,
                                   std::tuple<Enumerators...> enumerators, Rest... rest) {
  const auto serve = [&](Enumerators... flags) {
    const auto untouched = [&] { pass_on_untouched(*next, layout, flags.value..., rest...); };
    int position = 0;
    for (const Enumerator& enumerator : {as_layout(layout), flags...}) {
      ++position;
      if (enumerator.is_valid()) continue;
      next->called != nullptr ? untouched()
                              : report_bad_enumerator(symbol.name(), position, enumerator.value);
      return;
    }
    const auto read_by_columns = [&](IntegerReader& integer) {
      auto call = Reader::read(integer, flags..., rest...);
      if (as_layout(layout).flag() == 'R') transpose(call);
      return call;
    };
    read_or_pass_on(symbol, next, read_by_columns, untouched, [&](const auto& call) {
      // Many a CBLAS calls the Fortran name itself, and the call would come back to be counted again.
      serve_read_call(symbol.name(), *next, call, untouched,
                      [&] { next->takes_parts() ? pass_on(*next, call) : untouched(); });
    });
  };
  std::apply(serve, enumerators);
}

}  // namespace

// Each macro defines one routine in both interfaces, with the arguments that exports.hpp declares.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and types

#define DEFINE_GEMM(fortran, cblas, Value)                                                                  \
  void fortran(const char* a_operation, const char* b_operation, const void* m, const void* n,              \
               const void* k, const void* alpha, const void* a, const void* lda, const void* b,             \
               const void* ldb, const void* beta, void* c, const void* ldc, Length first, Length second) {  \
    FIND_NEXT_BLAS(fortran, Family::gemm, Value);                                                           \
    serve_fortran<ReadGemm<Value>>(symbol, next, a_operation, b_operation, m, n, k, alpha, a, lda, b, ldb,  \
                                   beta, c, ldc, first, second);                                            \
  }                                                                                                         \
  void cblas(int layout, int a_operation, int b_operation, Word m, Word n, Word k, Passed<Value> alpha,     \
             const void* a, Word lda, const void* b, Word ldb, Passed<Value> beta, void* c, Word ldc) {     \
    FIND_NEXT_BLAS(cblas, Family::gemm, Value);                                                             \
    serve_cblas<ReadGemm<Value>>(symbol, next, layout,                                                      \
                                 std::tuple(as_operation(a_operation), as_operation(b_operation)), m, n, k, \
                                 alpha, a, lda, b, ldb, beta, c, ldc);                                      \
  }

#define DEFINE_TWO_FACTORS(fortran, cblas, Call, as_first, as_second, family, Value, Beta)                 \
  void fortran(const char* flag_1, const char* flag_2, const void* size_1, const void* size_2,             \
               const void* alpha, const void* a, const void* lda, const void* b, const void* ldb,          \
               const void* beta, void* c, const void* ldc, Length first, Length second) {                  \
    FIND_NEXT_BLAS(fortran, family, Value);                                                                \
    serve_fortran<ReadTwoFactors<Call, family, Value, Beta>>(                                              \
        symbol, next, flag_1, flag_2, size_1, size_2, alpha, a, lda, b, ldb, beta, c, ldc, first, second); \
  }                                                                                                        \
  void cblas(int layout, int flag_1, int flag_2, Word size_1, Word size_2, Passed<Value> alpha,            \
             const void* a, Word lda, const void* b, Word ldb, Passed<Beta> beta, void* c, Word ldc) {     \
    FIND_NEXT_BLAS(cblas, family, Value);                                                                  \
    serve_cblas<ReadTwoFactors<Call, family, Value, Beta>>(                                                \
        symbol, next, layout, std::tuple(as_first(flag_1), as_second(flag_2)), size_1, size_2, alpha, a,   \
        lda, b, ldb, beta, c, ldc);                                                                        \
  }
#define DEFINE_SYMM(fortran, cblas, family, Value) \
  DEFINE_TWO_FACTORS(fortran, cblas, SymmetricProduct, as_side, as_triangle, family, Value, Value)
#define DEFINE_SYR2K(fortran, cblas, family, Value, Beta) \
  DEFINE_TWO_FACTORS(fortran, cblas, RankUpdate, as_triangle, as_operation, family, Value, Beta)

#define DEFINE_SYRK(fortran, cblas, family, Value, Scalar)                                                   \
  void fortran(const char* triangle, const char* operation, const void* n, const void* k, const void* alpha, \
               const void* a, const void* lda, const void* beta, void* c, const void* ldc, Length first,     \
               Length second) {                                                                              \
    FIND_NEXT_BLAS(fortran, family, Value);                                                                  \
    serve_fortran<ReadSyrk<family, Value, Scalar>>(symbol, next, triangle, operation, n, k, alpha, a, lda,   \
                                                   beta, c, ldc, first, second);                             \
  }                                                                                                          \
  void cblas(int layout, int triangle, int operation, Word n, Word k, Passed<Scalar> alpha, const void* a,   \
             Word lda, Passed<Scalar> beta, void* c, Word ldc) {                                             \
    FIND_NEXT_BLAS(cblas, family, Value);                                                                    \
    serve_cblas<ReadSyrk<family, Value, Scalar>>(symbol, next, layout,                                       \
                                                 std::tuple(as_triangle(triangle), as_operation(operation)), \
                                                 n, k, alpha, a, lda, beta, c, ldc);                         \
  }

#define DEFINE_TRMM(fortran, cblas, family, Value)                                                         \
  void fortran(const char* side, const char* triangle, const char* operation, const char* diagonal,        \
               const void* m, const void* n, const void* alpha, const void* a, const void* lda, void* b,   \
               const void* ldb, Length first, Length second, Length third, Length fourth) {                \
    FIND_NEXT_BLAS(fortran, family, Value);                                                                \
    serve_fortran<ReadTrmm<family, Value>>(symbol, next, side, triangle, operation, diagonal, m, n, alpha, \
                                           a, lda, b, ldb, first, second, third, fourth);                  \
  }                                                                                                        \
  void cblas(int layout, int side, int triangle, int operation, int diagonal, Word m, Word n,              \
             Passed<Value> alpha, const void* a, Word lda, void* b, Word ldb) {                            \
    FIND_NEXT_BLAS(cblas, family, Value);                                                                  \
    const std::tuple flags(as_side(side), as_triangle(triangle), as_operation(operation),                  \
                           as_diagonal(diagonal));                                                         \
    serve_cblas<ReadTrmm<family, Value>>(symbol, next, layout, flags, m, n, alpha, a, lda, b, ldb);        \
  }

/// See Spelling.
#define IN_EVERY_SPELLING(DEFINE, fortran, cblas, ...) \
  DEFINE(fortran, cblas, __VA_ARGS__)                  \
  DEFINE(fortran##64_, cblas##64_, __VA_ARGS__)        \
  DEFINE(scipy_##fortran, scipy_##cblas, __VA_ARGS__)  \
  DEFINE(scipy_##fortran##64_, scipy_##cblas##64_, __VA_ARGS__)

// NOLINTEND(bugprone-macro-parentheses)

#pragma GCC visibility push(default)
extern "C" {

IN_EVERY_SPELLING(DEFINE_GEMM, sgemm_, cblas_sgemm, float)
IN_EVERY_SPELLING(DEFINE_GEMM, dgemm_, cblas_dgemm, double)
IN_EVERY_SPELLING(DEFINE_GEMM, cgemm_, cblas_cgemm, ComplexFloat)
IN_EVERY_SPELLING(DEFINE_GEMM, zgemm_, cblas_zgemm, ComplexDouble)

IN_EVERY_SPELLING(DEFINE_SYMM, ssymm_, cblas_ssymm, Family::symm, float)
IN_EVERY_SPELLING(DEFINE_SYMM, dsymm_, cblas_dsymm, Family::symm, double)
IN_EVERY_SPELLING(DEFINE_SYMM, csymm_, cblas_csymm, Family::symm, ComplexFloat)
IN_EVERY_SPELLING(DEFINE_SYMM, zsymm_, cblas_zsymm, Family::symm, ComplexDouble)
IN_EVERY_SPELLING(DEFINE_SYMM, chemm_, cblas_chemm, Family::hemm, ComplexFloat)
IN_EVERY_SPELLING(DEFINE_SYMM, zhemm_, cblas_zhemm, Family::hemm, ComplexDouble)

IN_EVERY_SPELLING(DEFINE_SYRK, ssyrk_, cblas_ssyrk, Family::syrk, float, float)
IN_EVERY_SPELLING(DEFINE_SYRK, dsyrk_, cblas_dsyrk, Family::syrk, double, double)
IN_EVERY_SPELLING(DEFINE_SYRK, csyrk_, cblas_csyrk, Family::syrk, ComplexFloat, ComplexFloat)
IN_EVERY_SPELLING(DEFINE_SYRK, zsyrk_, cblas_zsyrk, Family::syrk, ComplexDouble, ComplexDouble)
IN_EVERY_SPELLING(DEFINE_SYRK, cherk_, cblas_cherk, Family::herk, ComplexFloat, float)
IN_EVERY_SPELLING(DEFINE_SYRK, zherk_, cblas_zherk, Family::herk, ComplexDouble, double)

IN_EVERY_SPELLING(DEFINE_SYR2K, ssyr2k_, cblas_ssyr2k, Family::syr2k, float, float)
IN_EVERY_SPELLING(DEFINE_SYR2K, dsyr2k_, cblas_dsyr2k, Family::syr2k, double, double)
IN_EVERY_SPELLING(DEFINE_SYR2K, csyr2k_, cblas_csyr2k, Family::syr2k, ComplexFloat, ComplexFloat)
IN_EVERY_SPELLING(DEFINE_SYR2K, zsyr2k_, cblas_zsyr2k, Family::syr2k, ComplexDouble, ComplexDouble)
IN_EVERY_SPELLING(DEFINE_SYR2K, cher2k_, cblas_cher2k, Family::her2k, ComplexFloat, float)
IN_EVERY_SPELLING(DEFINE_SYR2K, zher2k_, cblas_zher2k, Family::her2k, ComplexDouble, double)

IN_EVERY_SPELLING(DEFINE_TRMM, strmm_, cblas_strmm, Family::trmm, float)
IN_EVERY_SPELLING(DEFINE_TRMM, dtrmm_, cblas_dtrmm, Family::trmm, double)
IN_EVERY_SPELLING(DEFINE_TRMM, ctrmm_, cblas_ctrmm, Family::trmm, ComplexFloat)
IN_EVERY_SPELLING(DEFINE_TRMM, ztrmm_, cblas_ztrmm, Family::trmm, ComplexDouble)
IN_EVERY_SPELLING(DEFINE_TRMM, strsm_, cblas_strsm, Family::trsm, float)
IN_EVERY_SPELLING(DEFINE_TRMM, dtrsm_, cblas_dtrsm, Family::trsm, double)
IN_EVERY_SPELLING(DEFINE_TRMM, ctrsm_, cblas_ctrsm, Family::trsm, ComplexFloat)
IN_EVERY_SPELLING(DEFINE_TRMM, ztrsm_, cblas_ztrsm, Family::trsm, ComplexDouble)
}
#pragma GCC visibility pop

}  // namespace tilefly::blas
