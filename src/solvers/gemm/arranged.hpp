// What every product solver starts with: the problem in the form that suits kernels, and a run's addresses.
#pragma once

#include <cstdint>
#include <optional>

#include "kernels/gemm/arguments.cuh"
#include "planner/plan.hpp"
#include "problem/blas_shape.hpp"
#include "problem/gemm_problem.hpp"

namespace tilefly {

/// A problem in which c's rows are closer together than its columns, and in which a batch that shares one
/// operand has become more rows or columns, where the strides allow it.
struct ArrangedProduct : GemmProblem {
  bool swapped = false;  ///< Whether it was transposed for that, so that a is the run's b.
};

ArrangedProduct arranged(const GemmProblem& problem);

/// Its transpose.
ArrangedProduct flipped(const ArrangedProduct& problem);

struct BlasProduct {
  ArrangedProduct problem;
  BlasShape shape;
};

/// The problem arranged so that the BLAS can express its members, if that is possible.
std::optional<BlasProduct> arranged_for_blas(const GemmProblem& problem);

/// The first product of a run's batch. Host scalars are read now.
kernels::Product product_of(const ArrangedProduct& problem, const Run& run);

/// `product` with each array's start moved by so many elements, or entries if it is a table.
kernels::Product moved(const GemmProblem& problem, kernels::Product product, std::int64_t a_offset,
                       std::int64_t b_offset, std::int64_t c_offset);

/// `product` with each matrix's start moved by so many elements, also if it is reached through a table.
kernels::Product moved_within(const GemmProblem& problem, kernels::Product product, std::int64_t a_offset,
                              std::int64_t b_offset, std::int64_t c_offset);

/// Product number `index` of the problem's batch, given the first. The last axis counts fastest.
kernels::Product member_of(const GemmProblem& problem, const kernels::Product& first, std::int64_t index);

/// The product for a block of c, of at most so many rows and columns.
kernels::Product block_of(const GemmProblem& problem, const kernels::Product& whole, kernels::Corner corner,
                          std::int64_t rows, std::int64_t columns);

/// Removes the longest batch axis that is `usable`, and returns it; one of length 1 if there is none.
BatchAxis take_batch_axis(GemmProblem& problem, bool (*usable)(const BatchAxis&));

inline kernels::Batch batch_of(const BatchAxis& axis) {
  return {
      .length = axis.length, .a_stride = axis.a_stride, .b_stride = axis.b_stride, .c_stride = axis.c_stride};
}

/// Whether the host can tell that a and b must not be read.
bool has_zero_alpha(const kernels::Product& product);

/// Real multiplications and additions in a product of this size, for each member of the batch.
double operations_of(DType type, std::int64_t m, std::int64_t n, std::int64_t k);

/// The bytes of a, b and c, for the whole batch.
double traffic_of(const GemmProblem& problem);

}  // namespace tilefly
