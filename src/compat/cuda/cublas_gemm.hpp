// cuBLAS's products on a handle, whose settings are read back for each call.
#pragma once

#include "compat/cuda/cublas_terms.hpp"

namespace tilefly::compat::cuda {

/// Among NextFunction::getters.
inline constexpr std::array cublas_getters{"cublasGetMathMode", "cublasGetSmCountTarget",
                                           "cublasGetPointerMode_v2", "cublasGetStream_v2"};

/// The arguments of any form of gemm.
struct Gemm {
  struct Matrix {
    const void* data;
    cudaDataType type;
    std::int64_t leading;
    std::int64_t stride = 1;  ///< From one member to the next, or one entry of a table.
  };

  cublasHandle_t handle;
  cublasOperation_t a_operation;
  cublasOperation_t b_operation;
  std::int64_t m;
  std::int64_t n;
  std::int64_t k;
  const void* alpha;
  Matrix a;
  Matrix b;
  const void* beta;
  Matrix c;
  std::int64_t count = 1;
  bool has_tables = false;
  std::optional<cublasComputeType_t> arithmetic{};
  cublasGemmAlgo_t algorithm = CUBLAS_GEMM_DEFAULT;
  std::optional<cudaDataType> scalar_type{};  ///< If the function fixes it apart from the matrices'.
};

Answer offer_gemm(const NextFunction& next, const Gemm& gemm);

}  // namespace tilefly::compat::cuda
