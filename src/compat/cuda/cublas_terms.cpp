#include "compat/cuda/cublas_terms.hpp"

#include <algorithm>
#include <cstdlib>

namespace tilefly::compat::cuda {
namespace {

/// These make cuBLAS choose other arithmetic for calls that do not ask for it.
bool environment_changes_arithmetic() {
  static const bool changes = std::ranges::any_of(
      std::array{"NVIDIA_TF32_OVERRIDE", "CUBLAS_EMULATE_SINGLE_PRECISION",
                 "CUBLAS_EMULATE_DOUBLE_PRECISION"},
      [](const char* name) {
        const char* const value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): we never set one.
        return value != nullptr && std::string_view(value) == "1";
      });
  return changes;
}

}  // namespace

std::optional<DType> dtype_of(cudaDataType type) {
  switch (type) {
    case CUDA_R_32F: return DType::f32;
    case CUDA_R_64F: return DType::f64;
    case CUDA_C_32F: return DType::c64;
    case CUDA_C_64F: return DType::c128;
    case CUDA_R_16F: return DType::f16;
    case CUDA_R_16BF: return DType::bf16;
    case CUDA_R_8I: return DType::i8;
    default: return std::nullopt;
  }
}

Refusal check_types(std::initializer_list<cudaDataType> types) {
  const std::optional<DType> first = dtype_of(*types.begin());
  if (!first || is_narrow(*first)) return "its type is narrower than f32";
  return std::ranges::count(types, *types.begin()) == std::ssize(types) ? nullptr : "it mixes types";
}

Refusal check_arithmetic(DType type, cublasComputeType_t arithmetic) {
  const bool is_usual = arithmetic == (is_double(type) ? CUBLAS_COMPUTE_64F : CUBLAS_COMPUTE_32F);
  return is_usual && !environment_changes_arithmetic() ? nullptr : other_arithmetic;
}

Refusal check_product(OfferedProduct& call) {
  BatchAxis& batch = call.shape.batch;
  if (batch.length == 1) batch = {};
  const bool is_valid = batch.length > 0 && std::min({batch.a_stride, batch.b_stride, batch.c_stride}) >= 0 &&
                        call.alpha != nullptr && call.beta != nullptr;
  return is_valid ? nullptr : bad_arguments;
}

}  // namespace tilefly::compat::cuda
