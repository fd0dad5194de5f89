// One call of a routine, held against the definition of what it computes. The data are small integers, so
// every order of summation gives the exact result.
#pragma once

#include <gtest/gtest.h>

#include <complex>
#include <string>
#include <vector>

namespace tilefly::test {

enum class Interface { fortran, lower_case_fortran, column_major, row_major };

struct BlasCall {
  [[nodiscard]] std::string family() const { return routine.substr(1); }
  [[nodiscard]] bool is_complex() const { return routine[0] == 'c' || routine[0] == 'z'; }
  [[nodiscard]] bool is_hermitian() const { return routine[1] == 'h'; }
  [[nodiscard]] bool is_triangular() const { return routine[1] == 't'; }
  [[nodiscard]] bool is_rank_update() const { return routine.back() == 'k'; }

  std::string routine;  ///< Such as "dgemm".
  Interface interface = Interface::fortran;
  char side = 'L';
  char triangle = 'U';
  char operation = 'N';
  char b_operation = 'N';
  char diagonal = 'N';
  int m = 1;
  int n = 1;
  int k = 1;
  /// Their imaginary parts are dropped where the routine has none.
  std::complex<double> alpha{2, -1};
  std::complex<double> beta{-3, 2};
};

/// A triangular routine's output is c, and it has no b.
struct BlasMatrices {
  const void* a;
  int lda;
  const void* b;
  int ldb;
  void* c;
  int ldc;
};

/// All 30.
std::vector<std::string> blas_routines();

/// `call` with each combination of the flags that its routine takes.
std::vector<BlasCall> with_all_flags(const BlasCall& call);

/// `call` with `order` as the side of its square matrix, or gemm's m, and `other` for the other sizes.
BlasCall with_sizes(BlasCall call, int order, int other);

/// Makes the call, right or wrong. A flag that is no letter of the BLAS's becomes a bad enumerator.
void invoke(const BlasCall& call, const BlasMatrices& matrices);

/// What the routine must not read holds NaN, and what it must not write is compared afterwards.
testing::AssertionResult is_exact(const BlasCall& call);

}  // namespace tilefly::test
