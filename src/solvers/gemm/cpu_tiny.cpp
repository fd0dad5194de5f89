// A batch of tiny products on the CPU, straight from the caller's arrays. One patch of c is computed for a
// whole run of members before the next, so that a member costs neither a call nor a choice of code.
#include <algorithm>
#include <array>
#include <utility>

#include "base/checked.hpp"
#include "base/threads.hpp"
#include "kernels/gemm/update.cuh"
#include "machine/cpu_profile.hpp"
#include "planner/solver.hpp"
#include "solvers/gemm/arranged.hpp"
#include "solvers/gemm/cpu_columns.hpp"

namespace tilefly {
namespace {

using kernels::Batch;
using kernels::Complex;
using kernels::Product;

/// Longer sides no longer stay in the cache from one patch to the next.
constexpr std::int64_t longest_side = 64;

/// A run of members stays in the first-level cache.
constexpr std::int64_t run_bytes = 16 << 10;

/// A patch of this side fills the baseline instruction set's registers.
constexpr int patch_side(bool complex) { return complex ? 2 : 4; }

// Measured on one core: a patch's time for each index of the depth, and to store an output. Then the same for
// a vector of one column.
constexpr double step_cycles = 15;
constexpr double output_cycles = 2.1;
constexpr double vector_step_cycles = 1.65;
constexpr double vector_output_cycles = 3;

template <class Value, int Rows, int Columns>
void multiply_patches(const Product& product, const Batch& batch, kernels::Corner corner) {
  const kernels::Operand a = product.a;
  const kernels::Operand b = product.b;
  const std::int64_t row_stride = product.c_row_stride;
  const std::int64_t column_stride = product.c_column_stride;
  const PatchMembers<Value> members(product, batch, corner);
  const auto factors = kernels::factors_of<Value>(product);
  const std::int64_t depth = kernels::is_zero(factors.alpha) ? 0 : product.depth;
  for (std::int64_t member = 0; member < batch.length; ++member) {
    Value sums[Rows * Columns]{};
    for (std::int64_t index = 0; index < depth; ++index) {
      const Value* const left = members.a[member] + index * a.depth_stride;
      const Value* const right = members.b[member] + index * b.depth_stride;
      TILEFLY_UNROLL
      for (int sum = 0; sum < Rows * Columns; ++sum) {
        kernels::add_product(sums[sum], kernels::conjugate_if(a.conjugate, left[sum % Rows * a.line_stride]),
                             kernels::conjugate_if(b.conjugate, right[sum / Rows * b.line_stride]));
      }
    }
    Value* const output = members.c[member];
    const auto all = [](int) { return true; };
    const auto place = [&](int sum) {
      return output + (sum % Rows * row_stride + sum / Rows * column_stride);
    };
    kernels::apply_factors(sums, factors, all, place, kernels::NoEpilogue<Value>{});
    kernels::store_results(sums, all, place, kernels::NoEpilogue<Value>{});
  }
}

template <class Value>
void multiply_run(const Product& product, const Batch& batch) {
  constexpr int side = patch_side(kernels::parts_of<Value> == 2);
  static constexpr auto by_size = []<int... Size>(std::integer_sequence<int, Size...>) {
    return std::array{multiply_patches<Value, Size % side + 1, Size / side + 1>...};
  }(std::make_integer_sequence<int, side * side>{});
  for (std::int64_t column = 0; column < product.b.lines; column += side) {
    const std::int64_t columns = std::min<std::int64_t>(side, product.b.lines - column);
    for (std::int64_t row = 0; row < product.a.lines; row += side) {
      const std::int64_t rows = std::min<std::int64_t>(side, product.a.lines - row);
      by_size[(columns - 1) * side + rows - 1](product, batch, {row, column});
    }
  }
}

RunMultiplier multiplier_for(DType type) {
  if (is_double(type)) return is_complex(type) ? multiply_run<Complex<double>> : multiply_run<double>;
  return is_complex(type) ? multiply_run<Complex<float>> : multiply_run<float>;
}

double member_cycles(const GemmProblem& problem, const std::optional<ColumnKernel>& vectors) {
  const bool complex = is_complex(problem.input_type);
  const auto k = static_cast<double>(problem.k);
  if (vectors) {
    const auto count =
        static_cast<double>(divide_up(problem.m, vectors->rows) * problem.n * (complex ? 2 : 1));
    return count * (k * vector_step_cycles + vector_output_cycles);
  }
  const int side = patch_side(complex);
  return static_cast<double>(divide_up(problem.m, side) * divide_up(problem.n, side)) * k * step_cycles +
         static_cast<double>(problem.m * problem.n) * output_cycles;
}

Offer offer(const GemmProblem& given, const Target& target, Planner& /*planner*/) {
  if (is_half(given.input_type)) return decline("it takes no half precision");
  if (std::max({given.m, given.n, given.k}) > longest_side)
    return decline("m, n or k is over {}", longest_side);
  // Unlike the other solvers it keeps a batch that shares an input, whose members are its unit of work.
  const bool flips = !column_kernel(given) && column_kernel(transposed(given));
  ArrangedProduct looped{flips ? transposed(given) : given, flips};
  const std::optional<ColumnKernel> vectors = column_kernel(looped);
  const BatchAxis batch = take_batch_axis(looped, [](const BatchAxis&) { return true; });
  const auto [m, n, k] = std::tuple(given.m, given.n, given.k);
  const auto member_bytes = (m * k + k * n + m * n) * static_cast<std::int64_t>(size_of(given.input_type));
  const std::int64_t run_length = divide_up(run_bytes, member_bytes);
  const std::int64_t runs_each = divide_up(batch.length, run_length);
  const std::int64_t runs = runs_each * batch_count(looped);

  const double seconds = machine::cpu::seconds_of_cycles(static_cast<double>(batch_count(given)) *
                                                         member_cycles(looped, vectors));
  const auto workers =
      static_cast<int>(std::clamp(seconds / machine::cpu::least_thread_seconds, 1.0,
                                  static_cast<double>(std::min<std::int64_t>(target.threads, runs))));
  const auto run_all = [=, multiply = vectors ? vectors->multiply
                                              : multiplier_for(given.input_type)](const Run& run) {
    const Product first = product_of(looped, run);
    parallel_for(workers, runs, [&](std::int64_t begin, std::int64_t end, int /*worker*/) {
      for (std::int64_t index = begin; index < end; ++index) {
        const std::int64_t done = index % runs_each * run_length;
        Batch part = batch_of(batch);
        part.length = std::min(run_length, batch.length - done);
        multiply(moved(looped, member_of(looped, first, index / runs_each), done * batch.a_stride,
                       done * batch.b_stride, done * batch.c_stride),
                 part);
      }
    });
  };
  return offer_one({.variant = format("runs of {}", run_length),
                    .seconds = seconds / workers,
                    .build = [run_all] { return Plan{.run = run_all}; }});
}

}  // namespace

extern const Solver cpu_tiny_product_solver = make_solver<GemmProblem, offer>("cpu-tiny", Place::cpu);

}  // namespace tilefly
