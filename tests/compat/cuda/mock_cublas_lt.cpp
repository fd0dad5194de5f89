// A cuBLASLt for the stand-in, whose device memory the host can read.
#pragma GCC visibility push(default)
#include <cublasLt.h>
#pragma GCC visibility pop

#include <algorithm>
#include <cstring>
#include <map>
#include <numbers>
#include <vector>

#include "compat/cuda/mock_product.hpp"

namespace {

using namespace tilefly::test;

/// Either kind. It takes any attribute, as a later release might.
struct Descriptor {
  std::map<int, std::vector<char>> attributes;

  template <class Value>
  void set(int name, Value value) {
    const auto* const bytes = reinterpret_cast<const char*>(&value);
    attributes[name].assign(bytes, bytes + sizeof value);
  }

  template <class Value = std::int64_t>
  [[nodiscard]] Value get(int name) const {
    Value value{};
    std::memcpy(static_cast<void*>(&value), attributes.at(name).data(), attributes.at(name).size());
    return value;
  }
};

Descriptor& descriptor_of(void* handle) { return *static_cast<Descriptor*>(handle); }

cublasStatus_t get(void* handle, int name, void* buffer, size_t bytes, size_t* written) {
  if (handle == nullptr || !descriptor_of(handle).attributes.contains(name))
    return CUBLAS_STATUS_INVALID_VALUE;
  const std::vector<char>& value = descriptor_of(handle).attributes[name];
  if (bytes != 0 && bytes != value.size()) return CUBLAS_STATUS_INVALID_VALUE;
  *written = value.size();
  std::copy_n(value.begin(), bytes, static_cast<char*>(buffer));
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t set(void* handle, int name, const void* buffer, size_t bytes) {
  descriptor_of(handle).attributes[name].assign(static_cast<const char*>(buffer),
                                                static_cast<const char*>(buffer) + bytes);
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t destroy(void* handle) {
  delete static_cast<Descriptor*>(handle);
  return CUBLAS_STATUS_SUCCESS;
}

MockMatrix matrix_of(const void* data, cublasLtMatrixLayout_t handle, std::int64_t member,
                     int operation = 0) {
  const Descriptor& layout = descriptor_of(handle);
  return {{data, layout.get<cudaDataType>(CUBLASLT_MATRIX_LAYOUT_TYPE)},
          member * layout.get(CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET),
          layout.get(CUBLASLT_MATRIX_LAYOUT_LD),
          operation,
          layout.get(CUBLASLT_MATRIX_LAYOUT_ORDER) == CUBLASLT_ORDER_ROW};
}

MockValue activated(MockValue value, std::int64_t epilogue) {
  const double x = value.real();
  if ((epilogue & CUBLASLT_EPILOGUE_RELU) != 0) return std::max(x, 0.0);
  if ((epilogue & CUBLASLT_EPILOGUE_GELU) == 0) return value;
  return 0.5 * x * (1 + std::tanh(std::sqrt(2 / std::numbers::pi) * (x + 0.044715 * x * x * x)));
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
cublasStatus_t cublasLtCreate(cublasLtHandle_t* handle) {
  *handle = reinterpret_cast<cublasLtHandle_t>(new Descriptor);
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatmulDescCreate(cublasLtMatmulDesc_t* handle, cublasComputeType_t arithmetic,
                                        cudaDataType scale) {
  auto* const made = new Descriptor;
  for (int name = 0; name <= CUBLASLT_MATMUL_DESC_SM_COUNT_TARGET; ++name) made->set(name, 0);
  made->set(CUBLASLT_MATMUL_DESC_COMPUTE_TYPE, arithmetic);
  made->set(CUBLASLT_MATMUL_DESC_SCALE_TYPE, scale);
  made->set(CUBLASLT_MATMUL_DESC_FILL_MODE, CUBLAS_FILL_MODE_FULL);
  made->set(CUBLASLT_MATMUL_DESC_EPILOGUE, CUBLASLT_EPILOGUE_DEFAULT);
  made->set(CUBLASLT_MATMUL_DESC_BIAS_POINTER, std::uintptr_t{0});
  made->set(CUBLASLT_MATMUL_DESC_BIAS_DATA_TYPE, -1);
  *handle = reinterpret_cast<cublasLtMatmulDesc_t>(made);
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatrixLayoutCreate(cublasLtMatrixLayout_t* handle, cudaDataType type, uint64_t rows,
                                          uint64_t columns, int64_t leading) {
  auto* const made = new Descriptor;
  made->set(CUBLASLT_MATRIX_LAYOUT_TYPE, type);
  made->set(CUBLASLT_MATRIX_LAYOUT_ORDER, CUBLASLT_ORDER_COL);
  made->set(CUBLASLT_MATRIX_LAYOUT_ROWS, rows);
  made->set(CUBLASLT_MATRIX_LAYOUT_COLS, columns);
  made->set(CUBLASLT_MATRIX_LAYOUT_LD, leading);
  made->set(CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, 1);
  made->set(CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, std::int64_t{0});
  *handle = reinterpret_cast<cublasLtMatrixLayout_t>(made);
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtDestroy(cublasLtHandle_t handle) { return destroy(handle); }
cublasStatus_t cublasLtMatmulDescDestroy(cublasLtMatmulDesc_t handle) { return destroy(handle); }
cublasStatus_t cublasLtMatrixLayoutDestroy(cublasLtMatrixLayout_t handle) { return destroy(handle); }

cublasStatus_t cublasLtMatmulDescGetAttribute(cublasLtMatmulDesc_t handle,
                                              cublasLtMatmulDescAttributes_t name, void* buffer, size_t bytes,
                                              size_t* written) {
  return get(handle, name, buffer, bytes, written);
}

cublasStatus_t cublasLtMatrixLayoutGetAttribute(cublasLtMatrixLayout_t handle,
                                                cublasLtMatrixLayoutAttribute_t name, void* buffer,
                                                size_t bytes, size_t* written) {
  return get(handle, name, buffer, bytes, written);
}

cublasStatus_t cublasLtMatmulDescSetAttribute(cublasLtMatmulDesc_t handle,
                                              cublasLtMatmulDescAttributes_t name, const void* buffer,
                                              size_t bytes) {
  return set(handle, name, buffer, bytes);
}

cublasStatus_t cublasLtMatrixLayoutSetAttribute(cublasLtMatrixLayout_t handle,
                                                cublasLtMatrixLayoutAttribute_t name, const void* buffer,
                                                size_t bytes) {
  return set(handle, name, buffer, bytes);
}

/// It has no algorithms, so every one is wrong.
cublasStatus_t cublasLtMatmulAlgoCheck(cublasLtHandle_t, cublasLtMatmulDesc_t, cublasLtMatrixLayout_t,
                                       cublasLtMatrixLayout_t, cublasLtMatrixLayout_t, cublasLtMatrixLayout_t,
                                       const cublasLtMatmulAlgo_t*, cublasLtMatmulHeuristicResult_t*) {
  return CUBLAS_STATUS_INVALID_VALUE;
}

cublasStatus_t cublasLtMatmul(cublasLtHandle_t, cublasLtMatmulDesc_t handle, const void* alpha, const void* a,
                              cublasLtMatrixLayout_t a_layout, const void* b, cublasLtMatrixLayout_t b_layout,
                              const void* beta, const void* c, cublasLtMatrixLayout_t c_layout, void* d,
                              cublasLtMatrixLayout_t d_layout, const cublasLtMatmulAlgo_t* algorithm, void*,
                              size_t, cudaStream_t) {
  const Descriptor& operation = descriptor_of(handle);
  const auto a_operation = operation.get<int>(CUBLASLT_MATMUL_DESC_TRANSA);
  const auto b_operation = operation.get<int>(CUBLASLT_MATMUL_DESC_TRANSB);
  const auto side = [](void* layout, bool is_rows) {
    return descriptor_of(layout).get(is_rows ? CUBLASLT_MATRIX_LAYOUT_ROWS : CUBLASLT_MATRIX_LAYOUT_COLS);
  };
  const std::int64_t m = side(d_layout, true);
  const std::int64_t k = side(a_layout, a_operation != 0);
  if (algorithm != nullptr || k != side(b_layout, b_operation == 0)) return CUBLAS_STATUS_INVALID_VALUE;
  const std::int64_t epilogue = operation.get(CUBLASLT_MATMUL_DESC_EPILOGUE);
  for (std::int64_t member = 0; member < descriptor_of(d_layout).get(CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT);
       ++member) {
    const MockMatrix output = matrix_of(d, d_layout, member);
    const auto value_at = [&](const void* data, std::int64_t index) {
      return MockArray{data, output.array.type}[index];
    };
    for (std::int64_t index = 0; index < m * side(d_layout, false); ++index) {
      MockValue value = mock_element(value_at(alpha, 0), matrix_of(a, a_layout, member, a_operation),
                                     matrix_of(b, b_layout, member, b_operation), value_at(beta, 0),
                                     matrix_of(c, c_layout, member), index % m, index / m, k);
      if ((epilogue & CUBLASLT_EPILOGUE_BIAS) != 0)
        value += value_at(operation.get<const void*>(CUBLASLT_MATMUL_DESC_BIAS_POINTER), index % m);
      output.array.set(output.offset(index % m, index / m), activated(value, epilogue));
    }
  }
  return CUBLAS_STATUS_SUCCESS;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
