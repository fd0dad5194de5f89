// syrk, herk, syr2k and her2k. A block beside the diagonal is one product, or two. A block on the diagonal is
// computed as a full square in scratch memory, and one triangle of that is added to c.
#include "compat/blas/blocks.hpp"
#include "compat/blas/compute.hpp"
#include "compat/blas/pass_on.hpp"
#include "compat/blas/scaling.hpp"

namespace tilefly::blas {
namespace {

/// The rows of op(factor) from `range` on.
template <class Value>
Matrix<const Value> rows_of(Matrix<const Value> factor, char operation, Range range) {
  return strip(factor, operation == 'N' ? 'L' : 'R', range);
}

/// A block of alpha op(a) op(b)' + beta c.
template <class Value>
Product<Value> first_term(const RankUpdate<Value>& call, Range rows, Range columns) {
  const char mirror = mirror_operation(call.family);
  return {.a_operation = call.operation == 'N' ? 'N' : mirror,
          .b_operation = call.operation == 'N' ? mirror : 'N',
          .m = rows.count,
          .n = columns.count,
          .k = call.k,
          .alpha = call.alpha,
          .a = rows_of(call.a, call.operation, rows),
          .b = rows_of(call.b, call.operation, columns),
          .beta = call.beta,
          .c = call.c.from(rows.first, columns.first)};
}

template <class Value>
void update_block(RankUpdate<Value> call, Range rows, Range columns, Dispatcher& dispatcher) {
  dispatcher.multiply(first_term(call, rows, columns));
  if (!has_two_factors(call.family)) return;
  std::swap(call.a, call.b);
  call.alpha = conjugated_if(is_hermitian(call.family), call.alpha);
  call.beta = 1;
  dispatcher.multiply(first_term(call, rows, columns));
}

/// On the diagonal the second term is the first one's mirror image, and needs no product.
template <class Value>
void update_through_square(const RankUpdate<Value>& call, Dispatcher& dispatcher) {
  const Placement placed = dispatcher.place(work_of(call));
  if (placed.executor == Executor::passed_on) {
    pass_on(dispatcher.next(), call);
    return;
  }
  const Square<Value> square(call.n);
  const Matrix<Value> term = square.matrix();
  const Range all{.first = 0, .count = call.n};
  Product<Value> product = first_term(call, all, all);
  product.beta = 0;
  product.c = term;
  dispatcher.multiply(product, placed);
  update_triangle(call, [&](int i, int j) {
    if (!has_two_factors(call.family)) return term(i, j);
    return term(i, j) + conjugated_if(is_hermitian(call.family), term(j, i));
  });
}

}  // namespace

template <class Value>
void compute(const RankUpdate<Value>& call, Dispatcher& dispatcher) {
  if (call.n <= largest_square(dispatcher) || dispatcher.placement().executor == Executor::passed_on) {
    update_through_square(call, dispatcher);
    return;
  }
  const auto [first, second] = halves_of(call.n);
  for (const Range half : {first, second}) {
    RankUpdate<Value> part = call;
    part.n = half.count;
    part.a = rows_of(call.a, call.operation, half);
    part.b = rows_of(call.b, call.operation, half);
    part.c = call.c.from(half.first, half.first);
    compute(part, dispatcher);
  }
  const bool is_lower = call.triangle == 'L';
  update_block(call, is_lower ? second : first, is_lower ? first : second, dispatcher);
}

template void compute(const RankUpdate<float>&, Dispatcher&);
template void compute(const RankUpdate<double>&, Dispatcher&);
template void compute(const RankUpdate<ComplexFloat>&, Dispatcher&);
template void compute(const RankUpdate<ComplexDouble>&, Dispatcher&);

}  // namespace tilefly::blas
