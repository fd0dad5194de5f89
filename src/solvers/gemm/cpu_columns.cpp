#include "solvers/gemm/cpu_columns.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "kernels/gemm/update.cuh"

// Every function that handles a vector is inlined into one that is compiled for its instruction set.
#define TILEFLY_IN_CALLER [[gnu::always_inline]] inline

namespace tilefly {
namespace {

using kernels::Batch;
using kernels::Complex;
using kernels::Product;

template <class Value, int Bytes>
class Columns {
  using Real = kernels::RealOf<Value>;
  using Vector [[gnu::vector_size(Bytes)]] = Real;
  static constexpr int parts = kernels::parts_of<Value>;
  static constexpr int lanes = Bytes / sizeof(Real);
  static constexpr int rows = lanes / parts;

 public:
  /// The last vector of a column overlaps the one before, and leaves the rows that are done as they are.
  TILEFLY_IN_CALLER static void multiply(const Product& product, const Batch& batch) {
    for (std::int64_t done = 0; done < product.a.lines; done += rows) {
      const std::int64_t row = std::min<std::int64_t>(done, product.a.lines - rows);
      from_column<8 / parts>(product, batch, {row, 0}, static_cast<int>(done - row));
    }
  }

 private:
  template <int Width>
  TILEFLY_IN_CALLER static void from_column(const Product& product, const Batch& batch,
                                            kernels::Corner corner, int rows_done) {
    for (; corner.column + Width <= product.b.lines; corner.column += Width) {
      patches<Width>(product, batch, corner, rows_done, std::make_integer_sequence<int, lanes>{});
    }
    if constexpr (Width > 1) from_column<Width / 2>(product, batch, corner, rows_done);
  }

  /// sum += i values
  template <int... Lane>
  TILEFLY_IN_CALLER static void add_turned(Vector& sum, const Vector& values) {
    sum += Vector{(Lane % 2 == 0 ? -1 : 1)...} * Vector{values[Lane ^ 1]...};
  }

  /// sum += factor values
  template <int... Lane>
  TILEFLY_IN_CALLER static void add_multiple(Vector& sum, Value factor, const Vector& values) {
    if constexpr (parts == 1) {
      sum += factor * values;
    } else {
      sum += factor.re * values;
      add_turned<Lane...>(sum, factor.im * values);
    }
  }

  template <int Width, int... Lane>
  TILEFLY_IN_CALLER static void patches(const Product& product, const Batch& batch, kernels::Corner corner,
                                        int rows_done, std::integer_sequence<int, Lane...> /*lanes*/) {
    const PatchMembers<Value> members(product, batch, corner);
    const kernels::Operand a = product.a;
    const kernels::Operand b = product.b;
    const std::int64_t c_stride = product.c_column_stride;
    const auto factors = kernels::factors_of<Value>(product);
    const std::int64_t depth = kernels::is_zero(factors.alpha) ? 0 : product.depth;
    const bool reads_c = !kernels::is_zero(factors.beta);
    const Real b_sign = b.conjugate ? -1 : 1;
    const auto is_done = Vector{Lane...} < static_cast<Real>(rows_done * parts);
    for (std::int64_t member = 0; member < batch.length; ++member) {
      Vector sums[Width * parts]{};  // By each part of b.
      for (std::int64_t index = 0; index < depth; ++index) {
        Vector left;
        std::memcpy(&left, members.a[member] + index * a.depth_stride, Bytes);
        const auto* const right = reinterpret_cast<const Real*>(members.b[member] + index * b.depth_stride);
        TILEFLY_UNROLL
        for (int sum = 0; sum < Width * parts; ++sum)
          sums[sum] += left * right[sum / parts * b.line_stride * parts + sum % parts];
      }
      Value* const output = members.c[member];
      TILEFLY_UNROLL
      for (int column = 0; column < Width; ++column) {
        Vector old{};
        if (reads_c || rows_done > 0) std::memcpy(&old, output + column * c_stride, Bytes);
        if constexpr (parts == 2) add_turned<Lane...>(sums[2 * column], b_sign * sums[2 * column + 1]);
        Vector result{};
        if (depth > 0) add_multiple<Lane...>(result, factors.alpha, sums[column * parts]);
        if (reads_c) add_multiple<Lane...>(result, factors.beta, old);
        result = is_done ? old : result;
        std::memcpy(static_cast<void*>(output + column * c_stride), &result, Bytes);
      }
    }
  }
};

template <class Value>
void multiply_on_16_bytes(const Product& product, const Batch& batch) {
  Columns<Value, 16>::multiply(product, batch);
}

#ifdef __x86_64__
template <class Value>
[[gnu::target("avx2,fma")]] void multiply_on_32_bytes(const Product& product, const Batch& batch) {
  Columns<Value, 32>::multiply(product, batch);
}

template <class Value>
[[gnu::target("avx512f")]] void multiply_on_64_bytes(const Product& product, const Batch& batch) {
  Columns<Value, 64>::multiply(product, batch);
}
#endif

template <class Value>
std::optional<ColumnKernel> widest_kernel(std::int64_t rows) {
  constexpr std::int64_t least = 16 / sizeof(Value);
#ifdef __x86_64__
  if (rows >= 4 * least && __builtin_cpu_supports("avx512f"))
    return ColumnKernel{multiply_on_64_bytes<Value>, 4 * least};
  if (rows >= 2 * least && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    return ColumnKernel{multiply_on_32_bytes<Value>, 2 * least};
  }
#endif
  if (rows >= least) return ColumnKernel{multiply_on_16_bytes<Value>, least};
  return std::nullopt;
}

}  // namespace

std::optional<ColumnKernel> column_kernel(const GemmProblem& problem) {
  if (problem.a.row_stride != 1 || problem.c.row_stride != 1 || problem.a.conjugate) return std::nullopt;
  const bool complex = is_complex(problem.input_type);
  if (is_double(problem.input_type))
    return (complex ? widest_kernel<Complex<double>> : widest_kernel<double>)(problem.m);
  return (complex ? widest_kernel<Complex<float>> : widest_kernel<float>)(problem.m);
}

}  // namespace tilefly
