// symm and hemm. A block beside the diagonal serves two products where it lies, as itself and as its mirror
// image. Only the blocks on the diagonal are expanded to full squares.
#include "compat/blas/blocks.hpp"
#include "compat/blas/compute.hpp"
#include "compat/blas/pass_on.hpp"

namespace tilefly::blas {
namespace {

/// The mirror image is written across the columns, so this many of them are read side by side.
constexpr int columns_at_once = 16;

template <class Value>
void expand(const SymmetricProduct<Value>& call, Matrix<Value> full) {
  const int order = call.order();
  const bool conjugates = is_hermitian(call.family);
  for (int first = 0; first < order; first += columns_at_once) {
    for (int i = first; i < order; ++i) {
      for (int j = first; j < std::min(i, first + columns_at_once); ++j) {
        const auto [row, column] = call.triangle == 'L' ? std::pair(i, j) : std::pair(j, i);
        full(row, column) = call.a(row, column);
        full(column, row) = conjugated_if(conjugates, call.a(row, column));
      }
    }
  }
  for (int i = 0; i < order; ++i) full(i, i) = conjugates ? std::real(call.a(i, i)) : call.a(i, i);
}

template <class Value>
void compute_expanded(const SymmetricProduct<Value>& call, Dispatcher& dispatcher) {
  const Placement placed = dispatcher.place(work_of(call));
  if (placed.executor == Executor::passed_on) {
    pass_on(dispatcher.next(), call);
    return;
  }
  const Square<Value> full(call.order());
  expand(call, full.matrix());
  const Range all{.first = 0, .count = call.order()};
  const Coupling<Value> whole{.block = full.matrix().as_input(), .operation = 'N', .from = all, .to = all};
  dispatcher.multiply(product_of(call, whole, call.alpha, call.b, call.beta, call.c), placed);
}

}  // namespace

template <class Value>
void compute(const SymmetricProduct<Value>& call, Dispatcher& dispatcher) {
  if (call.order() <= largest_square(dispatcher) || dispatcher.placement().executor == Executor::passed_on) {
    compute_expanded(call, dispatcher);
    return;
  }
  const auto [first, second] = halves_of(call.order());
  for (const auto& [from, to] : {std::pair(second, first), std::pair(first, second)}) {
    SymmetricProduct<Value> part = diagonal_part(call, to);
    part.c = strip(call.c, call.side, to);
    compute(part, dispatcher);

    const bool needs_lower_block = (to.first > from.first) == (call.side == 'L');
    const Coupling<Value> coupling{
        .block = off_diagonal(call.a, call.triangle, second.first),
        .operation = needs_lower_block == (call.triangle == 'L') ? 'N' : mirror_operation(call.family),
        .from = from,
        .to = to};
    dispatcher.multiply(product_of(call, coupling, call.alpha, call.b, Value{1}, call.c));
  }
}

template void compute(const SymmetricProduct<float>&, Dispatcher&);
template void compute(const SymmetricProduct<double>&, Dispatcher&);
template void compute(const SymmetricProduct<ComplexFloat>&, Dispatcher&);
template void compute(const SymmetricProduct<ComplexDouble>&, Dispatcher&);

}  // namespace tilefly::blas
