// Hands a call to the next BLAS, which must have the routine. Calls to CBLAS go by the Fortran name too: many
// a CBLAS calls that name itself, and would come back to us.
#pragma once

#include <cstddef>

#include "compat/blas/calls.hpp"
#include "compat/blas/next_blas.hpp"

namespace tilefly::blas {

inline constexpr std::size_t flag_length = 1;

template <class... Arguments>
void call_next(Routine routine, Arguments... arguments) {
  reinterpret_cast<void (*)(Arguments...)>(next_blas(routine))(arguments...);
}

template <class Value>
void pass_on(const Product<Value>& call) {
  call_next(call.routine(), &call.a_operation, &call.b_operation, &call.m, &call.n, &call.k, &call.alpha,
            call.a.data, &call.a.leading, call.b.data, &call.b.leading, &call.beta, call.c.data,
            &call.c.leading, flag_length, flag_length);
}

template <class Value>
void pass_on(const SymmetricProduct<Value>& call) {
  call_next(call.routine(), &call.side, &call.triangle, &call.m, &call.n, &call.alpha, call.a.data,
            &call.a.leading, call.b.data, &call.b.leading, &call.beta, call.c.data, &call.c.leading,
            flag_length, flag_length);
}

/// Where a Hermitian routine takes a real scalar, it reads the first part of ours.
template <class Value>
void pass_on(const RankUpdate<Value>& call) {
  const auto call_with = [&](auto... factors) {
    call_next(call.routine(), &call.triangle, &call.operation, &call.n, &call.k, &call.alpha, factors...,
              &call.beta, call.c.data, &call.c.leading, flag_length, flag_length);
  };
  if (has_two_factors(call.family)) {
    call_with(call.a.data, &call.a.leading, call.b.data, &call.b.leading);
  } else {
    call_with(call.a.data, &call.a.leading);
  }
}

template <class Value>
void pass_on(const Triangular<Value>& call) {
  call_next(call.routine(), &call.side, &call.triangle, &call.operation, &call.diagonal, &call.m, &call.n,
            &call.alpha, call.a.data, &call.a.leading, call.b.data, &call.b.leading, flag_length, flag_length,
            flag_length, flag_length);
}

}  // namespace tilefly::blas
