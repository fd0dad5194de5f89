// cuBLAS's products, in cuBLAS's own terms.
#pragma once

#include <complex>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "gpu/device.hpp"
#include "problem/blas_shape.hpp"

namespace tilefly::gpu {

enum class CublasMath : std::uint8_t {
  standard,  ///< cuBLAS's default mode.
  strict,    ///< The same, but partial sums are never kept in half precision.
  tf32,      ///< Single-precision inputs may be rounded to 11 bits.
  bf16x9,    ///< Single-precision inputs may be split, without loss, into three bf16 values each.
};

struct CublasCall {
  DType input_type = DType::f32;
  DType output_type = DType::f32;
  CublasMath math = CublasMath::standard;
  BlasShape shape{};
  BatchAxis batch{};  ///< No stride is negative.

  /// Then a, b and c are dense tables in device memory, with a pointer for each member.
  bool has_tables = false;

  // Each matrix is aligned to its whole element. Those in tables need more: see cublas_tables.cpp.
  const void* a = nullptr;
  const void* b = nullptr;
  void* c = nullptr;
  std::complex<double> alpha = 1;
  std::complex<double> beta = 0;
};

/// Making and using one need a DeviceScope. It may be dropped whenever a Buffer may.
class Cublas {
 public:
  struct Handle;

  /// Throws unsupported if cuBLAS is missing, cannot start, or is too old for `math`.
  Cublas(const Device& device, CublasMath math);

  /// Safe from many threads and streams, given a workspace for each.
  void multiply(const CublasCall& call, std::span<std::byte> workspace, Stream stream) const;

 private:
  std::shared_ptr<Handle> handle_;
};

}  // namespace tilefly::gpu
