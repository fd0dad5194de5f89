// How the host describes a product to a kernel. Strides count elements.
#pragma once

#include "kernels/common/complex.cuh"

namespace tilefly::kernels {

inline constexpr int warp_threads = 32;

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

/// Which arrays are given as tables of pointers, one to each matrix. Batch strides then count a table's
/// entries.
struct Tables {
  bool a;
  bool b;
  bool c;
  // For a part of a product: the bytes from where an entry points to where the part starts.
  Int64 a_offset = 0;
  Int64 b_offset = 0;
  Int64 c_offset = 0;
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
  Tables tables;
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

/// Moves a batch's product by `index` members.
TILEFLY_INLINE Product batch_member(Product product, const Batch& batch, Int64 index, Int64 input_bytes,
                                    Int64 output_bytes) {
  const auto step = [&](Int64 stride, bool is_table, Int64 element_bytes) {
    return index * stride * (is_table ? Int64{sizeof(void*)} : element_bytes);
  };
  product.a.data =
      static_cast<const char*>(product.a.data) + step(batch.a_stride, product.tables.a, input_bytes);
  product.b.data =
      static_cast<const char*>(product.b.data) + step(batch.b_stride, product.tables.b, input_bytes);
  product.c = static_cast<char*>(product.c) + step(batch.c_stride, product.tables.c, output_bytes);
  return product;
}

/// One member with its matrices' own addresses, in place of its entries in tables.
TILEFLY_INLINE Product looked_up(Product product) {
  const Tables& tables = product.tables;
  if (tables.a) product.a.data = *static_cast<const char* const*>(product.a.data) + tables.a_offset;
  if (tables.b) product.b.data = *static_cast<const char* const*>(product.b.data) + tables.b_offset;
  if (tables.c) product.c = *static_cast<char* const*>(product.c) + tables.c_offset;
  product.tables = {};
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
