// Each routine in terms of products. The arguments are valid, and neither alpha nor a size is 0.
#pragma once

#include "compat/blas/calls.hpp"
#include "compat/blas/dispatcher.hpp"

namespace tilefly::blas {

template <class Value>
void compute(const Product<Value>& call, Dispatcher& dispatcher) {
  dispatcher.multiply(call, dispatcher.placement());
}

template <class Value>
void compute(const SymmetricProduct<Value>& call, Dispatcher& dispatcher);

template <class Value>
void compute(const RankUpdate<Value>& call, Dispatcher& dispatcher);

template <class Value>
void compute(const Triangular<Value>& call, Dispatcher& dispatcher);

}  // namespace tilefly::blas
