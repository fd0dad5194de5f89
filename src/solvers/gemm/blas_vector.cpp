#include "solvers/gemm/blas_vector.hpp"

#include <algorithm>

#include "kernels/gemm/update.cuh"

namespace tilefly {
namespace {

/// With shorter sums, gemm is as fast. Longer ones it adds in blocks, and so more accurately than gemv.
constexpr std::int64_t least_depth = 16;
constexpr std::int64_t most_depth = 256;

/// With more, and short sums, the separate pass over the outputs costs more than gemv saves.
constexpr std::int64_t most_outputs = 256;

/// OpenBLAS would wake its threads for a larger piece of the matrix, which takes longer than the piece.
constexpr std::int64_t most_piece_elements = 4095;

/// Pieces are whole vectors of outputs.
constexpr std::int64_t piece_length(std::int64_t depth) { return most_piece_elements / depth / 4 * 4; }

/// gemv cannot conjugate its vector, nor its matrix without transposing it, so a copy of the vector and the
/// sums are conjugated instead. The sums are kept apart from c, which would otherwise be rounded at each
/// term.
template <class Value>
void multiply(const BlasTurn& turn, const kernels::Product& product) {
  const BlasShape& shape = turn.shape();
  const bool one_column = shape.n == 1;
  const kernels::Operand matrix = one_column ? product.a : product.b;
  const kernels::Operand vector = one_column ? product.b : product.a;
  const BlasOperand stored = one_column ? shape.a : shape.b;
  const bool transposed = (stored.operation == 'N') != one_column;
  const std::int64_t output_stride = one_column ? product.c_row_stride : product.c_column_stride;
  const auto factors = kernels::factors_of<Value>(product);

  Value terms[most_depth];
  for (std::int64_t index = 0; index < shape.k; ++index) {
    terms[index] = kernels::conjugate_if(vector.conjugate != matrix.conjugate,
                                         static_cast<const Value*>(vector.data)[index * vector.depth_stride]);
  }
  const std::int64_t length = piece_length(shape.k);
  for (std::int64_t first = 0; first < matrix.lines; first += length) {
    const std::int64_t count = std::min<std::int64_t>(length, matrix.lines - first);
    Value sums[piece_length(least_depth)];
    std::fill_n(sums, count, Value{});
    turn.add_matrix_times_vector(
        {.transposed = transposed,
         .outputs = count,
         .depth = shape.k,
         .matrix = static_cast<const Value*>(matrix.data) + first * matrix.line_stride,
         .leading = stored.leading,
         .vector = terms,
         .sums = sums});
    for (std::int64_t index = 0; index < count; ++index) {
      kernels::update_output(static_cast<Value*>(product.c) + (first + index) * output_stride,
                             kernels::conjugate_if(matrix.conjugate, sums[index]), factors);
    }
  }
}

}  // namespace

bool suits_gemv(DType type, const BlasShape& shape) {
  return is_complex(type) && (shape.m == 1 || shape.n == 1) && shape.k >= least_depth &&
         shape.k <= most_depth && shape.m * shape.n <= most_outputs;
}

void multiply_on_gemv(const BlasTurn& turn, const kernels::Product& product) {
  (is_double(turn.type()) ? multiply<kernels::Complex<double>> : multiply<kernels::Complex<float>>)(turn,
                                                                                                    product);
}

}  // namespace tilefly
