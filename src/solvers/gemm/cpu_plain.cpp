// Any product on the CPU with our own kernel: for builds without a BLAS, and for work too small to call one.
#include <array>

#include "kernels/gemm/elements.cuh"
#include "machine/cpu_profile.hpp"
#include "solvers/gemm/cpu_blocks.hpp"

namespace tilefly {
namespace {

/// Three blocks of this side stay in a core's own cache.
constexpr std::int64_t block_side = 128;

// A patch of sums stays in registers while the whole depth goes by. This one fills half of SSE2's with
// floats.
constexpr std::int64_t patch_rows = 8;
constexpr std::int64_t patch_columns = 4;

/// In single precision, with the baseline instruction set.
constexpr double operations_per_second = 5 * machine::cpu::clock_hertz;

template <class Value>
void multiply_patch(const DenseBlocks& blocks, std::int64_t first_row, std::int64_t first_column) {
  const Value* a = static_cast<const Value*>(blocks.a) + first_row;
  const Value* b = static_cast<const Value*>(blocks.b) + first_column;
  std::array<std::array<Value, patch_rows>, patch_columns> patch{};
  for (std::int64_t index = 0; index < blocks.depth; ++index) {
    TILEFLY_UNROLL
    for (std::int64_t column = 0; column < patch_columns; ++column) {
      TILEFLY_UNROLL
      for (std::int64_t row = 0; row < patch_rows; ++row) {
        kernels::add_product(patch[column][row], a[index * blocks.rows + row],
                             b[index * blocks.columns + column]);
      }
    }
  }
  for (std::int64_t column = 0; column < patch_columns; ++column) {
    Value* const sums = static_cast<Value*>(blocks.sums) + (first_column + column) * blocks.rows + first_row;
    for (std::int64_t row = 0; row < patch_rows; ++row) sums[row] = sums[row] + patch[column][row];
  }
}

template <class Real>
void multiply_as(const DenseBlocks& blocks) {
  const auto multiply =
      is_complex(blocks.type) ? multiply_patch<kernels::Complex<Real>> : multiply_patch<Real>;
  for (std::int64_t column = 0; column < blocks.columns; column += patch_columns) {
    for (std::int64_t row = 0; row < blocks.rows; row += patch_rows) multiply(blocks, row, column);
  }
}

Offer offer(const GemmProblem& problem, const Target& target, Planner& /*planner*/) {
  const bool wide = is_double(problem.input_type);
  return offer_one(blocked_candidate(arranged(problem),
                                     {.multiply = wide ? multiply_as<double> : multiply_as<float>,
                                      .side = block_side,
                                      .row_multiple = patch_rows,
                                      .column_multiple = patch_columns,
                                      .threads = target.threads,
                                      .operations_per_second = operations_per_second / (wide ? 2 : 1)}));
}

}  // namespace

extern const Solver cpu_plain_product_solver = make_solver<GemmProblem, offer>("cpu-plain", Place::cpu);

}  // namespace tilefly
