#include "gpu/cublas.hpp"

#include <cublas_v2.h>

#include <map>
#include <mutex>

#include "base/error.hpp"
#include "base/fork_safe.hpp"
#include "gpu/call_scope.hpp"
#include "gpu/context.hpp"
#include "gpu/exit.hpp"
#include "gpu/libraries.hpp"

namespace tilefly::gpu {

/// The stream, workspace and mode are settings of the handle, so calls exclude each other while they are
/// being queued.
struct Cublas::Handle {
  std::shared_ptr<void> owner;
  std::uint64_t generation = 0;
  std::mutex mutex;
};

namespace {

struct Functions {
  SharedLibrary library = open_library(Library::cublas);
  decltype(&cublasCreate) create = TILEFLY_FUNCTION(library, cublasCreate);
  decltype(&cublasDestroy) destroy = TILEFLY_FUNCTION(library, cublasDestroy);
  decltype(&cublasGetStatusString) status_text = TILEFLY_FUNCTION(library, cublasGetStatusString);
  decltype(&cublasSetStream) set_stream = TILEFLY_FUNCTION(library, cublasSetStream);
  decltype(&cublasSetWorkspace) set_workspace = TILEFLY_FUNCTION(library, cublasSetWorkspace);
  decltype(&cublasSetMathMode) set_math_mode = TILEFLY_FUNCTION(library, cublasSetMathMode);
  decltype(&cublasGemmEx_64) multiply = TILEFLY_FUNCTION(library, cublasGemmEx_64);
  decltype(&cublasGemmStridedBatchedEx_64) multiply_batch =
      TILEFLY_FUNCTION(library, cublasGemmStridedBatchedEx_64);
  decltype(&cublasGemmBatchedEx_64) multiply_tables = TILEFLY_FUNCTION(library, cublasGemmBatchedEx_64);
};

const Functions& cublas() {
  static const Functions functions;
  return functions;
}

void check_cublas(cublasStatus_t result, Status status, const char* action) {
  if (result == CUBLAS_STATUS_SUCCESS) return;
  const std::string message = format("cuBLAS cannot {}: {}", action, cublas().status_text(result));
  // On a full GPU it also gives other reasons, such as that it is not initialized.
  if (result == CUBLAS_STATUS_ALLOC_FAILED || gpu_is_full()) fail_for_lack_of_memory(message);
  throw Error(status, message);
}

struct Handles {
  std::mutex mutex;
  std::map<const Context*, std::shared_ptr<Cublas::Handle>> by_context;
};

/// A handle takes milliseconds and megabytes, so all plans in a context share one.
std::shared_ptr<Cublas::Handle> shared_handle(const Device& device) {
  auto& handles = immortal<Handles>();
  const std::scoped_lock lock(handles.mutex);
  std::shared_ptr<Cublas::Handle>& handle = handles.by_context[&context_of(device)];
  if (handle && handle->generation == device.generation()) return handle;

  const OutsideCapture outside;
  cublasHandle_t made = nullptr;
  check_cublas(cublas().create(&made), Status::unsupported, "start");
  watch_for_exit();
  auto owner = own(
      device, made, [](void* old) { cublas().destroy(static_cast<cublasHandle_t>(old)); },
      Release::within_context);
  handle = std::make_shared<Cublas::Handle>(std::move(owner), device.generation());
  return handle;
}

cudaDataType type_of(DType type) {
  switch (type) {
    case DType::f32: return CUDA_R_32F;
    case DType::f64: return CUDA_R_64F;
    case DType::c64: return CUDA_C_32F;
    case DType::c128: return CUDA_C_64F;
    case DType::f16: return CUDA_R_16F;
    default: break;
  }
  return CUDA_R_16BF;
}

cublasOperation_t operation_of(BlasOperand operand) {
  if (operand.operation == 'N') return CUBLAS_OP_N;
  return operand.operation == 'T' ? CUBLAS_OP_T : CUBLAS_OP_C;
}

/// CUBLAS_COMPUTE_32F_EMULATED_16BFX9, which the headers have only from CUDA 12.9.
// NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange)
constexpr auto compute_bf16x9 = static_cast<cublasComputeType_t>(78);

void require_bf16x9() {
  const auto property = TILEFLY_FUNCTION(cublas().library, cublasGetProperty);
  int major = 0;
  int minor = 0;
  property(MAJOR_VERSION, &major);
  property(MINOR_VERSION, &minor);
  if (std::pair(major, minor) >= std::pair(12, 9)) return;
  fail(Status::unsupported, "cuBLAS {}.{} has no BF16x9 emulation; that needs 12.9", major, minor);
}

cublasComputeType_t arithmetic_of(const CublasCall& call) {
  if (call.math == CublasMath::bf16x9) return compute_bf16x9;
  if (is_double(call.input_type)) return CUBLAS_COMPUTE_64F;
  return call.math == CublasMath::tf32 && !is_half(call.input_type) ? CUBLAS_COMPUTE_32F_FAST_TF32
                                                                    : CUBLAS_COMPUTE_32F;
}

/// A real product reads only the first part of each scalar.
template <class Real>
cublasStatus_t queue_product(cublasHandle_t handle, const CublasCall& call) {
  alignas(2 * sizeof(Real)) const std::complex<Real> alpha(call.alpha);
  alignas(2 * sizeof(Real)) const std::complex<Real> beta(call.beta);
  const BlasShape& shape = call.shape;
  const cudaDataType input = type_of(call.input_type);
  const cudaDataType output = type_of(call.output_type);
  if (call.has_tables) {
    return cublas().multiply_tables(handle, operation_of(shape.a), operation_of(shape.b), shape.m, shape.n,
                                    shape.k, &alpha, static_cast<const void* const*>(call.a), input,
                                    shape.a.leading, static_cast<const void* const*>(call.b), input,
                                    shape.b.leading, &beta, static_cast<void* const*>(call.c), output,
                                    shape.c_leading, call.batch.length, arithmetic_of(call),
                                    CUBLAS_GEMM_DEFAULT);
  }
  if (call.batch.length == 1) {
    return cublas().multiply(handle, operation_of(shape.a), operation_of(shape.b), shape.m, shape.n, shape.k,
                             &alpha, call.a, input, shape.a.leading, call.b, input, shape.b.leading, &beta,
                             call.c, output, shape.c_leading, arithmetic_of(call), CUBLAS_GEMM_DEFAULT);
  }
  return cublas().multiply_batch(handle, operation_of(shape.a), operation_of(shape.b), shape.m, shape.n,
                                 shape.k, &alpha, call.a, input, shape.a.leading, call.batch.a_stride, call.b,
                                 input, shape.b.leading, call.batch.b_stride, &beta, call.c, output,
                                 shape.c_leading, call.batch.c_stride, call.batch.length, arithmetic_of(call),
                                 CUBLAS_GEMM_DEFAULT);
}

}  // namespace

Cublas::Cublas(const Device& device, CublasMath math) {
  if (device.is_offline()) return;
  if (math == CublasMath::bf16x9) require_bf16x9();
  handle_ = shared_handle(device);
}

void Cublas::multiply(const CublasCall& call, std::span<std::byte> workspace, Stream stream) const {
  auto* const handle = static_cast<cublasHandle_t>(handle_->owner.get());
  const std::scoped_lock lock(handle_->mutex);
  // cuBLAS loads each kernel when it first needs it, which must not count as a part of a capture.
  const OutsideCapture outside;
  // Setting the stream resets the workspace, so it comes first.
  check_cublas(cublas().set_stream(handle, handle_of(stream)), Status::device_error, "use the stream");
  check_cublas(cublas().set_workspace(handle, workspace.data(), workspace.size()), Status::device_error,
               "use the workspace");
  const cublasMath_t mode = call.math == CublasMath::strict ? CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION
                                                            : CUBLAS_DEFAULT_MATH;
  check_cublas(cublas().set_math_mode(handle, mode), Status::device_error, "set its math mode");
  check_cublas(
      is_double(call.input_type) ? queue_product<double>(handle, call) : queue_product<float>(handle, call),
      Status::device_error, "run the product");
}

}  // namespace tilefly::gpu
