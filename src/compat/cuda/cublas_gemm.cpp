#include "compat/cuda/cublas_gemm.hpp"

namespace tilefly::compat::cuda {
namespace {

/// The rest of a math mode says only how partial sums of half precision are kept.
constexpr int math_mode_mask = 0xf;

/// From Ampere on, cuBLAS ignores which of these it is given.
bool is_numbered(cublasGemmAlgo_t algorithm) {
  return (algorithm >= CUBLAS_GEMM_DEFAULT && algorithm <= CUBLAS_GEMM_ALGO23) ||
         (algorithm >= CUBLAS_GEMM_DEFAULT_TENSOR_OP && algorithm <= CUBLAS_GEMM_ALGO15_TENSOR_OP);
}

StoredMatrix stored(cublasOperation_t operation, std::int64_t rows, std::int64_t columns,
                    const Gemm::Matrix& matrix) {
  if (operation != CUBLAS_OP_N) std::swap(rows, columns);
  return {.rows = rows, .columns = columns, .leading = matrix.leading};
}

Refusal read_handle(const NextFunction& next, cublasHandle_t handle, OfferedProduct& call) {
  const auto read = [&]<class Value>(std::size_t getter, Value& value) {
    return reinterpret_cast<cublasStatus_t (*)(cublasHandle_t, Value*)>(next.getters[getter])(
               handle, &value) == CUBLAS_STATUS_SUCCESS;
  };
  cublasMath_t math{};
  int multiprocessors = 0;
  cublasPointerMode_t pointers{};
  cudaStream_t stream = nullptr;
  if (!read(0, math)) return bad_arguments;
  // TF32 has no effect on doubles, and frameworks leave it on for them.
  const int mode = math & math_mode_mask;
  const bool is_usual =
      mode == CUBLAS_DEFAULT_MATH || (mode == CUBLAS_TF32_TENSOR_OP_MATH && is_double(*call.shape.type));
  if (!is_usual) return other_arithmetic;
  if (!read(1, multiprocessors) || !read(2, pointers) || !read(3, stream)) return bad_arguments;
  call.shape.has_device_scalars = pointers == CUBLAS_POINTER_MODE_DEVICE;
  call.stream = stream;
  return multiprocessors == 0 ? nullptr : shared_gpu;
}

Refusal read_gemm(const NextFunction& next, const Gemm& gemm, OfferedProduct& call) {
  const StoredMatrix a = stored(gemm.a_operation, gemm.m, gemm.k, gemm.a);
  const StoredMatrix b = stored(gemm.b_operation, gemm.k, gemm.n, gemm.b);
  const StoredMatrix c = stored(CUBLAS_OP_N, gemm.m, gemm.n, gemm.c);
  ProductShape& shape = call.shape;
  shape = {.type = dtype_of(gemm.a.type),
           .m = gemm.m,
           .n = gemm.n,
           .k = gemm.k,
           .a = a.layout(gemm.a_operation),
           .b = b.layout(gemm.b_operation),
           .c = c.layout(),
           .batch = {.length = gemm.count,
                     .a_stride = gemm.a.stride,
                     .b_stride = gemm.b.stride,
                     .c_stride = gemm.c.stride}};
  shape.a.is_table = shape.b.is_table = shape.c.is_table = gemm.has_tables;
  if (next.refusal != nullptr) return next.refusal;
  if (const Refusal refusal =
          check_types({gemm.a.type, gemm.b.type, gemm.c.type, gemm.scalar_type.value_or(gemm.c.type)}))
    return refusal;
  if (!next.is_forced && is_small(shape)) return small_product;
  if (!is_valid(gemm.a_operation) || !is_valid(gemm.b_operation) || !a.is_valid() || !b.is_valid() ||
      !c.is_valid() || !is_numbered(gemm.algorithm))
    return bad_arguments;
  const cublasComputeType_t usual = is_double(*shape.type) ? CUBLAS_COMPUTE_64F : CUBLAS_COMPUTE_32F;
  if (const Refusal refusal = check_arithmetic(*shape.type, gemm.arithmetic.value_or(usual))) return refusal;
  if (const Refusal refusal = check_product(call)) return refusal;
  return read_handle(next, gemm.handle, call);
}

}  // namespace

Answer offer_gemm(const NextFunction& next, const Gemm& gemm) {
  OfferedProduct call;
  call.alpha = gemm.alpha;
  call.a = gemm.a.data;
  call.b = gemm.b.data;
  call.beta = gemm.beta;
  call.c = const_cast<void*>(gemm.c.data);
  call.refusal = read_gemm(next, gemm, call);
  return tilefly_private_offer_product(&next, &call);
}

}  // namespace tilefly::compat::cuda
