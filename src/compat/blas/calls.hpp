// A call's arguments, column-major and with Fortran's flags in upper case, whichever interface they came by.
// The parts that a call is cut into are calls again, so each can be computed here or passed on.
#pragma once

#include "compat/blas/routines.hpp"
#include "compat/blas/values.hpp"

namespace tilefly::blas {

/// c = alpha op(a) op(b) + beta c, where c is m x n.
template <class Value>
struct Product {
  [[nodiscard]] Routine routine() const { return {Family::gemm, dtype_of<Value>}; }

  char a_operation;
  char b_operation;
  int m;
  int n;
  int k;
  Value alpha;
  Matrix<const Value> a;
  Matrix<const Value> b;
  Value beta;
  Matrix<Value> c;
};

/// c = alpha a b + beta c, or with b a if a's side is 'R'. Only one triangle of a is stored.
template <class Value>
struct SymmetricProduct {
  [[nodiscard]] Routine routine() const { return {family, dtype_of<Value>}; }
  [[nodiscard]] int order() const { return side == 'L' ? m : n; }

  Family family;  ///< symm or hemm.
  char side;
  char triangle;
  int m;
  int n;
  Value alpha;
  Matrix<const Value> a;
  Matrix<const Value> b;
  Value beta;
  Matrix<Value> c;
};

/// One triangle of c = alpha op(a) op(b)' + beta c, where op(a) is n x k and ' transposes, or takes the
/// adjoint in a Hermitian family. With two factors the first term's ' is added too; with one, b is a.
template <class Value>
struct RankUpdate {
  [[nodiscard]] Routine routine() const { return {family, dtype_of<Value>}; }

  Family family;  ///< syrk, herk, syr2k or her2k.
  char triangle;
  char operation;
  int n;
  int k;
  Value alpha;
  Matrix<const Value> a;
  Matrix<const Value> b;
  Value beta;
  Matrix<Value> c;
};

/// b = alpha op(a) b, or with b op(a) if a's side is 'R'. trsm takes the inverse of op(a).
template <class Value>
struct Triangular {
  [[nodiscard]] Routine routine() const { return {family, dtype_of<Value>}; }
  [[nodiscard]] int order() const { return side == 'L' ? m : n; }

  Family family;  ///< trmm or trsm.
  char side;
  char triangle;
  char operation;
  char diagonal;
  int m;
  int n;
  Value alpha;
  Matrix<const Value> a;
  Matrix<Value> b;
};

/// The flag for the ' of a family.
constexpr char mirror_operation(Family family) { return is_hermitian(family) ? 'C' : 'T'; }

}  // namespace tilefly::blas
