// What the recursions share. Each halves a square matrix of which one triangle is stored. That leaves two
// smaller calls of the same kind along the diagonal, and a full block beside them, which is a product's.
#pragma once

#include <array>

#include "base/checked.hpp"
#include "base/host_memory.hpp"
#include "compat/blas/dispatcher.hpp"

namespace tilefly::blas {

/// A run of the square matrix's rows, and the same of its columns.
struct Range {
  int first;
  int count;
};

/// The cut keeps to a multiple of this, so that most blocks fill whole tiles and share their plans.
inline constexpr int cut_multiple = 16;

/// `order` is above cut_multiple.
constexpr std::array<Range, 2> halves_of(int order) {
  const int cut = round_up(order / 2, cut_multiple);
  return {{{.first = 0, .count = cut}, {.first = cut, .count = order - cut}}};
}

/// The stored block beside the diagonal ones.
template <class Value>
Matrix<Value> off_diagonal(Matrix<Value> matrix, char triangle, int cut) {
  return triangle == 'L' ? matrix.from(cut, 0) : matrix.from(0, cut);
}

/// The rows of `matrix` that meet `range` of a square one on its left, or the columns for one on its right.
template <class Value>
Matrix<Value> strip(Matrix<Value> matrix, char side, Range range) {
  return side == 'L' ? matrix.from(range.first, 0) : matrix.from(0, range.first);
}

/// `call`, for the diagonal block of a at `range` and the strip of b that meets it.
template <class Call>
Call diagonal_part(Call call, Range range) {
  (call.side == 'L' ? call.m : call.n) = range.count;
  call.a = call.a.from(range.first, range.first);
  call.b = strip(call.b, call.side, range);
  return call;
}

/// A block of a square matrix, which takes one strip of another matrix to one of the result.
template <class Value>
struct Coupling {
  Matrix<const Value> block;
  char operation;
  Range from;
  Range to;
};

/// The strip `to` of c = alpha op(block) b + beta c, with the block on the side that `call` names.
template <class Call, class Value>
Product<Value> product_of(const Call& call, const Coupling<Value>& coupling, Value alpha,
                          Matrix<const Value> b, Value beta, Matrix<Value> c) {
  const bool is_left = call.side == 'L';
  const Matrix<const Value> source = strip(b, call.side, coupling.from);
  return {.a_operation = is_left ? coupling.operation : 'N',
          .b_operation = is_left ? 'N' : coupling.operation,
          .m = is_left ? coupling.to.count : call.m,
          .n = is_left ? call.n : coupling.to.count,
          .k = coupling.from.count,
          .alpha = alpha,
          .a = is_left ? coupling.block : source,
          .b = is_left ? source : coupling.block,
          .beta = beta,
          .c = strip(c, call.side, coupling.to)};
}

/// The largest diagonal block that is treated as a full square. Each halving sends the other matrices over
/// the link again, so on a GPU the limit is the CPU's time to copy the square. On the CPU it stays in cache.
inline int largest_square(const Dispatcher& dispatcher) {
  constexpr int for_gpu = 1024;
  constexpr int for_cpu = 128;
  return dispatcher.placement().executor == Executor::gpu ? for_gpu : for_cpu;
}

/// Scratch memory for a full square, with no values yet.
template <class Value>
class Square {
 public:
  explicit Square(int order)
      : memory_(allocate_host(sizeof(Value) * static_cast<std::size_t>(std::int64_t{order} * order))),
        order_(order) {}

  [[nodiscard]] Matrix<Value> matrix() const { return output<Value>(memory_.get(), order_); }

 private:
  HostMemory memory_;
  int order_;
};

}  // namespace tilefly::blas
