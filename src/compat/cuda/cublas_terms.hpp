// What cuBLAS's and cuBLASLt's products have in common.
#pragma once

#include <cublas_v2.h>

#include <optional>

#include "compat/cuda/offer.hpp"

namespace tilefly::compat::cuda {

inline constexpr Refusal small_product = "it is small";
inline constexpr Refusal other_arithmetic = "it asks for TF32, pedantic or emulated arithmetic";
inline constexpr Refusal shared_gpu = "it is to leave multiprocessors free";

std::optional<DType> dtype_of(cudaDataType type);

/// A call that is taken has one of four types throughout.
Refusal check_types(std::initializer_list<cudaDataType> types);

/// Only a type's usual arithmetic is ours to replace.
Refusal check_arithmetic(DType type, cublasComputeType_t arithmetic);

/// A matrix as it is stored.
struct StoredMatrix {
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::int64_t leading = 0;
  bool is_row_major = false;

  [[nodiscard]] bool is_valid() const {
    return rows > 0 && columns > 0 && leading >= (is_row_major ? columns : rows);
  }

  /// As it enters the product.
  [[nodiscard]] MatrixLayout layout(cublasOperation_t operation = CUBLAS_OP_N) const {
    const bool runs_along_rows = is_row_major != (operation != CUBLAS_OP_N);
    return {.row_stride = runs_along_rows ? leading : 1,
            .column_stride = runs_along_rows ? 1 : leading,
            .conjugate = operation == CUBLAS_OP_C};
  }

  bool operator==(const StoredMatrix&) const = default;
};

inline bool is_valid(cublasOperation_t operation) {
  return operation == CUBLAS_OP_N || operation == CUBLAS_OP_T || operation == CUBLAS_OP_C;
}

/// What all products must meet once they are read. Batch strides that have no effect become 0.
Refusal check_product(OfferedProduct& call);

}  // namespace tilefly::compat::cuda
