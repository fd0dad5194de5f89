// How the host describes a product to a kernel. Strides count elements.
#pragma once

#include "kernels/common/complex.cuh"

namespace tilefly::kernels {

/// a or b, seen alike: its lines are a's rows or b's columns, and its depth runs along k.
struct Operand {
  const void* data;
  Int64 lines;
  Int64 line_stride;
  Int64 depth_stride;
  bool conjugate;
};

/// alpha or beta.
struct Scalar {
  Complex<double> value;
  const void* address;  ///< If not null, the value is read from here instead.
  bool conjugate;       ///< Applies to what is read from `address`.
};

/// c = alpha a b + beta c. Kernels store fastest where c's row stride is 1.
struct Product {
  Operand a;
  Operand b;
  Int64 depth;
  void* c;
  Int64 c_row_stride;
  Int64 c_column_stride;
  Scalar alpha;
  Scalar beta;
};

/// Where a part of c starts.
struct Corner {
  Int64 row;
  Int64 column;
};

struct Batch {
  Int64 length;
  Int64 a_stride;
  Int64 b_stride;
  Int64 c_stride;
};

/// The product at `index` of a batch.
template <class Input, class Output>
TILEFLY_INLINE Product batch_member(Product product, const Batch& batch, Int64 index) {
  product.a.data = static_cast<const Input*>(product.a.data) + index * batch.a_stride;
  product.b.data = static_cast<const Input*>(product.b.data) + index * batch.b_stride;
  product.c = static_cast<Output*>(product.c) + index * batch.c_stride;
  return product;
}

TILEFLY_INLINE constexpr Int64 tiles_over(Int64 length, int tile) { return (length + tile - 1) / tile; }

/// Whether neighbours along k lie closer together than neighbouring lines do.
TILEFLY_INLINE constexpr bool runs_along_depth(const Operand& operand) {
  const Int64 along = operand.depth_stride < 0 ? -operand.depth_stride : operand.depth_stride;
  const Int64 across = operand.line_stride < 0 ? -operand.line_stride : operand.line_stride;
  return across == 0 || (along != 0 && along < across);
}

}  // namespace tilefly::kernels
