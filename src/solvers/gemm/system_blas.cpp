#include "solvers/gemm/system_blas.hpp"

#include <algorithm>
#include <limits>
#include <string_view>

#include "base/config.h"
#include "machine/cpu_profile.hpp"

namespace tilefly {
namespace {

#ifdef TILEFLY_BLAS_LIBRARY
constexpr std::string_view library_name = TILEFLY_BLAS_LIBRARY;
#else
constexpr std::string_view library_name;
#endif

/// Its time is only compared on small products, where it reaches this share of its rate.
constexpr double small_product_efficiency = 0.6;

/// Fortran's interface, which every BLAS has. The last two are the lengths of the first two.
using Gemm = void(const char* a_operation, const char* b_operation, const BlasInteger* m,
                  const BlasInteger* n, const BlasInteger* k, const void* alpha, const void* a,
                  const BlasInteger* a_leading, const void* b, const BlasInteger* b_leading, const void* beta,
                  void* c, const BlasInteger* c_leading, std::size_t, std::size_t);
using Gemv = void(const char* operation, const BlasInteger* rows, const BlasInteger* columns,
                  const void* alpha, const void* a, const BlasInteger* leading, const void* x,
                  const BlasInteger* x_stride, const void* beta, void* y, const BlasInteger* y_stride,
                  std::size_t);

struct Functions {
  BlasLibrary opened{std::string(library_name), watch_for_fork_and_exit};
  const SharedLibrary& library = opened.library();
  Gemm* f32 = library.function<Gemm>("sgemm_");
  Gemm* f64 = library.function<Gemm>("dgemm_");
  Gemm* c64 = library.function<Gemm>("cgemm_");
  Gemm* c128 = library.function<Gemm>("zgemm_");
  Gemv* c64_vector = library.function<Gemv>("cgemv_");
  Gemv* c128_vector = library.function<Gemv>("zgemv_");
};

const Functions& blas() {
  static const Functions functions;
  return functions;
}

/// A real product reads only the first part of each scalar.
template <class Real>
void call(Gemm* gemm, const BlasShape& shape, const BlasArguments& arguments) {
  const auto rounded = [](kernels::Complex<double> value) {
    return kernels::Complex<Real>{static_cast<Real>(value.re), static_cast<Real>(value.im)};
  };
  const auto alpha = rounded(arguments.alpha);
  const auto beta = rounded(arguments.beta);
  const auto m = static_cast<BlasInteger>(shape.m);
  const auto n = static_cast<BlasInteger>(shape.n);
  const auto k = static_cast<BlasInteger>(shape.k);
  const auto a_leading = static_cast<BlasInteger>(shape.a.leading);
  const auto b_leading = static_cast<BlasInteger>(shape.b.leading);
  const auto c_leading = static_cast<BlasInteger>(shape.c_leading);
  gemm(&shape.a.operation, &shape.b.operation, &m, &n, &k, &alpha, arguments.a, &a_leading, arguments.b,
       &b_leading, &beta, arguments.c, &c_leading, 1, 1);
}

template <class Real>
void call(Gemv* gemv, const MatrixTimesVector& product) {
  constexpr kernels::Complex<Real> one{1, 0};
  constexpr BlasInteger stride = 1;
  const auto rows = static_cast<BlasInteger>(product.transposed ? product.depth : product.outputs);
  const auto columns = static_cast<BlasInteger>(product.transposed ? product.outputs : product.depth);
  const auto leading = static_cast<BlasInteger>(product.leading);
  gemv(product.transposed ? "T" : "N", &rows, &columns, &one, product.matrix, &leading, product.vector,
       &stride, &one, product.sums, &stride, 1);
}

}  // namespace

// libtilefly-preload has a definition of its own.
[[gnu::weak]] bool has_system_blas() { return !library_name.empty(); }

void open_system_blas() { const BlasPermit first_buffer(blas().opened, 1); }

bool fits_system_blas(const BlasShape& shape) {
  return std::max({shape.m, shape.n, shape.k, shape.a.leading, shape.b.leading, shape.c_leading}) <=
         std::numeric_limits<int>::max();
}

double system_blas_operations_per_second(DType type, int threads) {
  return small_product_efficiency * machine::cpu::product_operations_per_second * threads /
         (is_double(type) ? 2 : 1);
}

BlasTurn::BlasTurn(DType type, const BlasShape& shape, int callers)
    : type_(type), shape_(shape), permit_(blas().opened, callers) {
  blas().opened.check_room_for(type, shape);
}

void BlasTurn::multiply(const BlasArguments& arguments) const {
  if (is_double(type_)) {
    call<double>(is_complex(type_) ? blas().c128 : blas().f64, shape_, arguments);
  } else {
    call<float>(is_complex(type_) ? blas().c64 : blas().f32, shape_, arguments);
  }
}

void BlasTurn::add_matrix_times_vector(const MatrixTimesVector& product) const {
  if (is_double(type_)) {
    call<double>(blas().c128_vector, product);
  } else {
    call<float>(blas().c64_vector, product);
  }
}

}  // namespace tilefly
