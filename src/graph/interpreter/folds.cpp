#include "graph/interpreter/folds.hpp"

#include <cstdlib>

#include "graph/interpreter/values.hpp"
#include "kernels/graph/combine.cuh"

namespace tilefly::graph::interpreter {
namespace {

namespace operations = kernels::operations;

// An accumulator takes a term with its index, merges one that has taken later terms, and gives a result.

template <class Combiner, class Value>
struct Combined {
  Value value = Combiner::template identity<Value>();

  void take(Value term, std::int64_t /*place*/) { value = Combiner::apply(value, term); }
  void merge(const Combined& later) { take(later.value, 0); }
  Value result() const { return value; }
};

/// A sum of inexact values is kept to twice their precision, so that its error does not grow with its length.
template <>
struct Combined<kernels::Sum, float> {
  double sum = 0;

  void take(float term, std::int64_t /*place*/) { sum += term; }
  void merge(const Combined& later) { sum += later.sum; }
  float result() const { return static_cast<float>(sum); }
};

template <>
struct Combined<kernels::Sum, double> {
  double sum = 0;
  double lost = 0;  ///< To rounding, by Knuth's two-sum. NaN once the sum is not finite.

  void take(double term, std::int64_t /*place*/) {
    const double next = sum + term;
    const double added = next - sum;
    lost += (sum - (next - added)) + (term - added);
    sum = next;
  }
  void merge(const Combined& later) {
    take(later.sum, 0);
    lost += later.lost;
  }
  double result() const { return operations::is_finite(lost) ? sum + lost : sum; }
};

template <class Real>
struct Combined<kernels::Sum, kernels::Complex<Real>> {
  Combined<kernels::Sum, Real> re;
  Combined<kernels::Sum, Real> im;

  void take(kernels::Complex<Real> term, std::int64_t place) {
    re.take(term.re, place);
    im.take(term.im, place);
  }
  void merge(const Combined& later) {
    re.merge(later.re);
    im.merge(later.im);
  }
  kernels::Complex<Real> result() const { return {re.result(), im.result()}; }
};

template <class Combiner, class Value>
struct Extreme {
  Value value = Combiner::template identity<Value>();
  std::int64_t first_place = 0;

  void take(Value term, std::int64_t place) {
    // A NaN is not beaten, and beats all else.
    const bool is_no_better = std::is_same_v<Combiner, kernels::Maximum> ? term <= value : term >= value;
    if (!is_no_better && !operations::is_nan(value)) *this = {term, place};
  }
  void merge(const Extreme& later) { take(later.value, later.first_place); }
  std::int64_t result() const { return first_place; }
};

enum class Stores : std::uint8_t { nothing, before, after };

template <class Accumulator, class Value>
struct Folding {
  static_assert(sizeof(Accumulator) <= sizeof(State));

  static Accumulator of(const State& state) { return load<Accumulator>(state.bytes.data()); }

  template <Stores When>
  static void take(State* states, const Addresses& arrays, const Row& lane_row, const Row& term_row) {
    const std::byte* const from = arrays.operand(0, lane_row) + term_row.start[1];
    std::byte* const to = arrays.result + lane_row.start[0] + term_row.start[0];
    const Loop lanes = lane_row;  // Copies, which no store can change.
    const Row terms = term_row;
    const auto step = [&](Accumulator& accumulator, std::int64_t lane, std::int64_t term) {
      std::byte* const result = to + lane * lanes.strides[0] + term * terms.strides[0];
      if constexpr (When == Stores::before) store(result, accumulator.result());
      accumulator.take(load<Value>(from + lane * lanes.strides[1] + term * terms.strides[1]),
                       terms.place + term);
      if constexpr (When == Stores::after) store(result, accumulator.result());
    };
    if (lanes.length > 1 && std::abs(lanes.strides[1]) < std::abs(terms.strides[1])) {
      for (std::int64_t term = 0; term < terms.length; ++term) {
        for (std::int64_t lane = 0; lane < lanes.length; ++lane) {
          Accumulator accumulator = of(states[lane]);
          step(accumulator, lane, term);
          store(states[lane].bytes.data(), accumulator);
        }
      }
      return;
    }
    for (std::int64_t lane = 0; lane < lanes.length; ++lane) {
      Accumulator accumulator = of(states[lane]);
      for (std::int64_t term = 0; term < terms.length; ++term) step(accumulator, lane, term);
      store(states[lane].bytes.data(), accumulator);
    }
  }

  static void merge(State& earlier, const State& later) {
    Accumulator accumulator = of(earlier);
    accumulator.merge(of(later));
    store(earlier.bytes.data(), accumulator);
  }

  static void finish(const State* states, std::byte* result, const Loop& lanes) {
    for (std::int64_t lane = 0; lane < lanes.length; ++lane)
      store(result + lane * lanes.strides[0], of(states[lane]).result());
  }

  static Fold fold() {
    Fold fold{.empty = {}, .take = take<Stores::nothing>, .merge = merge, .finish = finish};
    store(fold.empty.bytes.data(), Accumulator{});
    if constexpr (!requires { &Accumulator::first_place; }) {
      fold.inclusive_scan = take<Stores::after>;
      fold.exclusive_scan = take<Stores::before>;
    }
    return fold;
  }
};

template <template <class, class> class Accumulator, class Combiner, Kinds Wanted>
Fold fold_of(DType type) {
  return with_type<Wanted>(
      type, []<class Value>(Value) { return Folding<Accumulator<Combiner, Value>, Value>::fold(); });
}

}  // namespace

Fold fold_of(Combine combine, DType type) {
  switch (combine) {
    case Combine::sum: return fold_of<Combined, kernels::Sum, numbers>(type);
    case Combine::product: return fold_of<Combined, kernels::Product, numbers>(type);
    case Combine::minimum: return fold_of<Combined, kernels::Minimum, comparable>(type);
    case Combine::maximum: return fold_of<Combined, kernels::Maximum, comparable>(type);
    case Combine::argmin: return fold_of<Extreme, kernels::Minimum, comparable>(type);
    case Combine::argmax: return fold_of<Extreme, kernels::Maximum, comparable>(type);
    default: fail(Status::internal, "only a scatter keeps the last value");
  }
}

}  // namespace tilefly::graph::interpreter
