// How much a call computes, reads and writes, for the choice of where it runs.
#pragma once

#include <string>

#include "base/format.hpp"
#include "compat/blas/calls.hpp"
#include "problem/host_work.hpp"

namespace tilefly::blas {

/// `inputs` and `outputs` count elements. The output is read as well unless `beta` is 0.
template <class Value>
HostWork work_from(double multiplications, double inputs, double outputs, Value beta) {
  return {.is_product = true,
          .type = dtype_of<Value>,
          .operations = (is_complex(dtype_of<Value>) ? 8 : 2) * multiplications,
          .bytes_read = sizeof(Value) * (beta == Value{} ? inputs : inputs + outputs),
          .bytes_written = sizeof(Value) * outputs};
}

constexpr double area(int rows, int columns) { return static_cast<double>(rows) * columns; }
constexpr double triangle_area(int order) { return (area(order, order) + order) / 2; }

template <class Value>
HostWork work_of(const Product<Value>& call) {
  const double outputs = area(call.m, call.n);
  return work_from(outputs * call.k, area(call.m, call.k) + area(call.k, call.n), outputs, call.beta);
}

template <class Value>
HostWork work_of(const SymmetricProduct<Value>& call) {
  const double outputs = area(call.m, call.n);
  return work_from(outputs * call.order(), area(call.order(), call.order()) + outputs, outputs, call.beta);
}

/// The GPU is sent a lone factor twice, as both sides of its products.
template <class Value>
HostWork work_of(const RankUpdate<Value>& call) {
  const double outputs = triangle_area(call.n);
  const int terms = has_two_factors(call.family) ? 2 : 1;
  return work_from(terms * outputs * call.k, 2 * area(call.n, call.k), outputs, call.beta);
}

template <class Value>
HostWork work_of(const Triangular<Value>& call) {
  const double inputs = triangle_area(call.order());
  return work_from(inputs * (call.side == 'L' ? call.n : call.m), inputs, area(call.m, call.n), Value{1});
}

// For the report.

template <class Value>
std::string shape_of(const Product<Value>& call) {
  return format("{}x{}x{}", call.m, call.n, call.k);
}

template <class Value>
std::string shape_of(const RankUpdate<Value>& call) {
  return format("n={} k={}", call.n, call.k);
}

/// Of a SymmetricProduct or a Triangular.
std::string shape_of(const auto& call) { return format("{}x{} side={}", call.m, call.n, call.side); }

}  // namespace tilefly::blas
