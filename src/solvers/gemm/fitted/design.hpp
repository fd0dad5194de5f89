// One way to run the fitted product: kernels/gemm/fitted_shape.cuh has the idea.
#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "kernels/gemm/fitted_shape.cuh"
#include "solvers/gemm/arranged.hpp"
#include "solvers/gemm/product_kernel.hpp"

namespace tilefly::fitted {

using kernels::Box;
using kernels::ByRole;
using kernels::column_role;
using kernels::depth_role;
using kernels::FittedShape;
using kernels::member_role;
using kernels::row_role;

/// The widest access to either memory.
inline constexpr int access_bytes = 16;

/// a, b or c in device memory.
struct Array {
  std::array<int, 3> roles;
  ByRole<std::int64_t> strides;
  bool conjugate;
  bool is_table;
};

/// A problem in the kernel's terms.
struct Work {
  explicit Work(ArrangedProduct problem);

  [[nodiscard]] int value_bytes() const { return static_cast<int>(size_of(looped.input_type)); }
  [[nodiscard]] int widest_access() const { return access_bytes / value_bytes(); }
  [[nodiscard]] std::int64_t outputs() const;

  ArrangedProduct looped;  ///< With the batch axes that tiles do not span.
  BatchAxis batch;         ///< The batch axis that tiles span.
  ByRole<std::int64_t> lengths;
  Array a;
  Array b;
  Array c;
  Array partial_sums;  ///< What takes c's place under split-k.
};

struct Design {
  FittedShape shape{};
  int partials = 1;  ///< Split-k: how many blocks share k, which the kernel calls the depth.
  int resident = 1;  ///< How many blocks a multiprocessor is to hold.
  double seconds = 0;
};

/// The grid's blocks along each axis, for one index of the batch axes that tiles do not span.
ByRole<std::int64_t> blocks_of(const Work& work, const Design& design);

std::size_t shared_bytes_of(const Work& work, const FittedShape& shape);
std::string variant_of(const Design& design);
ProductCode code_of(const Work& work, const Design& design);

}  // namespace tilefly::fitted
