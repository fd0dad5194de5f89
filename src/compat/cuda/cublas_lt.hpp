// cublasLtMatmul, whose descriptors are read back for each call.
#pragma once

#include <cublasLt.h>

#include "compat/cuda/cublas_terms.hpp"

namespace tilefly::compat::cuda {

/// Among NextFunction::getters.
inline constexpr std::array cublas_lt_getters{"cublasLtMatmulDescGetAttribute",
                                              "cublasLtMatrixLayoutGetAttribute", "cublasLtMatmulAlgoCheck"};

/// d = epilogue(alpha a b + beta c).
struct Matmul {
  struct Matrix {
    const void* data;
    cublasLtMatrixLayout_t layout;
  };

  cublasLtHandle_t handle;
  cublasLtMatmulDesc_t operation;
  const void* alpha;
  Matrix a;
  Matrix b;
  const void* beta;
  Matrix c;
  Matrix d;
  const cublasLtMatmulAlgo_t* algorithm;
  void* workspace;
  std::size_t workspace_bytes;
  cudaStream_t stream;
};

Answer offer_matmul(const NextFunction& next, const Matmul& matmul);

}  // namespace tilefly::compat::cuda
