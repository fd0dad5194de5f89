// A cuBLAS for the stand-in, whose device memory the host can read. Its header is left out, so that one
// function can serve four types.
#include "compat/cuda/mock_product.hpp"

namespace {

using namespace tilefly::test;

constexpr int not_initialized = 1;
constexpr int invalid_value = 7;

struct Handle {
  int math = 0;
  int multiprocessors = 0;
  int pointers = 0;
  void* stream = nullptr;
};

struct Batch {
  const void* data;
  cudaDataType type;
  std::int64_t leading;
  std::int64_t stride;
};

int gemm(const Handle* handle, int a_operation, int b_operation, std::int64_t m, std::int64_t n,
         std::int64_t k, const void* alpha, Batch a, Batch b, const void* beta, Batch c, std::int64_t count,
         bool has_tables) {
  if (handle == nullptr) return not_initialized;
  if (m < 0 || n < 0 || k < 0 || count < 0 || a_operation > 2 || b_operation > 2 ||
      a.leading < (a_operation == 0 ? m : k) || b.leading < (b_operation == 0 ? k : n) || c.leading < m)
    return invalid_value;
  for (std::int64_t member = 0; member < count && c.type != CUDA_R_16F; ++member) {
    const auto matrix = [&](const Batch& batch, int operation) {
      const void* const data = has_tables ? static_cast<const void* const*>(batch.data)[member] : batch.data;
      return MockMatrix{{data, batch.type}, member * batch.stride, batch.leading, operation};
    };
    const MockMatrix output = matrix(c, 0);
    for (std::int64_t index = 0; index < m * n; ++index) {
      output.array.set(
          output.offset(index % m, index / m),
          mock_element(MockArray{alpha, c.type}[0], matrix(a, a_operation), matrix(b, b_operation),
                       MockArray{beta, c.type}[0], output, index % m, index / m, k));
    }
  }
  return 0;
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses, readability-identifier-naming)
#pragma GCC visibility push(default)
extern "C" {

#define SETTING(name, Type, field)                         \
  int cublasSet##name(Handle* handle, Type value) {        \
    handle->field = value;                                 \
    return 0;                                              \
  }                                                        \
  int cublasGet##name(const Handle* handle, Type* value) { \
    if (handle != nullptr) *value = handle->field;         \
    return handle != nullptr ? 0 : not_initialized;        \
  }

SETTING(MathMode, int, math)
SETTING(SmCountTarget, int, multiprocessors)
SETTING(PointerMode_v2, int, pointers)
SETTING(Stream_v2, void*, stream)

int cublasCreate_v2(Handle** handle) {
  *handle = new Handle;
  return 0;
}

int cublasDestroy_v2(Handle* handle) {
  delete handle;
  return 0;
}

#define START(Int) Handle *handle, int ta, int tb, Int m, Int n, Int k, void *alpha
#define GEMM(a, b, c, count, has_tables) \
  return gemm(handle, ta, tb, m, n, k, alpha, a, b, beta, c, count, has_tables)
#define OF(x, type, stride) (Batch{x, type, ld##x, stride})
#define TYPED(Int, x) void *x, cudaDataType x##_type, Int ld##x

#define FORMS_OF_TYPE(letter, type, Int, suffix)                                                           \
  int cublas##letter##gemm_v2##suffix(START(Int), void* a, Int lda, void* b, Int ldb, void* beta, void* c, \
                                      Int ldc) {                                                           \
    GEMM(OF(a, type, 0), OF(b, type, 0), OF(c, type, 0), 1, false);                                        \
  }                                                                                                        \
  int cublas##letter##gemmBatched##suffix(START(Int), void* a, Int lda, void* b, Int ldb, void* beta,      \
                                          void* c, Int ldc, Int count) {                                   \
    GEMM(OF(a, type, 0), OF(b, type, 0), OF(c, type, 0), count, true);                                     \
  }                                                                                                        \
  int cublas##letter##gemmStridedBatched##suffix(START(Int), void* a, Int lda, long long sa, void* b,      \
                                                 Int ldb, long long sb, void* beta, void* c, Int ldc,      \
                                                 long long sc, Int count) {                                \
    GEMM(OF(a, type, sa), OF(b, type, sb), OF(c, type, sc), count, false);                                 \
  }
#define TYPED_FORM(name, Int, count, has_tables, ...)                                                        \
  int name(START(Int), TYPED(Int, a), TYPED(Int, b), void* beta, TYPED(Int, c) __VA_OPT__(, ) __VA_ARGS__) { \
    GEMM(OF(a, a_type, 0), OF(b, b_type, 0), OF(c, c_type, 0), count, has_tables);                           \
  }
#define FORMS(Int, suffix)                                                                                 \
  FORMS_OF_TYPE(S, CUDA_R_32F, Int, suffix)                                                                \
  FORMS_OF_TYPE(D, CUDA_R_64F, Int, suffix)                                                                \
  FORMS_OF_TYPE(C, CUDA_C_32F, Int, suffix)                                                                \
  FORMS_OF_TYPE(Z, CUDA_C_64F, Int, suffix)                                                                \
  TYPED_FORM(cublasSgemmEx##suffix, Int, 1, false)                                                         \
  TYPED_FORM(cublasCgemmEx##suffix, Int, 1, false)                                                         \
  TYPED_FORM(cublasGemmEx##suffix, Int, 1, false, int, int)                                                \
  TYPED_FORM(cublasGemmBatchedEx##suffix, Int, count, true, Int count, int, int)                           \
  int cublasGemmStridedBatchedEx##suffix(START(Int), TYPED(Int, a), long long sa, TYPED(Int, b),           \
                                         long long sb, void* beta, TYPED(Int, c), long long sc, Int count, \
                                         int, int) {                                                       \
    GEMM(OF(a, a_type, sa), OF(b, b_type, sb), OF(c, c_type, sc), count, false);                           \
  }

FORMS(int, )
FORMS(std::int64_t, _64)
}
#pragma GCC visibility pop
// NOLINTEND(bugprone-macro-parentheses, readability-identifier-naming)
