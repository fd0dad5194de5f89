// The calls that libtilefly-cufft and libtilefly-cublas offer to the copy of Tilefly in libtilefly-preload.
// One copy serves them all, so that a process has one pool of workspace. Shapes are flat and hold no address,
// since they are the keys by which a call finds its plan. Strides count elements.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>

#include "compat/cuda/vendor_symbol.hpp"
#include "kernels/gemm/layer_arguments.cuh"
#include "problem/fft_problem.hpp"
#include "problem/gemm_problem.hpp"

namespace tilefly::compat::cuda {

inline constexpr Refusal bad_arguments = "it is empty, or its arguments are the vendor's to judge";

struct TransformShape {
  FftKind kind = FftKind::complex;
  DType precision = DType::f32;
  bool is_inverse = false;  ///< Of a complex transform.
  bool in_place = false;
  bool needs_work_area = false;  ///< In cuFFT, which tells that it takes several kernels.
  int rank = 0;                  ///< 0 if the plan is not known.
  std::array<Axis, 3> axes{};
  Axis batch{};

  bool operator==(const TransformShape&) const = default;
};

/// c = activation(alpha a b + beta c + bias), where beta may multiply an addend in c's place.
struct ProductShape {
  std::optional<DType> type{};  ///< Of a. Nothing for one that Tilefly has no name for.
  std::int64_t m = 0;
  std::int64_t n = 0;
  std::int64_t k = 0;
  MatrixLayout a{};
  MatrixLayout b{};
  MatrixLayout c{};
  BatchAxis batch{};
  bool has_device_scalars = false;
  bool has_addend = false;  ///< With c's layout.
  bool has_bias = false;    ///< A value for each row. c is then column-major.
  kernels::Activation activation = kernels::Activation::none;

  bool operator==(const ProductShape&) const = default;
};

inline double operations_of(const ProductShape& shape) {
  const double each = shape.type && is_complex(*shape.type) ? 8 : 2;
  return each * static_cast<double>(shape.m) * static_cast<double>(shape.n) * static_cast<double>(shape.k) *
         static_cast<double>(shape.batch.length);
}

/// Such a product takes cuBLAS a few microseconds, and leaves none to gain.
inline bool is_small(const ProductShape& shape) {
  constexpr double few_operations = 5e7;
  constexpr double few_elements = 2.5e5;
  const auto m = static_cast<double>(shape.m);
  const auto n = static_cast<double>(shape.n);
  const double elements =
      (m * n + (m + n) * static_cast<double>(shape.k)) * static_cast<double>(shape.batch.length);
  return operations_of(shape) < few_operations && elements < few_elements;
}

struct Offered {
  Refusal refusal = nullptr;  ///< If there is one, the call is only counted, and may be half read.
  void* stream = nullptr;
  std::span<std::byte> work_area{};  ///< What the program has lent to the vendor for this call.
  /// If not empty, a check that takes too long for a call that would be passed on anyway.
  std::function<Refusal()> last_check{};
};

struct OfferedTransform : Offered {
  TransformShape shape{};
  void* in = nullptr;
  void* out = nullptr;
};

struct OfferedProduct : Offered {
  ProductShape shape{};
  const void* alpha = nullptr;
  const void* a = nullptr;
  const void* b = nullptr;
  const void* beta = nullptr;
  void* c = nullptr;
  const void* addend = nullptr;
  const void* bias = nullptr;
};

enum class Answer : std::uint8_t {
  declined,  ///< No array has been touched that the call reads.
  queued,
  failed,  ///< Too late to pass it on.
};

}  // namespace tilefly::compat::cuda

#pragma GCC visibility push(default)
extern "C" {
tilefly::compat::cuda::Answer tilefly_private_offer_transform(
    const tilefly::compat::cuda::NextFunction* next,
    const tilefly::compat::cuda::OfferedTransform* call) noexcept;
tilefly::compat::cuda::Answer tilefly_private_offer_product(
    const tilefly::compat::cuda::NextFunction* next,
    const tilefly::compat::cuda::OfferedProduct* call) noexcept;
}
#pragma GCC visibility pop
