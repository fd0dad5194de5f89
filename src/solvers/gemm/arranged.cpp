#include "solvers/gemm/arranged.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "kernels/gemm/update.cuh"

namespace tilefly {
namespace {

using kernels::Complex;

/// Joins to the rows each batch axis that shares b and carries on where the rows of a and c end.
void fold_into_rows(GemmProblem& problem) {
  if (problem.a.is_table || problem.c.is_table) return;
  for (std::size_t index = problem.batch.size(); index-- > 0;) {
    const BatchAxis axis = problem.batch[index];
    const bool carries_on = axis.a_stride == problem.m * problem.a.row_stride &&
                            axis.c_stride == problem.m * problem.c.row_stride;
    // Rows that are all one row would be a layout that no BLAS takes.
    if (axis.b_stride != 0 || axis.a_stride == 0 || (problem.m > 1 && !carries_on)) continue;
    problem.a.row_stride = axis.a_stride / problem.m;
    problem.c.row_stride = axis.c_stride / problem.m;
    problem.m *= axis.length;
    problem.batch.erase(problem.batch.begin() + static_cast<std::ptrdiff_t>(index));
  }
}

template <class Real>
Complex<double> read_scalar(const void* address, DType type) {
  const auto* const parts = static_cast<const Real*>(address);
  return {parts[0], is_complex(type) ? parts[1] : 0};
}

kernels::Scalar scalar_of(const void* address, ScalarLayout layout, DType type, double absent) {
  if (address == nullptr) return {.value = {absent, 0}, .address = nullptr, .conjugate = false};
  if (layout.on_device) return {.value = {}, .address = address, .conjugate = layout.conjugate};
  const auto value = is_double(type) ? read_scalar<double>(address, type) : read_scalar<float>(address, type);
  return {.value = kernels::conjugate_if(layout.conjugate, value), .address = nullptr, .conjugate = false};
}

}  // namespace

ArrangedProduct flipped(const ArrangedProduct& problem) { return {transposed(problem), !problem.swapped}; }

ArrangedProduct arranged(const GemmProblem& problem) {
  ArrangedProduct result{problem};
  for (int side = 0; side < 2; ++side) {
    fold_into_rows(result);
    result = flipped(result);
  }
  const bool rows_are_closer =
      result.n == 1 || (result.m > 1 && std::abs(result.c.row_stride) <= std::abs(result.c.column_stride));
  return rows_are_closer ? result : flipped(result);
}

std::optional<BlasProduct> arranged_for_blas(const GemmProblem& problem) {
  const ArrangedProduct best = arranged(problem);
  const ArrangedProduct given{problem};
  for (const ArrangedProduct& form : {best, flipped(best), given, flipped(given)}) {
    if (const auto shape = blas_shape(form)) return BlasProduct{.problem = form, .shape = *shape};
  }
  return std::nullopt;
}

kernels::Product product_of(const ArrangedProduct& problem, const Run& run) {
  const void* const first = run.input(1);
  const void* const second = run.input(2);
  const DType type = scalar_type(problem);
  return {.a = {.data = problem.swapped ? second : first,
                .lines = problem.m,
                .line_stride = problem.a.row_stride,
                .depth_stride = problem.a.column_stride,
                .conjugate = problem.a.conjugate},
          .b = {.data = problem.swapped ? first : second,
                .lines = problem.n,
                .line_stride = problem.b.column_stride,
                .depth_stride = problem.b.row_stride,
                .conjugate = problem.b.conjugate},
          .depth = problem.k,
          .c = run.output(),
          .c_row_stride = problem.c.row_stride,
          .c_column_stride = problem.c.column_stride,
          .alpha = scalar_of(run.input(0), problem.alpha, type, 1),
          .beta = scalar_of(run.input(3), problem.beta, type, 0),
          .tables = {.a = problem.a.is_table, .b = problem.b.is_table, .c = problem.c.is_table}};
}

kernels::Product moved(const GemmProblem& problem, kernels::Product product, std::int64_t a_offset,
                       std::int64_t b_offset, std::int64_t c_offset) {
  return kernels::batch_member(product, {1, a_offset, b_offset, c_offset}, 1,
                               static_cast<std::int64_t>(size_of(problem.input_type)),
                               static_cast<std::int64_t>(size_of(problem.output_type)));
}

kernels::Product moved_within(const GemmProblem& problem, kernels::Product product, std::int64_t a_offset,
                              std::int64_t b_offset, std::int64_t c_offset) {
  kernels::Tables& tables = product.tables;
  if (tables.a) tables.a_offset += in_bytes(std::exchange(a_offset, 0), problem.input_type);
  if (tables.b) tables.b_offset += in_bytes(std::exchange(b_offset, 0), problem.input_type);
  if (tables.c) tables.c_offset += in_bytes(std::exchange(c_offset, 0), problem.output_type);
  return moved(problem, product, a_offset, b_offset, c_offset);
}

kernels::Product member_of(const GemmProblem& problem, const kernels::Product& first, std::int64_t index) {
  kernels::Product product = first;
  for (auto axis = problem.batch.rbegin(); index != 0; ++axis) {
    const std::int64_t place = index % axis->length;
    product = moved(problem, product, place * axis->a_stride, place * axis->b_stride, place * axis->c_stride);
    index /= axis->length;
  }
  return product;
}

kernels::Product block_of(const GemmProblem& problem, const kernels::Product& whole, kernels::Corner corner,
                          std::int64_t rows, std::int64_t columns) {
  kernels::Product block =
      moved_within(problem, whole, corner.row * whole.a.line_stride, corner.column * whole.b.line_stride,
                   corner.row * whole.c_row_stride + corner.column * whole.c_column_stride);
  block.a.lines = std::min<std::int64_t>(rows, whole.a.lines - corner.row);
  block.b.lines = std::min<std::int64_t>(columns, whole.b.lines - corner.column);
  return block;
}

BatchAxis take_batch_axis(GemmProblem& problem, bool (*usable)(const BatchAxis&)) {
  const auto longest = std::ranges::max_element(
      problem.batch, {}, [&](const BatchAxis& axis) { return usable(axis) ? axis.length : 0; });
  if (longest == problem.batch.end() || !usable(*longest)) return {};
  const BatchAxis axis = *longest;
  problem.batch.erase(longest);
  return axis;
}

bool has_zero_alpha(const kernels::Product& product) {
  return product.alpha.address == nullptr && kernels::is_zero(product.alpha.value);
}

double operations_of(DType type, std::int64_t m, std::int64_t n, std::int64_t k) {
  return (is_complex(type) ? 8 : 2) * static_cast<double>(m) * static_cast<double>(n) *
         static_cast<double>(k);
}

double traffic_of(const GemmProblem& problem) {
  const auto bytes = [&](std::int64_t rows, std::int64_t columns, DType type,
                         std::int64_t BatchAxis::* stride) {
    double total =
        static_cast<double>(rows) * static_cast<double>(columns) * static_cast<double>(size_of(type));
    for (const BatchAxis& axis : problem.batch)
      total *= axis.*stride == 0 ? 1 : static_cast<double>(axis.length);
    return total;
  };
  return bytes(problem.m, problem.k, problem.input_type, &BatchAxis::a_stride) +
         bytes(problem.k, problem.n, problem.input_type, &BatchAxis::b_stride) +
         bytes(problem.m, problem.n, problem.output_type, &BatchAxis::c_stride);
}

}  // namespace tilefly
