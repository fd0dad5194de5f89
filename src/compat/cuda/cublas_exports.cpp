// libtilefly-cublas: every form of gemm in single or double precision, and cublasLtMatmul.
#include "compat/cuda/cublas_gemm.hpp"
#include "compat/cuda/cublas_lt.hpp"
#include "compat/cuda/intercept.hpp"

using namespace tilefly::compat::cuda;

namespace {

constexpr Intercepted<cublasStatus_t> cublas{
    .vendor = Vendor::cublas, .getters = cublas_getters, .if_missing = CUBLAS_STATUS_NOT_INITIALIZED};
constexpr Intercepted<cublasStatus_t> cublas_lt{
    .vendor = Vendor::cublas_lt, .getters = cublas_lt_getters, .if_missing = CUBLAS_STATUS_NOT_INITIALIZED};

template <class PassOn>
cublasStatus_t multiply(Answer answer, const PassOn& pass_on) {
  if (answer == Answer::declined) return pass_on();
  return answer == Answer::queued ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_EXECUTION_FAILED;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
// NOLINTBEGIN(bugprone-macro-parentheses, readability-non-const-parameter)

// The ways to pass a matrix: its parameters, their names, and its Gemm::Matrix.
#define TILEFLY_PLAIN_PARAMETERS(Pointer, Integer, x) Pointer x, Integer ld##x
#define TILEFLY_PLAIN_NAMES(x) x, ld##x
#define TILEFLY_PLAIN_MATRIX(x, type) {x, type, ld##x}
#define TILEFLY_STRIDED_PARAMETERS(Pointer, Integer, x) Pointer x, Integer ld##x, long long x##_stride
#define TILEFLY_STRIDED_NAMES(x) x, ld##x, x##_stride
#define TILEFLY_STRIDED_MATRIX(x, type) {x, type, ld##x, x##_stride}
#define TILEFLY_TYPED_PARAMETERS(Pointer, Integer, x) Pointer x, cudaDataType x##_type, Integer ld##x
#define TILEFLY_TYPED_NAMES(x) x, x##_type, ld##x
#define TILEFLY_TYPED_MATRIX(x, type) {x, x##_type, ld##x}
#define TILEFLY_TYPED_STRIDED_PARAMETERS(Pointer, Integer, x) \
  Pointer x, cudaDataType x##_type, Integer ld##x, long long x##_stride
#define TILEFLY_TYPED_STRIDED_NAMES(x) x, x##_type, ld##x, x##_stride
#define TILEFLY_TYPED_STRIDED_MATRIX(x, type) {x, x##_type, ld##x, x##_stride}

/// `In` and `Out` are the types of the pointers to matrices. The last three lists are in parentheses, and if
/// not empty begin with a comma: the parameters after c's, their names, and the rest of the Gemm.
#define TILEFLY_GEMM(name, Integer, Scalar, In, Out, way, type, parameters, names, rest)                   \
  TILEFLY_INTERCEPT(                                                                                       \
      cublas, name,                                                                                        \
      (cublasHandle_t handle, cublasOperation_t a_operation, cublasOperation_t b_operation, Integer m,     \
       Integer n, Integer k, const Scalar* alpha, way##_PARAMETERS(In, Integer, a),                        \
       way##_PARAMETERS(In, Integer, b), const Scalar* beta,                                               \
       way##_PARAMETERS(Out, Integer, c) TILEFLY_UNPACK parameters),                                       \
      (handle, a_operation, b_operation, m, n, k, alpha, way##_NAMES(a), way##_NAMES(b), beta,             \
       way##_NAMES(c) TILEFLY_UNPACK names),                                                               \
      multiply(offer_gemm(next, {handle, a_operation, b_operation, m, n, k, alpha, way##_MATRIX(a, type),  \
                                 way##_MATRIX(b, type), beta, way##_MATRIX(c, type) TILEFLY_UNPACK rest}), \
               pass_on))

#define TILEFLY_GEMMS_OF_TYPE(letter, Value, type, Integer, suffix)                                        \
  TILEFLY_GEMM(cublas##letter##gemm_v2##suffix, Integer, Value, const Value*, Value*, TILEFLY_PLAIN, type, \
               (), (), ())                                                                                 \
  TILEFLY_GEMM(cublas##letter##gemmStridedBatched##suffix, Integer, Value, const Value*, Value*,           \
               TILEFLY_STRIDED, type, (, Integer count), (, count), (, count))                             \
  TILEFLY_GEMM(cublas##letter##gemmBatched##suffix, Integer, Value, const Value* const*, Value* const*,    \
               TILEFLY_PLAIN, type, (, Integer count), (, count), (, count, true))

#define TILEFLY_METHOD cublasComputeType_t arithmetic, cublasGemmAlgo_t algorithm

#define TILEFLY_GEMMS(Integer, suffix)                                                                       \
  TILEFLY_GEMMS_OF_TYPE(S, float, CUDA_R_32F, Integer, suffix)                                               \
  TILEFLY_GEMMS_OF_TYPE(D, double, CUDA_R_64F, Integer, suffix)                                              \
  TILEFLY_GEMMS_OF_TYPE(C, cuComplex, CUDA_C_32F, Integer, suffix)                                           \
  TILEFLY_GEMMS_OF_TYPE(Z, cuDoubleComplex, CUDA_C_64F, Integer, suffix)                                     \
  TILEFLY_GEMM(cublasSgemmEx##suffix, Integer, float, const void*, void*, TILEFLY_TYPED, , (), (),           \
               (, 1, false, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT, CUDA_R_32F))                            \
  TILEFLY_GEMM(cublasCgemmEx##suffix, Integer, cuComplex, const void*, void*, TILEFLY_TYPED, , (), (),       \
               (, 1, false, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT, CUDA_C_32F))                            \
  TILEFLY_GEMM(cublasGemmEx##suffix, Integer, void, const void*, void*, TILEFLY_TYPED, , (, TILEFLY_METHOD), \
               (, arithmetic, algorithm), (, 1, false, arithmetic, algorithm))                               \
  TILEFLY_GEMM(cublasGemmStridedBatchedEx##suffix, Integer, void, const void*, void*, TILEFLY_TYPED_STRIDED, \
               , (, Integer count, TILEFLY_METHOD), (, count, arithmetic, algorithm),                        \
               (, count, false, arithmetic, algorithm))                                                      \
  TILEFLY_GEMM(cublasGemmBatchedEx##suffix, Integer, void, const void* const*, void* const*, TILEFLY_TYPED,  \
               , (, Integer count, TILEFLY_METHOD), (, count, arithmetic, algorithm),                        \
               (, count, true, arithmetic, algorithm))

TILEFLY_GEMMS(int, )
TILEFLY_GEMMS(int64_t, _64)

TILEFLY_INTERCEPT(cublas_lt, cublasLtMatmul,
                  (cublasLtHandle_t handle, cublasLtMatmulDesc_t operation, const void* alpha, const void* a,
                   cublasLtMatrixLayout_t a_layout, const void* b, cublasLtMatrixLayout_t b_layout,
                   const void* beta, const void* c, cublasLtMatrixLayout_t c_layout, void* d,
                   cublasLtMatrixLayout_t d_layout, const cublasLtMatmulAlgo_t* algorithm, void* workspace,
                   size_t workspace_bytes, cudaStream_t stream),
                  (handle, operation, alpha, a, a_layout, b, b_layout, beta, c, c_layout, d, d_layout,
                   algorithm, workspace, workspace_bytes, stream),
                  multiply(offer_matmul(next, {handle,
                                               operation,
                                               alpha,
                                               {a, a_layout},
                                               {b, b_layout},
                                               beta,
                                               {c, c_layout},
                                               {d, d_layout},
                                               algorithm,
                                               workspace,
                                               workspace_bytes,
                                               stream}),
                           pass_on))

// NOLINTEND(bugprone-macro-parentheses, readability-non-const-parameter)
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
