// trmm and trsm, in place. The block beside the diagonal takes one half of b, the source, to the other, the
// target. trsm needs the source solved before that product, and trmm needs it still unchanged.
#include "compat/blas/blocks.hpp"
#include "compat/blas/compute.hpp"
#include "compat/blas/pass_on.hpp"
#include "compat/blas/triangular_leaf.hpp"

namespace tilefly::blas {

template <class Value>
void compute(const Triangular<Value>& call, Dispatcher& dispatcher) {
  if (call.order() <= largest_leaf) {
    dispatcher.fallback() == Executor::passed_on ? pass_on(dispatcher.next(), call) : Leaf<Value>(call).run();
    return;
  }
  const auto [first, second] = halves_of(call.order());
  const Coupling<Value> coupling{.block = off_diagonal(call.a, call.triangle, second.first),
                                 .operation = call.operation,
                                 .from = runs_forward(call) ? first : second,
                                 .to = runs_forward(call) ? second : first};
  const bool solves = call.family == Family::trsm;
  const Product<Value> product = product_of(call, coupling, solves ? Value{-1} : call.alpha,
                                            call.b.as_input(), solves ? call.alpha : Value{1}, call.b);
  // If this product is not worth a GPU, neither are the smaller ones within the halves.
  const Placement placed = dispatcher.place(work_of(product));
  if (placed.executor == Executor::passed_on) {
    pass_on(dispatcher.next(), call);
    return;
  }
  const Triangular<Value> source = diagonal_part(call, coupling.from);
  Triangular<Value> target = diagonal_part(call, coupling.to);
  if (solves) target.alpha = 1;
  compute(solves ? source : target, dispatcher);
  dispatcher.multiply(product, placed);
  compute(solves ? target : source, dispatcher);
}

template void compute(const Triangular<float>&, Dispatcher&);
template void compute(const Triangular<double>&, Dispatcher&);
template void compute(const Triangular<ComplexFloat>&, Dispatcher&);
template void compute(const Triangular<ComplexDouble>&, Dispatcher&);

}  // namespace tilefly::blas
