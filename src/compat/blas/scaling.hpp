// What is left of a call that has no product to add, because alpha or a size is 0. It is never passed on:
// not every BLAS leaves the factors unread then.
#pragma once

#include "compat/blas/calls.hpp"

namespace tilefly::blas {

template <class Value>
void scale(Matrix<Value> matrix, int rows, int columns, Value factor) {
  if (rows == 0 || factor == Value{1}) return;
  for (int column = 0; column < columns; ++column) {
    for (int row = 0; row < rows; ++row) matrix(row, column) = scaled(factor, matrix(row, column));
  }
}

/// Sets the triangle of c to beta c + term(row, column), with a real diagonal if it is Hermitian.
template <class Value, class Term>
void update_triangle(const RankUpdate<Value>& call, const Term& term) {
  for (int column = 0; column < call.n; ++column) {
    const int end = call.triangle == 'U' ? column + 1 : call.n;
    for (int row = call.triangle == 'U' ? 0 : column; row < end; ++row) {
      call.c(row, column) = scaled(call.beta, call.c(row, column)) + term(row, column);
    }
    if (is_hermitian(call.family)) call.c(column, column) = std::real(call.c(column, column));
  }
}

template <class Value>
void scale_output(const Product<Value>& call) {
  scale(call.c, call.m, call.n, call.beta);
}

template <class Value>
void scale_output(const SymmetricProduct<Value>& call) {
  scale(call.c, call.m, call.n, call.beta);
}

template <class Value>
void scale_output(const RankUpdate<Value>& call) {
  if (call.beta != Value{1}) update_triangle(call, [](int /*row*/, int /*column*/) { return Value{}; });
}

template <class Value>
void scale_output(const Triangular<Value>& call) {
  scale(call.b, call.m, call.n, Value{});
}

}  // namespace tilefly::blas
