// The members of a batch in host memory, whether strided or in a table.
#pragma once

#include <cstdint>

#include "kernels/gemm/plain_shape.cuh"

namespace tilefly {

/// Where one array's patch is in each member.
template <class Value>
class Members {
 public:
  Members(const void* data, bool is_table, std::int64_t stride, std::int64_t offset)
      : data_(const_cast<void*>(data)), is_table_(is_table), stride_(stride), offset_(offset) {}

  Value* operator[](std::int64_t member) const {
    return offset_ + (is_table_ ? static_cast<Value**>(data_)[member * stride_]
                                : static_cast<Value*>(data_) + member * stride_);
  }

 private:
  void* data_;
  bool is_table_;
  std::int64_t stride_;
  std::int64_t offset_;
};

/// The patch of c that starts at `corner`, with the rows of a and the columns of b that make it.
template <class Value>
struct PatchMembers {
  PatchMembers(const kernels::Product& product, const kernels::Batch& batch, kernels::Corner corner)
      : a(product.a.data, product.tables.a, batch.a_stride, corner.row * product.a.line_stride),
        b(product.b.data, product.tables.b, batch.b_stride, corner.column * product.b.line_stride),
        c(product.c, product.tables.c, batch.c_stride,
          corner.row * product.c_row_stride + corner.column * product.c_column_stride) {}

  Members<Value> a;
  Members<Value> b;
  Members<Value> c;
};

/// Computes every member of `batch`.
using RunMultiplier = void (*)(const kernels::Product& product, const kernels::Batch& batch);

}  // namespace tilefly
